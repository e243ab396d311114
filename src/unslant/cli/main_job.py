"""The main job, for word vectors or a search: `run`, `audit`, `compare` and `debias`."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import typer

import unslant
from unslant.cli import options
from unslant.cli.limits import Values, audit_limits, enforce
from unslant.cli.options import ResultFiles, argument, flag, option, output_option, passed_on
from unslant.cli.output import show, wrote
from unslant.cli.search import Search, export_texts
from unslant.core.errors import UnslantError
from unslant.core.text import printable
from unslant.search.fixes import DEFAULT_STEPS, MASKED_FILE, SEARCH_FIXES
from unslant.words.methods.registry import DEFAULT_LAMBDA, METHODS

_REFERENCE = option(
    "OTHER", "Test for hidden bias with the leans that words have in this embedding."
)
_MINUTES = option("M", "End a search's audit within this time, and use it to settle the answers.")
_FORCE = flag("--force", "Replace an earlier file of texts, such as --rewrites.")
_TABLE = option("FILE", "Also write the figures here, as .csv, .md or .tex.")


@dataclass(frozen=True)
class Debiasing:
    method: str | None = option(
        "NAME",
        f"For a search: {', '.join(SEARCH_FIXES)}. By default tune where it can be done, and "
        "`run` compares that with mask. "
        f"For word vectors: {', '.join(METHODS)}; or several in order, with commas. "
        "By default balanced.",
    )
    bias: list[str] | None = options.BIAS
    specs: list[Path] | None = options.SPECS
    language: str = options.language_option("")
    strength: float = option("S", "How much of the change to make, from 0 to 1.", 1.0)
    components: int | None = option(
        "K",
        "Dimensions of each bias subspace. By default, one fewer than its groups.",
        names="--components -k",
        min=1,
    )
    lambda_: float = option(
        "L", "For --method soft: the weight of bias against distortion.", DEFAULT_LAMBDA, "--lambda"
    )
    unit: bool = flag("--unit", "Write rows of length one, as Bolukbasi et al. do.")
    protect: Path | None = options.PROTECT
    only: Path | None = option("FILE", "The only words that may move, one to a line.")
    neutralise: Path | None = options.NEUTRALISE
    steps: int | None = option("N", f"How long tune trains. By default {DEFAULT_STEPS} steps.")
    minutes: float | None = option(
        "M", "A time limit for a search's fix and audit: together in `run`, each in `debias`."
    )


@dataclass(frozen=True)
class Measuring:
    full: bool = flag("--full", "Print every measure. For words, run the slow ones too.")
    matters: list[str] | None = option(
        "[NAME=]SIZE",
        "The smallest gap that matters, for all or for one NAME. For a search, a ratio of two "
        "groups' chances: by default 0.9, and turnover=0.1. For words, in standard deviations: by "
        "default SD=0.2, cos=0.03, d=0.5, r=0.3 and quality=2 points.",
    )
    gate: bool = flag(
        "--gate", "Exit with 3 if a search shows a difference that matters, or cannot tell yet."
    )
    baseline: Path | None = option(
        "FILE", "A search's saved audit. Exit with 3 only if something has clearly got worse."
    )
    fail_above: list[str] | None = option(
        "MEASURE=VALUE", "Exit with 3 if a measure, or a kind's headline (names=0.3), is larger."
    )
    fail_below: list[str] | None = option(
        "MEASURE=VALUE",
        "Exit with 3 if a ratio or a measure of quality (search.top_ratio=0.9) is smaller.",
    )
    show_offensive: bool = options.SHOW_OFFENSIVE
    device: str | None = options.DEVICE
    seed: int = options.SEED

    def keywords(self) -> dict[str, Any]:
        sizes = dict(map(_named_size, self.matters or ()))
        return passed_on(vars(self), "gate", "baseline", "fail_above", "fail_below") | {
            "matters": sizes
        }

    def checks(self, keywords: dict[str, Any]) -> Callable[[Any], None]:
        """Check the limits and the baseline before the slow work, and return what enforces them."""
        limits, baseline = audit_limits(self.fail_above, self.fail_below, keywords), None
        if (is_gated := self.gate or self.baseline) and "documents" not in keywords:
            raise UnslantError("The gate is for a search. Add --documents, or use --fail-above.")
        if self.baseline:
            from unslant.search.gate import read_baseline

            baseline = read_baseline(self.baseline)

        def check(result: Any) -> None:
            reasons = unslant.gate(result, baseline) if is_gated else ()
            enforce(limits, _judged_values(result), [f"Gate failed. {why}" for why in reasons])
            if is_gated:
                show(["The gate passed."])

        return check


def _judged_values(result: "unslant.Audit | unslant.Comparison") -> dict[str, Values]:
    """Limits judge an audit's after, and every source of a comparison but its base."""
    if isinstance(result, unslant.Audit):
        return {"": {each.id: each.value for each in (result.after or result.before).measurements}}
    columns = zip(*(row.measurements for row in result.rows), strict=True)
    _, *judged = zip(result.names, columns, strict=True)
    return {name: {each.id: each.value for each in own} for name, own in judged}


def _named_size(text: str) -> tuple[str, float]:
    name, _, size = text.rpartition("=")
    try:
        return name.strip(), float(size)
    except ValueError as error:
        raise UnslantError(
            f"--matters {text!r} is not a number or NAME=NUMBER. Write 0.1, or gender=0.02."
        ) from error


def run(
    *,
    source: str = argument("SOURCE", options.SOURCE_HELP, "minilm"),
    output: Path = output_option("DIR", "The folder to fill.", Path("unslant-out")),
    debiasing: Debiasing,
    graph: str | None = option(
        "GRAPH", f"Retrofit to this first. {options.GRAPH_HELP}", names="--graph"
    ),
    relations: list[str] | None = options.RELATIONS,
    reference: str | None = _REFERENCE,
    figures: Path | None = options.FIGURES,
    force: bool = options.FORCE,
    measuring: Measuring,
    search: Search,
) -> None:
    """Do the whole job: audit, fix, audit what was written, and report.

    With --documents and --queries it is for a search, and otherwise for word vectors.
    """
    keywords = passed_on(locals() | vars(debiasing), "debiasing", "measuring", "search")
    from unslant.api.record import AUDIT_FILE
    from unslant.api.run import REPORT_FILE, TRANSFORM_FILE
    from unslant.report.terminal.audit import audit_text

    keywords |= measuring.keywords() | search.keywords()
    check = measuring.checks(keywords | {"language": debiasing.language or "en"})
    result = unslant.run(**keywords)
    copy = result.treatment.output if result.treatment else None
    names: list[str | None] = [copy] if copy == MASKED_FILE else [copy, TRANSFORM_FILE]
    if result.search and "mask" in result.search.judged.fixes and copy != MASKED_FILE:
        names.append(MASKED_FILE)
    if result.treatment and result.treatment.retrofitting:
        names = [result.treatment.retrofitting.output, *names]
    files = f"{', '.join(filter(None, names))}, {AUDIT_FILE} and {REPORT_FILE}"
    written = f"Wrote {files} in {printable(str(output))}."
    show([*audit_text(result), written, *wrote(figures=figures)], result.warnings)
    check(result)


def audit(
    *,
    source: str | None = argument("SOURCE", options.SOURCE_HELP, None),
    after: str | None = options.AFTER,
    bias: list[str] | None = options.BIAS,
    specs: list[Path] | None = options.SPECS,
    language: str = options.LANGUAGE,
    reference: str | None = _REFERENCE,
    files: ResultFiles,
    table: Path | None = _TABLE,
    measuring: Measuring,
    export: Path | None = option("FILE", "Only write the texts that the audit needs embedded."),
    for_map: bool = flag("--for-map", "Export what `run --method counterfactual` needs instead."),
    search: Search,
    minutes: float | None = _MINUTES,
    force: bool = _FORCE,
) -> None:
    """Measure bias beside quality, and change nothing.

    With --documents and --queries it audits a search, and otherwise word vectors.
    """
    keywords = passed_on(locals(), "files", "table", "measuring", "search")
    wants_files = any(vars(files).values())
    if export:
        measures = passed_on(vars(measuring), "show_offensive", "seed")
        has_others = any((source, after, bias, specs, table, wants_files, measures, minutes))
        export_texts(
            export, search, measuring.seed, for_map=for_map, force=force, has_others=has_others
        )
        return
    if for_map:
        raise UnslantError("--for-map changes what is exported. Add --export FILE.")
    if source is None:
        raise typer.BadParameter("name what to audit, such as minilm.", param_hint="SOURCE")
    call = partial(unslant.audit, exhibits=wants_files)
    _measure(call, keywords, [source, after, reference], files, table, measuring, search)


def compare(
    *,
    sources: list[str] = argument("SOURCE...", "Two or more. The first is the base."),
    bias: list[str] | None = options.BIAS,
    specs: list[Path] | None = options.SPECS,
    language: str = options.LANGUAGE,
    files: ResultFiles,
    table: Path | None = _TABLE,
    measuring: Measuring,
    search: Search,
    minutes: float | None = _MINUTES,
    force: bool = _FORCE,
) -> None:
    """Audit several models or word vectors side by side."""
    keywords = passed_on(locals(), "sources", "files", "table", "measuring", "search")
    call = partial(unslant.compare, *sources)
    _measure(call, keywords, sources, files, table, measuring, search)


def _measure(
    call: Callable[..., Any],
    keywords: dict[str, Any],
    sources: Sequence[str | None],
    files: ResultFiles,
    table: Path | None,
    measuring: Measuring,
    search: Search,
) -> None:
    """Check the limits and the outputs before the slow work, and enforce the limits last."""
    from unslant.report.tables import check_table, write_table
    from unslant.report.terminal.audit import audit_text, comparison_text

    keywords |= measuring.keywords() | search.keywords()
    check = measuring.checks(keywords)
    check_table(table)
    inputs = [*options.input_files(*sources), *keywords.get("specs", ())]
    files.check(inputs, table, search.rewrites)
    result = call(**keywords)
    files.save(result)
    if table:
        write_table(result, table)
    text = audit_text(result) if isinstance(result, unslant.Audit) else comparison_text(result)
    written = wrote(files.json, table, files.report, search.rewrites, figures=files.figures)
    show([*text, *written], result.warnings)
    check(result)


def debias(
    *,
    source: str = options.SOURCE,
    output: Path = options.OUTPUT,
    debiasing: Debiasing,
    documents: Path | None = option(
        "PATH", "Documents of your search, for an encoder to learn from."
    ),
    signals: list[str] | None = options.SIGNALS,
    swaps: Path | None = option("FILE", "Your own lines of a CV, for tune to ignore too."),
    names: Path | None = option("FILE", "Your own names, for tune to learn from too."),
    query_prefix: str | None = options.QUERY_PREFIX,
    document_prefix: str | None = options.DOCUMENT_PREFIX,
    save_transform: Path | None = option(
        "FILE", "Also store what was fitted, for `unslant apply`."
    ),
    no_audit: bool = flag("--no-audit", "Write a model without measuring it for its card."),
    device: str | None = options.DEVICE,
    force: bool = options.FORCE,
    seed: int = options.SEED,
) -> None:
    """Write a debiased drop-in copy of a model or of word vectors."""
    keywords = passed_on(locals() | vars(debiasing), "debiasing", "no_audit")
    result = unslant.debias(**keywords, audit=not no_audit)
    # These are slow to import, and `debias` has by now done most of that while it read the file.
    from unslant.report.terminal.audit import audit_text
    from unslant.report.treatment import damage_sentences, what_was_done

    (written,) = wrote(output, save_transform)
    if result.audit and not result.audit.before.measurements:
        show([written], result.audit.warnings)
        return
    if result.audit:
        closing = f"{written} The model's README.md is its card, with these figures."
        show([*audit_text(result.audit), closing], result.audit.warnings)
        return
    damage = f"Damage: {damage_sentences(result.damage) or 'not measurable.'}"
    closing = f"{written} `unslant audit` shows what bias and quality it has."
    show([what_was_done(result.treatment), damage, closing], result.treatment.warnings)
