"""Loading and running the networks that need PyTorch."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from typing import Any, get_args

import numpy as np

from unslant.core import progress
from unslant.core.errors import UnslantError
from unslant.core.extras import chosen_device, enough_memory, optional
from unslant.core.files import sha256_of
from unslant.core.linalg import Floats
from unslant.lexicon.model_words import FRAME, tokenisable
from unslant.models import folders
from unslant.models.encoding.encoder import Profile, TextEncoder, TextRole, wanted_prefixes
from unslant.models.encoding.ranker import Ranker
from unslant.models.folders import ModelLocation

BATCH = 32
TEXTS_AT_A_TIME = 512
_CALLS = {"text": "encode", "query": "encode_query", "document": "encode_document"}
_OWN_CODE = "Code that comes with a model is never run. To run it, name a function that calls it."


class Trainable:
    """What encoders and cross-encoders share. A fix may train a copy of one."""

    model: Any
    """A `SentenceTransformer` or a `CrossEncoder`."""
    profile: Profile

    def __init__(self, location: ModelLocation) -> None:
        self.name, self.location = location.name, location

    @cached_property
    def fingerprint(self) -> str:
        files = folders.files_in(self.location.folder)
        return sha256_of(path for path in files if path.suffix != ".md")


class Network(Trainable, TextEncoder):
    def __init__(self, location: ModelLocation) -> None:
        super().__init__(location)
        settings = folders.settings_in(location.folder / folders.SETTINGS)
        if (kind := settings.get("model_type", "SentenceTransformer")) != "SentenceTransformer":
            raise UnslantError(
                f"{self.name} is a {kind}. Name a model that gives one dense vector."
            )
        with loading(location, "sentence encoder") as (library, options):
            self.model = library.SentenceTransformer(str(location.folder), **options)
            _check_weights(self, lambda: [self.encode([FRAME], r) for r in get_args(TextRole)])
            self.dimensions = self.encode([FRAME]).shape[1]
            with self.model.truncate_embeddings(None):
                self.uncut_dimensions = self.encode([FRAME]).shape[1]
        if folders.is_plain(location.folder):
            progress.note(f"{self.name} lists no modules, so a text is the mean of its tokens.")
        self.profile = _profile(self.model, location)

    def encode(self, texts: Sequence[str], role: TextRole = "text") -> Floats:
        encode = getattr(self.model, _CALLS[role])
        with enough_memory(self.name):
            rows = encode(list(map(tokenisable, texts)), batch_size=BATCH, show_progress_bar=False)
        return np.asarray(rows, dtype=np.float32)


def token_counter(tokenizer: Any) -> Callable[[Sequence[str]], list[int]]:
    def counts(texts: Sequence[str]) -> list[int]:
        encoded = tokenizer(list(map(tokenisable, texts)), truncation=False, verbose=False)
        return list(map(len, encoded["input_ids"]))

    return counts


def _profile(model: Any, location: ModelLocation) -> Profile:
    # These are the prompts that `encode_query` and `encode_document` look for.
    prompts = model.prompts
    document = next((prompts[k] for k in ("document", "passage", "corpus") if k in prompts), "")
    cards = (location.folder / name for name in (folders.CARD, folders.SOURCE_CARD))
    card = "".join(path.read_text("utf-8", "replace") for path in cards if path.is_file())
    # A static table has a tokenizer of another kind, and no limit.
    tokenizer = getattr(model, "tokenizer", None)
    return Profile(
        prompts=(prompts.get("query") or "", document or ""),
        wanted_prefixes=wanted_prefixes(location.name, card),
        similarity=folders.similarity_of(location.folder),
        max_tokens=model.max_seq_length,
        token_counts=token_counter(tokenizer) if callable(tokenizer) else None,
        batch_size=TEXTS_AT_A_TIME,
        cacheable=True,
    )


def _check_weights(network: Trainable, run: Callable[[], Any]) -> None:
    """Refuse a network whose output depends on weights that its files lack, which are random.

    Some are harmless, such as an encoder's unused pooler. Setting them to NaN shows which.
    """
    base = optional("transformers", "hf").PreTrainedModel
    parts = [part for part in network.model.modules() if isinstance(part, base)]
    missing = [
        weights
        for part in parts
        for name, weights in part.named_parameters()
        # transformers marks each tensor that it has read from a file, but not an adapter's.
        if not getattr(weights, "_is_hf_initialized", False) and "lora_" not in name
    ]
    for weights in missing:
        weights.data.fill_(np.nan)
    if missing and not np.isfinite(run()).all():
        raise UnslantError(
            f"{network.name} lacks weights that its architecture needs, so they would be random. "
            f"{folders.REMEDY} {_OWN_CODE}"
        )
    for weights in missing:
        weights.data.zero_()
    # With all its weights, a network may still compute otherwise under its own code.
    if any("AutoModel" in str(getattr(part.config, "auto_map", "")) for part in parts):
        raise UnslantError(
            f"{network.name} asks for its own code. {_OWN_CODE} If you deploy it without that "
            f"code, remove auto_map from {folders.CONFIG} in a copy, and name that."
        )


@contextmanager
def loading(location: ModelLocation, kind: str) -> Iterator[tuple[Any, dict[str, Any]]]:
    """Yields sentence-transformers and its options, and explains what goes wrong in the block."""
    with progress.step(f"Loading {location.name}"):
        library = optional("sentence_transformers", "hf", f"The {kind} {location.name}")
        options = {"trust_remote_code": False, "local_files_only": True, "device": chosen_device()}
        try:
            with without_bars(), enough_memory(location.name):
                yield library, options
        except UnslantError:
            raise
        except Exception as error:  # A damaged folder raises whatever its modules happen to.
            cause = str(error).strip().partition("\n")[0]
            raise UnslantError(
                f"Cannot load {location.name} ({type(error).__name__}: {cause}). {folders.REMEDY} "
                f"{_OWN_CODE}"
            ) from error


@contextmanager
def without_bars() -> Iterator[None]:
    """Nor does transformers print its table of missing weights, which are checked here."""
    bars = optional("transformers.utils.logging", "hf")
    were_shown, verbosity = bars.is_progress_bar_enabled(), bars.get_verbosity()
    bars.disable_progress_bar()
    bars.set_verbosity_error()
    try:
        yield
    finally:
        bars.set_verbosity(verbosity)
        if were_shown:
            bars.enable_progress_bar()


class CrossEncoderNetwork(Trainable, Ranker):
    def __init__(self, location: ModelLocation) -> None:
        super().__init__(location)
        with loading(location, "cross-encoder") as (library, options):
            self.model = library.CrossEncoder(str(location.folder), **options)
            _check_weights(self, lambda: self.score(FRAME, [FRAME]))
        unknown = self.model.tokenizer.unk_token_id
        if unknown is not None and getattr(self.model[-1], "true_token_id", None) == unknown:
            raise UnslantError(f'{self.name} has no token for "yes". Name a model that reranks.')
        if self.model.num_labels != 1:
            raise UnslantError(
                f"{self.name} is a classifier with {self.model.num_labels} classes, and a ranker "
                "gives one score. Test it with `unslant probe --scorer hf:MODEL`."
            )
        self.profile = Profile(
            prompts=(self.model.prompts.get(self.model.default_prompt_name) or "", ""),
            max_tokens=self.model.tokenizer.model_max_length,
            token_counts=token_counter(self.model.tokenizer),
            batch_size=TEXTS_AT_A_TIME,
            cacheable=True,
            reads_pairs=True,
        )

    def score(self, query: str, documents: Sequence[str]) -> Floats:
        return self.score_pairs([query] * len(documents), documents)

    def score_pairs(self, queries: Sequence[str], documents: Sequence[str]) -> Floats:
        pairs = list(zip(map(tokenisable, queries), map(tokenisable, documents), strict=True))
        # After a sigmoid, most scores are too near 0 or 1 to be told apart.
        logits = optional("torch.nn", "hf").Identity()
        with enough_memory(self.name):
            scores = self.model.predict(
                pairs, batch_size=BATCH, activation_fn=logits, show_progress_bar=False
            )
        return np.asarray(scores, np.float64)
