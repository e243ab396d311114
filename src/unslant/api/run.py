"""The main job: audit, debias, write, read back, audit again, report."""

from contextlib import nullcontext
from pathlib import Path
from typing import Unpack

from unslant.api.audit import Scope, ScopeOptions, with_paths
from unslant.api.copies import write_copy
from unslant.api.render import render
from unslant.core.arguments import checked
from unslant.core.errors import UnslantError
from unslant.core.files import PathLike, check_outputs, locked, together, user_path
from unslant.core.progress import tell
from unslant.core.results.audit import Audit
from unslant.core.text import listed
from unslant.core.traits import Need
from unslant.core.verdicts import Sizes
from unslant.lexicon.selection import Names
from unslant.models.sources.opening import DEFAULT_SOURCE, SourceLike, files_of, open_source
from unslant.models.sources.source import Source
from unslant.search.audit import SearchOptions, search_options_in
from unslant.search.documents import SAMPLE_FOLDER
from unslant.words.plan import DebiasOptions, Plan
from unslant.words.retrofitting.before_debiasing import retrofitted
from unslant.words.retrofitting.job import check_is_word_vectors
from unslant.words.retrofitting.reading import GraphLike, read_graph

DEFAULT_FOLDER = "unslant-out"
RETROFITTED = "retrofitted"
MASKED_FILE = "masked.jsonl"
TRANSFORM_FILE = "transform.safetensors"
AUDIT_FILE = "audit.json"
REPORT_FILE = "report.html"


class RunOptions(DebiasOptions, SearchOptions, total=False):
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
    With `documents`, an encoder is tuned on half of them and audited on the rest, and for an API
    the documents are masked. With `graph`, word vectors are first retrofitted and written as
    `retrofitted.<ext>`. The transform is for that file, and the audit is against the source.
    """
    plan = Plan(options, cross_validate=full)
    folder = user_path(output)
    pictures = None if figures is None else user_path(figures)
    check_outputs([], pictures, [])
    asked: ScopeOptions = {
        **search_options_in(options),
        "bias": options.get("bias", ()),
        "specs": plan.own,
        "language": plan.settings.language,
        "full": full,
        "matters": matters,
        "reference": None if reference is None else open_source(reference),
        "show_offensive": show_offensive,
        "seed": plan.settings.seed,
    }
    has_documents = options.get("documents") is not None
    if not has_documents and any(method.needs == "weights" for method in plan.methods):
        asked["documents"] = SAMPLE_FOLDER
    scope = Scope(asked)
    if relations and graph is None:
        raise UnslantError("--relations chooses among a graph's edges. Add --graph.")
    language = plan.settings.language
    edges = None if graph is None else read_graph(graph, language, relations, plan.own)
    original = scope.open(source)
    if edges:
        check_is_word_vectors(original)
    method = plan.choose(original, _preferred(original) if has_documents else ())
    if method.needs == "weights" and not scope.search:
        scope = Scope(asked | {"documents": SAMPLE_FOLDER})
    copy = _copy_in(folder, original, method.needs, has_documents)
    saved = None if method.needs == "ranker" else folder / TRANSFORM_FILE
    between = folder / f"{RETROFITTED}{original.suffix}" if edges else None
    outputs = list(filter(None, (copy, saved, between, folder / AUDIT_FILE, folder / REPORT_FILE)))
    documents = scope.search.collection.documents if scope.search and has_documents else None
    with locked(folder), together(*outputs, folder=pictures):
        inputs = [*original.files, *(files_of(scope.reference) if scope.reference else ())]
        check_outputs(outputs, pictures, inputs, replace=force)
        if scope.search and documents:
            plan.learn_from(documents, spare=2 * scope.search.top)
            scope.search.without(plan.learned).design()  # What is left must be enough to judge.
        with (
            retrofitted(original, edges, plan.settings, between)
            if edges and between
            else nullcontext() as retrofit
        ):
            start = retrofit.copy if retrofit else original
            transform, fitted = plan.fit(start)
            transform = retrofit.marked(transform) if retrofit else transform
            result = write_copy(start, transform, fitted, copy, scope, documents, retrofit).audit
        assert result is not None
        result = with_paths(result, source)
        if saved:
            transform.save(saved)
        result.save(folder / AUDIT_FILE)
        render(result, folder / REPORT_FILE, figures=pictures)
    if copy:
        _warn_of_other_copies(folder, list(filter(None, (copy, between))))
    return result


def _preferred(source: Source) -> list[Need]:
    """For a search, tuning does most. A service cannot be changed, so its documents are."""
    return ["ranker"] if source.ranker.profile.is_remote else ["weights"]


def _copy_in(folder: Path, source: Source, need: Need, has_documents: bool) -> Path | None:
    """None for a map of vectors that come from elsewhere, whose transform is all there is."""
    if not has_documents and (need == "ranker" or source.ranker.profile.is_remote):
        raise UnslantError(
            f"The fix for {source.name} is to mask what it is given. Add --documents FILE and "
            "--queries FILE."
        )
    if need == "ranker":
        return folder / MASKED_FILE
    if has_documents and not source.has_copy:
        return None
    source.check_writable(copy := folder / f"debiased{source.suffix}")
    return copy


def _warn_of_other_copies(folder: Path, written: list[Path]) -> None:
    """An earlier run may have had another format, or a graph. Its copy is the user's to delete."""
    own = tuple(f"{path.name}." for path in written)
    names = sorted(
        path.name for stem in ("debiased", RETROFITTED) for path in folder.glob(f"{stem}*")
    )
    if others := [name for name in names if not f"{name}.".startswith(own)]:
        tell(f"{folder} also holds {listed(others)}, which the new audit does not describe.")
