"""Static models, encoders and cross-encoders as sources: a copy is a folder with a card."""

from abc import abstractmethod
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
from unslant.models.cross_encoder import CrossEncoderNetwork
from unslant.models.encoding.cache import CachedEncoder
from unslant.models.encoding.encoder import TextEncoder, Trainable
from unslant.models.location import ModelLocation
from unslant.models.network import Network, write_with_steps
from unslant.models.sources.encoded_words import EncodedWords
from unslant.models.sources.rankers import RankerSource
from unslant.models.sources.source import Source
from unslant.models.sources.text_encoders import EncoderSource
from unslant.models.static import STATIC_MODULES, StaticModel
from unslant.models.terms import terms_of
from unslant.models.tuned import tuned_copy
from unslant.report.card import model_card
from unslant.vectors.transform.steps import Rescale, Step
from unslant.vectors.transform.transform import Transform

_WORDS_READ_BACK = 256
_READ_BACK_TOLERANCE = 1e-5
"""As a share of a vector's length."""


def open_model(location: ModelLocation) -> "_ModelFolder":
    source = _open(location)
    if (learned := location.folder / folders.LEARNED).is_file():
        source.learned = frozenset(learned.read_text("ascii", "replace").split())
    return source


def _open(location: ModelLocation) -> "_ModelFolder":
    """A static table with further modules after it is an encoder: only PyTorch runs those."""
    if folders.is_cross_encoder(location.folder):
        return _CrossEncoder(CrossEncoderNetwork(location))
    if not folders.is_model(location.folder):
        raise UnslantError(
            f"{location.name} is not a model2vec or sentence-transformers model. "
            f"To read one of its files, write {location.name}/FILE."
        )
    modules = folders.modules_of(location.folder)
    if [module.kind for module in modules] in STATIC_MODULES:
        return _Static(StaticModel.read(location, modules))
    network = Network(location)
    source = _SentenceEncoder(CachedEncoder(network), location)
    source.unit_rows = modules[-1].kind == "Normalize" or None
    if modules[0].kind == "Transformer":
        source.offers, source.loaded = source.offers | {"weights"}, network
    return source


class _ModelFolder(Source):
    has_card = has_copy = True
    library = "sentence-transformers"
    location: ModelLocation
    original: "_ModelFolder | None" = None
    """What a changed model, or its written copy, was made from."""
    loaded: Network | CrossEncoderNetwork | None = None
    """What can be tuned."""
    is_tuned = False

    @property
    def network(self) -> Trainable | None:
        if (loaded := self.loaded) is None:
            return None
        return Trainable(self.name, loaded.model, loaded.fingerprint, loaded.profile)

    @property
    def files(self) -> list[Path]:  # type: ignore[override]
        return [self.location.folder]

    def check_writable(self, output: Path) -> None:
        if output.is_file():
            raise UnslantError(
                f"{output} is a file, and a model is a folder. Write to another name."
            )

    @contextmanager
    def staged(self, output: Path) -> Iterator[Source]:
        original = self.original or self
        with replacing(output) as temporary:
            with progress.step(f"Writing {output.name}"):
                self.write(temporary)
            copy = open_model(ModelLocation(temporary, output.name))
            copy.original, copy.is_tuned = original, self.is_tuned
            # Tuning changes every vector, so there is nothing to count.
            if not self.is_tuned:
                with progress.step(f"Comparing {output.name} with {original.name}") as report:
                    self._lend_words(copy)
                    copy.rows_changed = _count_changed(original.words(), copy.words(), report)
            yield copy

    def write(self, folder: Path) -> None:
        self._write_model(folder)
        if self.learned:
            lines = "".join(f"{digest}\n" for digest in sorted(self.learned))
            (folder / folders.LEARNED).write_text(lines, encoding="ascii", newline="\n")

    def _write_model(self, folder: Path) -> None:
        folders.copy_model(self.location.folder, folder)

    def changed_by(self, transform: Transform) -> "_ModelFolder":
        if transform.weights:
            changed = _open(tuned_copy(self.location, self.network, transform.weights))
            changed.is_tuned = True
        else:
            changed = self._mapped_by(transform)
        changed.original, changed.learned = self, self.learned | transform.learned
        return changed

    @abstractmethod
    def _mapped_by(self, transform: Transform) -> "_ModelFolder": ...

    def _lend_words(self, copy: Source) -> None:
        """Spare the written copy the work of computing word vectors that are known already."""

    def annotate(self, audit: Audit) -> None:
        folder, source = self.location.folder, (self.original or self).location
        audit.save(folder / MODEL_AUDIT)
        kept = folders.SOURCE_CARD if (folder / folders.SOURCE_CARD).exists() else None
        terms = terms_of(source.folder)
        card = model_card(audit, self.library, source.repository, terms, kept, self.is_tuned)
        (folder / folders.CARD).write_text(card, encoding="utf-8", newline="\n")


class _Static(_ModelFolder):
    offers = frozenset({"words", "texts", "ranker"})
    unit_rows = False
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

    def _mapped_by(self, transform: Transform) -> "_Static":
        return _Static(self.encoder.changed_by(transform))

    def _write_model(self, folder: Path) -> None:
        self.encoder.write(folder)


class _SentenceEncoder(_ModelFolder, EncoderSource):
    def __init__(
        self, encoder: TextEncoder, location: ModelLocation, added: tuple[Step, ...] = ()
    ) -> None:
        """`added` are the steps that `encoder` takes after the folder's own modules."""
        super().__init__(encoder)
        self.location, self._added = location, added

    @property
    def _sha256(self) -> str:
        if self._added:
            return self.encoder.fingerprint
        files = folders.files_in(self.location.folder)
        return sha256_of(path for path in files if path.suffix in (".safetensors", ".bin"))

    def _mapped_by(self, transform: Transform) -> "_SentenceEncoder":
        added = self._added + transform.steps
        changed = _SentenceEncoder(self._mapped(transform), self.location, added)
        changed.unit_rows = (isinstance(added[-1], Rescale) or None) if added else self.unit_rows
        return changed

    def _write_model(self, folder: Path) -> None:
        write_with_steps(self.location.folder, self._added, self.encoder.dimensions, folder)

    def _lend_words(self, copy: Source) -> None:
        """This halves the time to audit a copy. One that rounds its map to half precision does
        not agree on the sample, and is run on every word."""
        own = self.words()
        sample = range(0, len(own), max(1, len(own) // _WORDS_READ_BACK))
        written = copy.words().rows(sample)
        agree = lengths(written - own.rows(sample)) <= _READ_BACK_TOLERANCE * lengths(written)
        if agree.all() and isinstance(copy, EncoderSource):
            copy.word_encoder = self.word_encoder


class _CrossEncoder(_ModelFolder, RankerSource):
    offers = frozenset({"ranker", "weights"})
    library = "cross-encoder"

    def __init__(self, network: CrossEncoderNetwork) -> None:
        super().__init__(network)
        self.location, self.loaded = network.location, network

    def _mapped_by(self, transform: Transform) -> "_ModelFolder":
        raise self._has_no_vectors()


def _count_changed(original: Embedding, written: Embedding, report: progress.Report) -> int:
    count = done = 0
    for (_, was), (_, now) in zip(original.blocks(1024), written.blocks(1024), strict=False):
        count, done = count + len(differing(was, now)), done + len(was)
        report(done / len(original))
    return count
