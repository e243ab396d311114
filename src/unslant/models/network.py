"""Networks that need PyTorch: running them, and writing copies with a map or tuned weights."""

import shutil
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from safetensors.numpy import save

from unslant.core import progress
from unslant.core.errors import UnslantError
from unslant.core.extras import optional
from unslant.core.files import sha256_of
from unslant.core.linalg import Floats
from unslant.lexicon.model_words import FRAME, tokenisable
from unslant.models import folders
from unslant.models.encoding.encoder import (
    Profile,
    TextEncoder,
    TextRole,
    Trainable,
    wanted_prefixes,
)
from unslant.models.encoding.ranker import Ranker
from unslant.models.folders import ModelLocation
from unslant.vectors.transform.steps import ONLY_FOR_ITS_MODEL, Affine, Step, Weights

BATCH = 32
TEXTS_AT_A_TIME = 512
_CALLS = {"text": "encode", "query": "encode_query", "document": "encode_document"}
# These names load in every release of sentence-transformers.
_MODULE_TYPE = "sentence_transformers.models.{}"


class Network(TextEncoder):
    def __init__(self, location: ModelLocation) -> None:
        self.name, self.location = location.name, location
        self.model = _load(location)
        self.dimensions = self.encode([FRAME]).shape[1]
        self.profile = _profile(self.model, location)

    @cached_property
    def fingerprint(self) -> str:
        return fingerprint_of(self.location)

    def encode(self, texts: Sequence[str], role: TextRole = "text") -> Floats:
        encode = getattr(self.model, _CALLS[role])
        rows = encode(list(map(tokenisable, texts)), batch_size=BATCH, show_progress_bar=False)
        return np.asarray(rows, dtype=np.float32)


def fingerprint_of(location: ModelLocation) -> str:
    return sha256_of(path for path in folders.files_in(location.folder) if path.suffix != ".md")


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


def write_with_steps(source: Path, steps: Sequence[Step], dimensions: int, folder: Path) -> None:
    """The network's files keep their bytes, and each step becomes a module after its own."""
    folders.copy_model(source, folder)
    modules = folders.modules_of(source)
    for step in steps:
        modules.append(_write_module(step, dimensions, folder, modules))
    if steps:
        folders.write_json(folder / folders.MODULES, [module.model_dump() for module in modules])


def _write_module(
    step: Step, size: int, folder: Path, earlier: Sequence[folders.Module]
) -> folders.Module:
    kind = "Dense" if isinstance(step, Affine) else "Normalize"
    number = len(earlier)
    while (folder / f"{number}_{kind}").exists() or str(number) in (m.name for m in earlier):
        number += 1
    place = folder / f"{number}_{kind}"
    place.mkdir()
    if isinstance(step, Affine):
        change = step.right if step.left is None else step.left @ step.right
        tensors = {
            "linear.weight": np.ascontiguousarray((np.eye(size) + change).T, np.float32),
            "linear.bias": np.float32(np.zeros(size) if step.offset is None else step.offset),
        }
        (place / folders.WEIGHTS).write_bytes(save(tensors))
        settings = {"in_features": size, "out_features": size, "bias": True}
        # Unless it is named, the activation is Tanh.
        identity = {"activation_function": "torch.nn.modules.linear.Identity"}
        folders.write_json(place / folders.CONFIG, settings | identity)
    return folders.Module(
        idx=len(earlier), name=str(number), path=place.name, type=_MODULE_TYPE.format(kind)
    )


def _load(location: ModelLocation) -> Any:
    settings = folders.settings_in(location.folder / folders.SETTINGS)
    if (kind := settings.get("model_type", "SentenceTransformer")) != "SentenceTransformer":
        raise UnslantError(
            f"{location.name} is a {kind}. Name a model that gives one dense vector."
        )
    if settings.get("truncate_dim"):
        raise UnslantError(
            f"{location.name} cuts its vectors after its last module, where no map can follow. "
            f"Remove truncate_dim from {folders.SETTINGS} in a copy, and name that."
        )
    with loading(location, "sentence encoder") as library:
        network = library.SentenceTransformer(
            str(location.folder), trust_remote_code=False, local_files_only=True
        )
        network.encode([FRAME], show_progress_bar=False)
    return network


@contextmanager
def loading(location: ModelLocation, kind: str) -> Iterator[Any]:
    """Yields sentence-transformers, and explains whatever goes wrong in the block."""
    with progress.step(f"Loading {location.name}"):
        library = optional("sentence_transformers", "hf", f"The {kind} {location.name}")
        try:
            with without_bars():
                yield library
        except Exception as error:  # A damaged folder raises whatever its modules happen to.
            cause = str(error).strip().partition("\n")[0]
            raise UnslantError(
                f"Cannot load {location.name} ({type(error).__name__}: {cause}). {folders.REMEDY} "
                "Code that comes with a model is never run."
            ) from error


@contextmanager
def without_bars() -> Iterator[None]:
    bars = optional("transformers.utils.logging", "hf")
    were_shown = bars.is_progress_bar_enabled()
    bars.disable_progress_bar()
    try:
        yield
    finally:
        if were_shown:
            bars.enable_progress_bar()


class CrossEncoderNetwork(Ranker):
    def __init__(self, location: ModelLocation) -> None:
        self.name, self.location = location.name, location
        with loading(location, "cross-encoder") as library:
            self.model = library.CrossEncoder(
                str(location.folder), trust_remote_code=False, local_files_only=True
            )
        if self.model.num_labels != 1:
            raise UnslantError(
                f"{self.name} is a classifier with {self.model.num_labels} classes, and a ranker "
                "gives one score. Test it with `unslant probe --scorer hf:MODEL`."
            )
        self.profile = Profile(
            max_tokens=self.model.tokenizer.model_max_length,
            token_counts=token_counter(self.model.tokenizer),
            batch_size=TEXTS_AT_A_TIME,
            cacheable=True,
            reads_pairs=True,
        )

    @cached_property
    def fingerprint(self) -> str:
        return fingerprint_of(self.location)

    def score(self, query: str, documents: Sequence[str]) -> Floats:
        return self.score_pairs([query] * len(documents), documents)

    def score_pairs(self, queries: Sequence[str], documents: Sequence[str]) -> Floats:
        pairs = list(zip(map(tokenisable, queries), map(tokenisable, documents), strict=True))
        # After a sigmoid, most scores are too near 0 or 1 to be told apart.
        logits = optional("torch.nn", "hf").Identity()
        scores = self.model.predict(
            pairs, batch_size=BATCH, activation_fn=logits, show_progress_bar=False
        )
        return np.asarray(scores, np.float64)


_WEIGHT_FILES = ("model*.safetensors*", "pytorch_model*.bin*")


def tuned_copy(location: ModelLocation, network: Trainable, weights: Weights) -> ModelLocation:
    """In a temporary folder, which lasts as long as the result is in use."""
    if network.fingerprint != weights.base:
        raise UnslantError(ONLY_FOR_ITS_MODEL)
    transformer, torch = network.model.transformers_model, optional("torch", "hf")
    state = transformer.state_dict()
    for name, tensor in weights.tensors.items():
        if name not in state or state[name].shape != tensor.shape:
            raise UnslantError(
                f"The transform's {name} does not fit {location.name}. Tune it again."
            )
        state[name] = torch.tensor(tensor).to(state[name].dtype)
    scratch = TemporaryDirectory(prefix="unslant-", ignore_cleanup_errors=True)
    folder, saved = Path(scratch.name, "model"), Path(scratch.name, "saved")
    folders.copy_model(location.folder, folder)
    with without_bars():
        transformer.save_pretrained(saved, state_dict=state)
    modules = folders.modules_of(folder)
    place = folder / (modules[0].path if modules else "")
    for pattern in _WEIGHT_FILES:
        for old in list(place.glob(pattern)):
            old.unlink()
        for new in saved.glob(pattern):
            # A copy gets the usual permissions, where safetensors lets only the owner read.
            shutil.copyfile(new, place / new.name)
    shutil.rmtree(saved)
    return ModelLocation(folder, f"{location.name} (debiased)", location.repository, scratch)
