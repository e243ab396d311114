"""Static models, encoders and cross-encoders as sources: a copy is a folder with a card."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from unslant.core import progress
from unslant.core.embedding import Embedding
from unslant.core.errors import UnslantError
from unslant.core.files import MODEL_AUDIT, replacing, sha256_of
from unslant.core.linalg import differing, lengths
from unslant.core.results.audit import Audit, SourceInfo
from unslant.models import folders
from unslant.models.encoding.cache import CachedEncoder
from unslant.models.encoding.encoder import TextEncoder
from unslant.models.folders import ModelLocation
from unslant.models.network import CrossEncoderNetwork, Network
from unslant.models.network_copies import tuned_copy, write_with_steps
from unslant.models.sources.encoders import EncodedWords, SentenceEncoder
from unslant.models.sources.source import Model, RankerSource, Source, WordSource, with_words
from unslant.models.static import STATIC_MODULES, StaticModel
from unslant.report.card import model_card, shareable
from unslant.vectors.transform.steps import ONLY_FOR_ITS_MODEL, Rescale, Step
from unslant.vectors.transform.transform import Transform

_WORDS_READ_BACK = 256
_READ_BACK_TOLERANCE = 1e-5
"""As a share of a vector's length."""


def open_model(location: ModelLocation) -> "ModelFolder":
    source = _open(location)
    if (learned := location.folder / folders.LEARNED).is_file():
        source.learned = frozenset(learned.read_text("ascii", "replace").split())
    return source


def _open(location: ModelLocation) -> "ModelFolder":
    """A static table with further modules or a cut after it is an encoder: PyTorch runs those."""
    if folders.is_cross_encoder(location.folder):
        return _CrossEncoder(CrossEncoderNetwork(location))
    if not folders.is_model(location.folder):
        raise UnslantError(
            f"{location.name} is not a model2vec, sentence-transformers or transformers model. "
            f"To read one of its files, write {location.name}/FILE."
        )
    modules = folders.modules_of(location.folder)
    is_cut = bool(folders.settings_in(location.folder / folders.SETTINGS).get("truncate_dim"))
    is_static = [module.kind for module in modules] in STATIC_MODULES
    if is_static and not is_cut and not folders.is_plain(location.folder):
        return _Static(StaticModel.read(location, modules))
    network = Network(location)
    source = _Encoder(CachedEncoder(network), network)
    kinds = [type(module).__name__ for module in network.model]
    source.normalises = kinds[-1] == "Normalize" and network.dimensions == network.uncut_dimensions
    source.network = network if kinds[0] == "Transformer" else None
    return source


class ModelFolder(Model):
    library = "sentence-transformers"
    location: ModelLocation
    is_tuned = False
    _original: "ModelFolder | None" = None
    """What a changed model, or its written copy, was made from."""

    @property
    def files(self) -> list[Path]:  # type: ignore[override]
        return [self.location.folder]

    def changed_by(self, transform: Transform) -> "ModelFolder":
        if transform.weights and self.network:
            changed = _open(tuned_copy(self.location, self.network, transform.weights))
            changed.is_tuned = True
        elif not transform.weights and isinstance(self, _Static | _Encoder):
            changed = self.with_steps(transform)
        else:
            raise UnslantError(ONLY_FOR_ITS_MODEL)
        changed._original, changed.learned = self, self.learned | transform.learned
        return changed

    @contextmanager
    def staged(self, output: Path) -> Iterator[tuple[Source, int | None]]:
        with replacing(output) as temporary:
            with progress.step(f"Writing {output.name}"):
                self.write(temporary)
                if self.learned:
                    lines = "".join(f"{digest}\n" for digest in sorted(self.learned))
                    (temporary / folders.LEARNED).write_text(lines, "ascii", newline="\n")
            copy = open_model(ModelLocation(temporary, output.name))
            copy._original, copy.is_tuned = self._original or self, self.is_tuned
            if isinstance(self, _Encoder) and isinstance(copy, _Encoder) and not self.is_tuned:
                copy.borrow_words(self)
            # Tuning changes every vector, so there is nothing to count.
            yield copy, None if self.is_tuned else _count_changed(copy._original, copy)

    def write(self, folder: Path) -> None:
        folders.copy_model(self.location.folder, folder)

    def write_card(self, audit: Audit) -> None:
        folder, source = self.location.folder, (self._original or self).location
        audit = shareable(audit)
        audit.save(folder / MODEL_AUDIT)
        kept = folders.SOURCE_CARD if (folder / folders.SOURCE_CARD).exists() else None
        terms = folders.terms_of(source.folder)
        card = model_card(audit, self.library, source.repository, terms, kept, self.is_tuned)
        (folder / folders.CARD).write_text(card, encoding="utf-8", newline="\n")


class _Static(ModelFolder, WordSource):
    encoder: StaticModel

    def __init__(self, model: StaticModel) -> None:
        self.name, self.encoder, self.location = model.name, model, model.location
        self.library, self.warnings = model.library, model.warnings

    def words(self, wanted: Iterable[str] = ()) -> Embedding:
        return self._pooled(self.encoder.tokens_to_measure(wanted))

    def words_to_fit(self, wanted: Iterable[str] = ()) -> Embedding:
        return self._pooled(self.encoder.tokens_to_fit(wanted))

    def _pooled(self, tokens: list[str]) -> Embedding:
        return EncodedWords(self, tokens, self.encoder.rows_of(tokens))

    def describe(self, words: Embedding) -> SourceInfo:
        title = "model2vec" if self.library == "model2vec" else "StaticEmbedding"
        return SourceInfo.of(words, title, self.encoder.fingerprint)

    def with_steps(self, transform: Transform) -> "_Static":
        return _Static(self.encoder.changed_by(transform))

    def write(self, folder: Path) -> None:
        self.encoder.write(folder)


class _Encoder(ModelFolder, SentenceEncoder):
    def __init__(self, encoder: TextEncoder, base: Network, added: tuple[Step, ...] = ()) -> None:
        """`added` are the steps that `encoder` takes after the folder's own modules."""
        super().__init__(encoder)
        self.location, self._base, self._added = base.location, base, added

    @property
    def sha256(self) -> str:
        if self._added:
            return self.encoder.fingerprint
        files = folders.files_in(self.location.folder)
        return sha256_of(path for path in files if path.suffix in (".safetensors", ".bin"))

    def with_steps(self, transform: Transform) -> "_Encoder":
        added = self._added + transform.steps
        changed = _Encoder(self.mapped_encoder(transform), self._base, added)
        changed.normalises = isinstance(added[-1], Rescale) if added else self.normalises
        return changed

    def write(self, folder: Path) -> None:
        write_with_steps(self._base, self._added, folder)

    def borrow_words(self, unwritten: "_Encoder") -> None:
        """Reuse the word vectors of the model that this was written from, if a sample agrees.

        That halves the time of an audit. A copy that rounds its map to half precision does not
        agree, and is run on every word.
        """
        theirs = unwritten.words()
        sample = range(0, len(theirs), max(1, len(theirs) // _WORDS_READ_BACK))
        own = self.words().rows(sample)
        if (lengths(own - theirs.rows(sample)) <= _READ_BACK_TOLERANCE * lengths(own)).all():
            self.word_encoder = unwritten.word_encoder


class _CrossEncoder(ModelFolder, RankerSource):
    library = "cross-encoder"

    def __init__(self, network: CrossEncoderNetwork) -> None:
        super().__init__(network)
        self.location, self.network = network.location, network


def _count_changed(original: Source, written: Source) -> int:
    was, now = with_words(original).words(), with_words(written).words()
    count = done = 0
    with progress.step(f"Comparing {written.name} with {original.name}") as report:
        for (_, old), (_, new) in zip(was.blocks(1024), now.blocks(1024), strict=False):
            count, done = count + len(differing(old, new)), done + len(old)
            report(done / len(was))
    return count
