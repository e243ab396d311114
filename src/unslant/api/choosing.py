"""Which fix a source gets: the one that was named, if it suits, or else its default."""

from collections.abc import Mapping, Sequence
from typing import Any

from unslant.core.errors import UnslantError
from unslant.inputs.given import WordsLike
from unslant.lexicon.selection import Names, SpecFiles
from unslant.models.fixes import Fix, Request
from unslant.models.sources.source import Model, Source, VectorSource, WordSource
from unslant.search.fixes import SEARCH_FIXES
from unslant.search.fixes.fix import LinearMap, Masking, Tuning, is_about_people
from unslant.search.options import LearningOptions
from unslant.words.fix import WordFix
from unslant.words.methods.registry import DEFAULT_METHOD, METHODS, method_names


class FixOptions(LearningOptions, total=False):
    """The keywords that `debias` and `run` share."""

    method: Names | None
    bias: Names
    specs: SpecFiles
    language: str | None
    strength: float
    components: int | None
    lambda_: float
    unit: bool
    protect: WordsLike
    only: WordsLike | None
    neutralise: WordsLike
    steps: int
    minutes: float | None


_FOR_AN_AUDIT_TOO = ("minutes", "signals", "swaps", "names")
_WORKS_ON = {
    LinearMap.name: "a model that gives a vector for a whole text",
    Tuning.name: "the files of an encoder or a cross-encoder that starts with a transformer",
}


class FixChoice:
    """Most options are checked at once, so that a fault need not wait for the source."""

    def __init__(self, options: Mapping[str, Any], *, cross_validate: bool = False) -> None:
        method, self._options = options.get("method"), options
        self.names = [] if method is None else method_names(method, (*METHODS, *SEARCH_FIXES))
        if len(self.names) > 1 and (alone := set(self.names).intersection(SEARCH_FIXES)):
            raise UnslantError(
                f"{min(alone)} cannot be in one chain with another method, as it does not work on "
                "what that gives. Debias twice."
            )
        self.request = Request(options)
        chain = [name for name in self.names if name in METHODS] or [DEFAULT_METHOD]
        self.for_words = WordFix(chain, self.request, options, cross_validate=cross_validate)

    def fix_for(
        self, source: Source, preferred: Sequence[str] = (), *, is_audited: bool = False
    ) -> Fix | Masking:
        """With no method named, it takes the first that suits, starting with the `preferred`.

        `is_audited` says that a search is audited too, which some of the options serve.
        """
        # Only the map takes --unit, a spec's own words and the other kinds of --bias.
        tuning = [Tuning.name] if is_about_people(self.request) and not self.request.own else []
        in_order = (*preferred, DEFAULT_METHOD, *tuning, *SEARCH_FIXES)
        usual = next(name for name in in_order if _suits(name, source))
        name = self.names[0] if self.names else usual
        if not _suits(name, source):
            raise UnslantError(
                f"--method does not apply to {source.name} as given: {name} works on "
                f"{_WORKS_ON.get(name, 'word vectors')}. Leave it out, to use {usual}."
            )
        if name != Tuning.name:
            self.request.warnings += [
                f"--{option} has no effect on {', '.join(self.names) or name}."
                for option in ("steps", *(() if is_audited else _FOR_AN_AUDIT_TOO))
                if self._options.get(option) is not None
            ]
        if name in METHODS:
            return self.for_words
        if given := self.for_words.given_options:
            raise UnslantError(
                f"--{given[0].rstrip('_')} does not apply to {name}, which treats every text "
                "alike. Use --bias, --spec or --strength."
            )
        if name == Masking.name:
            return Masking(self.request)
        return (Tuning if name == Tuning.name else LinearMap)(self.request, self._options)


def _suits(method: str, source: Source) -> bool:
    match method:
        case LinearMap.name:
            return isinstance(source, VectorSource) and source.is_model
        case Tuning.name:
            return isinstance(source, Model) and source.network is not None
        case Masking.name:
            return True
        case _:
            return isinstance(source, WordSource) and source.has_rows
