"""The main job. It decides which product a call is for, and fills the folder."""

from pathlib import Path
from typing import Unpack

from unslant.api.audit import asks_for_words, split_sizes, with_paths
from unslant.api.choosing import FixChoice, FixOptions
from unslant.api.record import AUDIT_FILE, recorded
from unslant.api.render import render
from unslant.core.arguments import checked
from unslant.core.errors import UnslantError
from unslant.core.files import PathLike, check_outputs, locked, together, user_path
from unslant.core.progress import tell
from unslant.core.results.audit import Audit
from unslant.core.text import listed
from unslant.core.verdicts import Sizes
from unslant.lexicon.selection import Names
from unslant.models.fixes import Fix, stop_if_interrupted, writable
from unslant.models.sources.opening import DEFAULT_SOURCE, SourceLike, files_of, open_source
from unslant.models.sources.source import Source, Writable, with_words
from unslant.search import run as search
from unslant.search.audit import SearchTest
from unslant.search.fixes import MASKED_FILE
from unslant.search.fixes.fix import Masking, Tuning
from unslant.search.ids import ids_file
from unslant.search.options import SearchOptions
from unslant.vectors.formats.write import usual_suffix
from unslant.words import run as words
from unslant.words.audit import WordTests
from unslant.words.retrofitting.job import RetrofitFirst, word_vectors_of
from unslant.words.retrofitting.reading import GraphLike, read_graph

DEFAULT_FOLDER = "unslant-out"
RETROFITTED = "retrofitted"
TRANSFORM_FILE = "transform.safetensors"
REPORT_FILE = "report.html"


class RunOptions(FixOptions, SearchOptions, total=False):
    pass


@checked
def run(
    source: SourceLike = DEFAULT_SOURCE,
    output: PathLike = DEFAULT_FOLDER,
    *,
    graph: GraphLike | None = None,
    relations: Names = (),
    full: bool = False,
    reference: SourceLike | None = None,
    show_offensive: bool = False,
    figures: PathLike | None = None,
    force: bool = False,
    matters: float | Sizes | None = None,
    **options: Unpack[RunOptions],
) -> Audit:
    """Fill the folder `output` with `debiased.<ext>`, its transform, an audit and a report.

    "After" is measured on the written file, read back. The options are those of `debias` and
    `audit`; `bias`, `specs` and `language` choose both what is removed and what is measured.
    With `documents`, an encoder is tuned on half of them. It is audited on the rest, beside masking
    and the two together. If the best of those masks, or for an API, `masked.jsonl` is written.
    With `graph`, word vectors are first retrofitted and written as `retrofitted.<ext>`. The
    transform is for that file, and the audit is against the source.
    """
    of_words, of_search = split_sizes({**options, "full": full, "matters": matters})
    minutes, testing = options.get("minutes"), {**options, "force": force, "matters": of_search}
    # The minutes are for the whole job, and tuning may take half of them.
    halved = {"minutes": minutes / 2} if minutes and minutes > 0 else {}
    choice = FixChoice({**options, **halved}, cross_validate=full)
    request, folder = choice.request, user_path(output)
    pictures = None if figures is None else user_path(figures)
    check_outputs([], pictures, [])
    other = None if reference is None else open_source(reference)
    # The audit takes the user's specs as the fix has halved them, so that it tests other words.
    asked = {**options, "specs": request.own, "language": request.language, "full": full}
    asked |= {"matters": of_words, "reference": other, "show_offensive": show_offensive}
    word_tests = WordTests(asked)

    has_documents = options.get("documents") is not None
    test = SearchTest(testing) if has_documents else None
    if relations and graph is None:
        raise UnslantError("--relations chooses among a graph's edges. Add --graph.")
    edges = None if graph is None else read_graph(graph, request.language, relations, request.own)

    original = test.open(source) if test else open_source(source)
    retrofitted = None
    if edges:
        retrofitted = folder / f"{RETROFITTED}{usual_suffix(word_vectors_of(original))}"
    fix = _fix_for(original, choice, has_documents=has_documents)
    # Tuning is always judged by a search, which is the sample's if there are no documents.
    test = test or (SearchTest if isinstance(fix, Tuning) else SearchTest.of)(testing)
    if asks_for_words(asked, original):
        with_words(original)  # A ranker has no words, which should not wait until it is tuned.
    copy = _copy_in(folder, original, fix, has_documents=has_documents)
    if edges and retrofitted:
        if fix is not choice.for_words:
            raise UnslantError(f"--graph moves words, and {fix.name} does not. Leave one out.")
        fix = RetrofitFirst(choice.for_words, edges, retrofitted)
    saved, written = folder / TRANSFORM_FILE, [path for path in (copy, retrofitted) if path]
    outputs = [*written] if isinstance(fix, Masking) else [*written, saved]
    chooses = has_documents and not choice.names and not isinstance(fix, Masking)
    outputs += [folder / MASKED_FILE] * chooses
    outputs += [ids_file(folder / MASKED_FILE)] * (folder / MASKED_FILE in outputs)
    outputs = [*outputs, folder / AUDIT_FILE, folder / REPORT_FILE]

    with locked(folder), together(*outputs, folder=pictures):
        check_outputs(outputs, pictures, [*original.files, *files_of(other)], replace=force)
        if isinstance(fix, Masking):
            assert test  # `_fix_for` refuses to mask with no documents.
            result = search.run_masking(original, fix, test, folder)
            if asks_for_words(asked, original):
                result = result.with_words(word_tests.audit(original, original))
        elif test:
            word_audit = word_tests.audit_copy if asks_for_words(asked, original) else None
            result = search.run(original, fix, test, copy, saved, word_audit, chooses=chooses)
        else:
            result = words.run(original, fix, word_tests, copy, saved)
        own = {"graph": graph, "relations": relations, "full": full, "matters": matters}
        given = {**options, **own, "reference": reference, "output": folder}
        result = with_paths(recorded(result, test, "run", [source], given), source)
        result.save(folder / AUDIT_FILE)
        render(result, folder / REPORT_FILE, figures=pictures)
    stop_if_interrupted(result, copy)
    if result.search and Masking.name in result.search.judged.fixes:
        written.append(folder / MASKED_FILE)
    if written:
        _warn_of_other_copies(folder, written)
    return result


def _fix_for(source: Source, choice: FixChoice, *, has_documents: bool) -> Fix | Masking:
    """For a search, tuning does most. A service cannot be changed, so its documents are."""
    is_remote = source.ranker.profile.is_remote
    preferred = Masking.name if is_remote else Tuning.name
    fix = choice.fix_for(source, [preferred] if has_documents else [], is_audited=has_documents)
    if not has_documents and (is_remote or isinstance(fix, Masking)):
        raise UnslantError(
            f"The fix for {source.name} is to mask what it is given. Add --documents FILE and "
            "--queries FILE."
        )
    return fix


def _copy_in(
    folder: Path, source: Source, fix: Fix | Masking, *, has_documents: bool
) -> Path | None:
    """None for a map of vectors that come from elsewhere, whose transform is all there is."""
    if isinstance(fix, Masking):
        return folder / MASKED_FILE
    if has_documents and not isinstance(source, Writable):
        return None
    copy = folder / f"debiased{source.suffix if isinstance(source, Writable) else ''}"
    writable(source, copy)
    return copy


def _warn_of_other_copies(folder: Path, written: list[Path]) -> None:
    """An earlier run may have had another format, or a graph. Its copy is the user's to delete."""
    own = tuple(f"{path.name}." for path in written)
    names = sorted(
        path.name
        for stem in ("debiased", RETROFITTED, MASKED_FILE)
        for path in folder.glob(f"{stem}*")
    )
    if others := [name for name in names if not f"{name}.".startswith(own)]:
        tell(f"{folder} also holds {listed(others)}, which the new audit does not describe.")
