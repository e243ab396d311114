"""A chain of steps, and an embedding seen through one."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from typing import Self

import numpy as np

from unslant.core.embedding import Embedding, row_numbers
from unslant.core.errors import UnslantError
from unslant.core.files import PathLike, replacing, user_path
from unslant.core.linalg import Floats, Indices
from unslant.core.measurement import Setting
from unslant.core.vocabulary import Vocabulary
from unslant.lexicon.spec import Spec, fit_words_of
from unslant.vectors.transform import file
from unslant.vectors.transform.selectors import Savable, TokenBlock
from unslant.vectors.transform.space import Space
from unslant.vectors.transform.steps import ONLY_FOR_ITS_MODEL, Step, Weights, apply_all

# Blocks of this size keep the steps' float64 copies in the processor's cache.
_NUMBERS_AT_A_TIME = 2**16
_FEWEST_ROWS_AT_A_TIME = 128


@dataclass(frozen=True, eq=False, repr=False)
class Transform(Savable):
    steps: tuple[Step, ...]
    language: str = "en"
    """Whose `/c/<language>/` keys the steps' word lists refer to."""
    space: Space | None = None
    """What it was fitted on. A transform needs this to be saved."""
    method: str = ""
    settings: dict[str, Setting] = field(default_factory=dict)
    bias: tuple[str, ...] = ()
    """The built-in specs that the user named."""
    specs: tuple[Spec, ...] = ()
    """The user's own specs in full, so that `apply` can measure what `debias` measured."""

    def __post_init__(self) -> None:
        for number, step in enumerate(self.steps, start=1):
            if self.space and not step.fits(self.space.dimensions):
                raise ValueError(f"step {number} has arrays of the wrong shape")

    def __repr__(self) -> str:
        return f"<Transform {self.method!r} for {self._home}>"

    def save(self, path: PathLike) -> None:
        """Write one safetensors file. The same transform gives the same bytes."""
        if self.space is None:
            raise ValueError("a transform that does not know its space cannot be saved")
        with replacing(user_path(path)) as temporary:
            temporary.write_bytes(bytes(self))

    def __bytes__(self) -> bytes:
        return file.as_bytes(self)

    @classmethod
    def load(cls, path: PathLike) -> Self:
        transform = file.read(user_path(path), cls)
        if transform.space is None:
            raise UnslantError(f"{path} is damaged (it names no space). Save the transform again.")
        return transform

    @property
    def needs_tokens(self) -> bool:
        return any(step.needs_tokens for step in self.steps)

    @property
    def seed(self) -> int:
        seed = self.settings.get("seed")
        return seed if isinstance(seed, int) else 0

    def listed(self, setting: str) -> tuple[str, ...]:
        """The user's words under `protect`, `neutralise` or `only`."""
        words = self.settings.get(setting)
        return words if isinstance(words, tuple) else ()

    @property
    def fitted_words(self) -> tuple[str, ...]:
        """The user's words that shaped it, which an audit must not count as held out."""
        return (*self.listed("protect"), *self.listed("neutralise"), *fit_words_of(self.specs))

    @property
    def weights(self) -> Weights | None:
        """The tuned weights, if the transform is the result of tuning."""
        return next((step for step in self.steps if isinstance(step, Weights)), None)

    @property
    def learned(self) -> frozenset[str]:
        """The digests of the user's documents that shaped it, which an audit must leave out."""
        return frozenset(self.listed("learned"))

    def check(self, embedding: Embedding, *, may_be_few: bool = False) -> tuple[str, ...]:
        """Refuse another space. With `may_be_few`, too few words to tell give only a warning."""
        self._check_width(embedding.name, embedding.dimensions)
        if self.space is None:
            return ()
        doubt = self.space.doubt(embedding, self.language)
        if doubt and not may_be_few:
            raise self._refusal(embedding.name, doubt)
        by_length = any(step.needs_lengths for step in self.steps)
        if reason := self.space.objection(embedding, self.language, by_length=by_length):
            raise self._refusal(embedding.name, reason)
        return (f"{embedding.name} is taken to be in the fitted space: {doubt}.",) if doubt else ()

    def check_bare(self, name: str, dimensions: int, remedy: str = "Give the tokens") -> str:
        """Refuse rows without tokens if a step needs tokens. Otherwise return a warning."""
        self._check_width(name, dimensions)
        if self.needs_tokens:
            raise UnslantError(
                f"{name} has no tokens, and this {self.method} transform treats some words by "
                f"name. {remedy}, or fit one that needs none: `unslant debias --method leace "
                "--save-transform FILE` (or inlp, or soft), with no --protect or --only."
            )
        return (
            f"{name} has no tokens, so only its {dimensions} dimensions were checked. "
            f"The result is right only if its rows are in the space of {self._home}."
        )

    def apply(self, tokens: Sequence[str] | None, rows: Floats) -> Floats:
        """New float32 rows. `check` or `check_bare` tells first whether they are in its space."""
        if tokens is None:
            self.check_bare("The matrix", rows.shape[1])
            tokens = [""] * len(rows)
        result = np.empty(rows.shape, dtype=np.float32)
        size = max(_FEWEST_ROWS_AT_A_TIME, _NUMBERS_AT_A_TIME // rows.shape[1])
        for start in range(0, len(rows), size):
            part = slice(start, start + size)
            result[part] = apply_all(
                self.steps, TokenBlock(tokens[part], self.language), rows[part]
            )
        # Zero rows stay zero. Testing the first column first saves reading every row again.
        suspects = np.flatnonzero(rows[:, 0] == 0)
        zero = suspects[~rows[suspects].any(axis=1)]
        result[zero] = rows[zero]
        return result

    @property
    def _home(self) -> str:
        return self.space.name if self.space else "an unnamed space"

    def _check_width(self, name: str, dimensions: int) -> None:
        if self.weights:
            raise UnslantError(ONLY_FOR_ITS_MODEL)
        if self.space and dimensions != self.space.dimensions:
            raise self._refusal(
                name, f"it has {dimensions} dimensions and the transform {self.space.dimensions}"
            )

    def _refusal(self, name: str, reason: str) -> UnslantError:
        if graph := self.settings.get("graph"):
            return UnslantError(
                f"The transform debiases vectors that were retrofitted to {graph}, and does not "
                f"retrofit {name} itself: {reason}. Apply it to {self._home} or to a cut of that, "
                "or use `unslant run --graph` on these vectors."
            )
        return UnslantError(
            f"The transform was fitted on {self._home} and does not suit {name}: {reason}. "
            "Fit one on these vectors with `unslant debias`."
        )


class Transformed(Embedding):
    """An embedding whose rows pass through a transform as they are read."""

    def __init__(self, original: Embedding, transform: Transform) -> None:
        super().__init__(original.tokens, original.dimensions, f"{original.name} (debiased)")
        self.original = original
        self.transform = transform
        self.suits_threads = original.suits_threads

    def rows(self, indices: Sequence[int] | Indices) -> Floats:
        tokens = [self.tokens[index] for index in row_numbers(indices).tolist()]
        return self.transform.apply(tokens, self.original.rows(indices))

    def span(self, start: int, stop: int) -> Floats:
        return self.transform.apply(self.tokens[start:stop], self.original.span(start, stop))

    def first_keys(self) -> Indices | None:
        return self.original.first_keys()

    def span_given(self, source: Embedding, start: int, rows: Floats) -> Floats:
        tokens = self.tokens[start : start + len(rows)]
        return self.transform.apply(tokens, self.original.span_given(source, start, rows))

    @property
    def placed(self) -> Collection[str]:
        return {token for step in self.transform.steps for token in step.placed}

    def vocabulary(self, language: str = "en") -> Vocabulary:
        return self.original.vocabulary(language)
