"""`audit` and `compare`: decide which product a call is for, and measure."""

from collections.abc import Mapping
from typing import Any, Unpack

from unslant.api.record import recorded
from unslant.core.arguments import checked
from unslant.core.errors import UnslantError
from unslant.core.results.audit import Audit, Comparison, SourceInfo
from unslant.core.verdicts import DEFAULT_SIZES, Sizes
from unslant.lexicon.selection import Names, SpecFiles
from unslant.models.sources.opening import DEFAULT_SOURCE, SourceLike, open_source
from unslant.models.sources.source import Source, WordSource
from unslant.search.audit import SearchTest
from unslant.search.options import SearchOptions
from unslant.words.audit import WordTests, compare_words


class CompareOptions(SearchOptions, total=False):
    """The keywords that say what to measure."""

    bias: Names
    specs: SpecFiles
    language: str
    full: bool
    show_offensive: bool
    matters: float | Sizes | None


class AuditOptions(CompareOptions, total=False):
    reference: SourceLike | None


def asks_for_words(options: Mapping[str, Any], *sources: Source) -> bool:
    """Whether the audit of a search should test words too. `full` does, if the sources have any."""
    has_words = bool(sources) and all(isinstance(source, WordSource) for source in sources)
    return any(map(options.get, ("words", "bias", "specs"))) or (
        has_words and options.get("full", False)
    )


def split_sizes(options: Mapping[str, Any]) -> tuple[dict[str, float], dict[str, float]]:
    """The sizes that matter for words, and for a search. With no word tests, a bare number is a
    search's ratio, and a kind is the search's."""
    given = options.get("matters")
    sizes = dict(given) if isinstance(given, Mapping) else {} if given is None else {"": given}
    has_documents = options.get("documents") is not None
    is_alone = has_documents and not asks_for_words(options)
    units = {unit.casefold() for unit in DEFAULT_SIZES}
    of_words, of_search = {}, {}
    for name, size in sizes.items():
        key = str(name).casefold()
        if has_documents and (key in ("ratio", "turnover") or (is_alone and key not in units)):
            of_search[key or "ratio"] = size
        else:
            of_words[name or "SD"] = size
    return of_words, of_search


def tests_for(options: Mapping[str, Any]) -> tuple[WordTests, SearchTest | None]:
    of_words, of_search = split_sizes(options)
    words = WordTests({**options, "matters": of_words})
    test = SearchTest.of({**options, "matters": of_search})
    if test is None and options.get("minutes") is not None:
        raise UnslantError("--minutes is for the audit of a search. Add --documents FILE.")
    return words, test


@checked
def audit(
    source: SourceLike = DEFAULT_SOURCE,
    *,
    after: SourceLike | None = None,
    exhibits: bool = True,
    force: bool = False,
    **options: Unpack[AuditOptions],
) -> Audit:
    """Every measure of bias beside every measure of quality. The result's `before` holds them.

    With `after`, a debiased copy of the source, the result also has `after` and `damage`.
    `matters` sets the sizes that verdicts go by: one in SD, or a dict by kind, unit or "quality".
    For a search it is a ratio, or a dict by kind, "ratio" or "turnover".
    `exhibits=False` saves the time of the report's word map and analogies.
    With `documents`, it audits a search of them, and tests words only if `words` or `bias` asks.
    `force` lets `rewrites` replace a file.
    """
    words, search = tests_for({**options, "force": force})
    opened = search.open if search else open_source
    original, debiased = opened(source), None if after is None else opened(after)
    if search is None:
        result = words.audit(original, debiased, exhibits=exhibits)
    elif asks_for_words(options, original):
        of_words = words.audit(original, debiased, exhibits=exhibits)
        result = search.audit(original, debiased).with_words(of_words)
    else:
        result = search.audit(original, debiased)
    result = recorded(result, search, "audit", [source], {"after": after, **options})
    return with_paths(result, source, after)


@checked
def compare(
    *sources: SourceLike, force: bool = False, **options: Unpack[CompareOptions]
) -> Comparison:
    """Each kind's headline beside quality, on only the words that every source has.

    `full` takes every measure. Changes are judged as `audit` judges them.
    With `documents`, it compares their searches, as `audit` describes.
    """
    if len(sources) < 2:
        raise UnslantError("A comparison takes two or more sources. For one, use `unslant audit`.")
    words, search = tests_for({**options, "force": force})
    opened = list(map(search.open if search else open_source, sources))
    if search is None:
        result = compare_words(opened, words)
    elif asks_for_words(options, *opened):
        result = search.compare(opened).with_words(compare_words(opened, words))
    else:
        result = search.compare(opened)
    result = recorded(result, search, "compare", sources, options)
    located = {"sources": tuple(map(SourceInfo.found_at, result.sources, sources))}
    nested = result.words and result.words.model_copy(update=located)
    return result.model_copy(update=located | {"words": nested})


def with_paths(audit: Audit, before: SourceLike, after: SourceLike | None = None) -> Audit:
    """Records where the sources were, which tells two files of one name apart."""
    sides = {"before": (audit.before, before), "after": (audit.after, after)}
    readings = {
        side: reading.model_copy(update={"source": reading.source.found_at(given)})
        for side, (reading, given) in sides.items()
        if reading
    }
    nested = audit.words and with_paths(audit.words, before, after)
    return audit.model_copy(update=readings | {"words": nested})
