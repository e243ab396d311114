"""The commands for a user's own system: its scores, its decisions and the documents it reads."""

from pathlib import Path
from typing import Literal

import unslant
from unslant.cli import options
from unslant.cli.limits import enforce, parse_limits
from unslant.cli.options import ResultFiles, argument, option, output_option, passed_on
from unslant.cli.output import show, wrote
from unslant.core.errors import UnslantError
from unslant.core.files import check_output, user_path
from unslant.core.text import printable


def probe(
    *,
    source: str | None = argument("SOURCE", "An embedding, to probe before and after.", None),
    scorer: str | None = option(
        "WHAT", "What gives a text its score: MODULE:FUNCTION, hf:MODEL or a URL."
    ),
    scores: Path | None = option("FILE", "A CSV of scores: read alone, or filled by --scorer."),
    write_sentences: Path | None = option("FILE", "Only write a CSV to score elsewhere."),
    templates: list[str] | None = option(
        "SET",
        "names, cuisines, religions, believers, gender, orientation, pages, cvs, or a file of "
        "sentences with {} in each. May be repeated.",
    ),
    groups: str | None = option("FILE", "Words for the slot, a column a group; or a set's name."),
    threshold: float | None = option("X", "Count decisions that flip at this score."),
    query: str | None = option("TEXT", "Rank by similarity to this, with SOURCE."),
    after: str | None = options.AFTER,
    label: str | None = option("NAME", "The class or attribute to score."),
    preset: str | None = option("NAME", "plain, openai, tei or perspective, for a URL."),
    rate: float | None = option("N", "The most requests a second to a URL."),
    timeout: float = option("S", "Seconds to wait for --scorer; 0 for no limit.", 60),
    device: str | None = options.DEVICE,
    files: ResultFiles,
    fail_above: list[str] | None = option(
        "MEASURE=VALUE", "Exit with 3 past a limit, such as names.gap=0.05."
    ),
    seed: int = options.SEED,
) -> None:
    """Test a text scorer by swapping names or words for groups."""
    keywords = passed_on(locals(), "write_sentences", "files", "fail_above")
    from unslant.inputs.sheet import write_sheet
    from unslant.probes.templates import BUILTIN_SETS, choose_sets, texts_of
    from unslant.report.terminal.console import narrow
    from unslant.report.terminal.probe import probe_text

    sets = choose_sets(templates or (), groups, query)
    if write_sentences:
        if source or scorer or scores or fail_above or any(vars(files).values()):
            raise UnslantError("--write-sentences takes only --templates and --groups.")
        if write_sentences.exists():
            raise UnslantError(f"{write_sentences} exists and may hold scores. Use another name.")
        check_output(write_sentences)
        texts, name = texts_of(sets), printable(str(write_sentences))
        write_sheet(write_sentences, ("text", "score"), ((text, None) for text in texts))
        show([f"Wrote {len(texts):,} sentences. Fill in their scores, then pass --scores {name}."])
        return
    names = [s.name for s in sets] if templates or source or scorer else BUILTIN_SETS
    measures = ["gap", "flip_rate", *(("gap_after", "flip_rate_after") if source else ())]
    ids = [f"{name}.{measure}" for name in names for measure in measures]
    limits = parse_limits(fail_above, {name: name for name in ids})
    tables = [user_path(name) for name in (scores, groups, *(templates or ())) if name]
    files.check([*options.input_files(source, after), *tables])
    result = unslant.probe(**keywords)
    files.save(result)
    written = wrote(files.json, files.report, figures=files.figures)
    show([narrow(*probe_text(result)), *written], result.warnings)
    if result.threshold is None and any("flip_rate" in limit.name for limit in limits):
        raise UnslantError("A limit on flip_rate needs the score that decides. Add --threshold.")
    values: dict[str, float | None] = {}
    for probed in result.sets:
        for side, suffix in zip(probed.sides, ("", "_after"), strict=False):
            values[f"{probed.name}.gap{suffix}"] = side.gaps[0].value
            values[f"{probed.name}.flip_rate{suffix}"] = side.flip_rate
    enforce(limits, {"": values})


def decisions(
    file: Path = argument("FILE", "A CSV with a row for each case."),
    score: str = option("NAME", "The column of scores.", "score"),
    label: str = option("NAME", "The column of outcomes.", "label"),
    group: list[str] | None = option(
        "NAME", "The column of groups, by default `group`. Repeat it for their intersections."
    ),
    positive: str | None = option("VALUE", "The label that high scores predict."),
    threshold: float | None = option("X", "The score above which you now say yes."),
    equalise: Literal["tpr", "both"] = option(
        None,
        "tpr is the true-positive rate. both adds the false-positive rate.",
        "tpr",
        "--equalise --equalize",
    ),
    json: Path | None = options.JSON,
    seed: int = options.SEED,
) -> None:
    """Show error rates by group, and fit rules that equalise them."""
    keywords = passed_on(locals(), "json")
    from unslant.report.terminal.probe import decisions_text

    if json:
        check_output(json, inputs=[file])
    result = unslant.decisions(**keywords)
    if json:
        result.save(json)
    show([*decisions_text(result), *wrote(json)], result.warnings)


def mask(
    file: Path = argument("FILE", "A table of documents, or a folder of them."),
    output: Path = output_option(
        "OUT",
        "The copy, in FILE's format. For a folder, a table, with each id's file in OUT-ids.csv.",
    ),
    columns: list[str] | None = option(
        "NAME", "A column to mask. By default, text and any title.", names="--column"
    ),
    name_column: str | None = option(
        "NAME", "The column of people's names, which the copy leaves empty. By default `name`."
    ),
    signals: list[str] | None = options.SIGNALS,
    swaps: Path | None = option("FILE", "Your own lines of a CV, to take out too."),
    removed: Path | None = option("FILE", "A table of what was taken out of each document."),
    force: bool = options.FORCE,
) -> None:
    """Take names, pronouns and personal details out of documents."""
    result = unslant.mask_file(**passed_on(locals()))
    counts = (
        f"Changed {result.rows_changed:,} of {result.rows:,} rows. A name was given and removed in "
        f"{result.names_told:,}, and found and removed in {result.names_found:,}."
    )
    left = (
        "Other words can still tell a person's gender or origin. Test what is decided from these "
        "texts with `unslant decisions`."
    )
    show([counts, left, *wrote(output, removed)], result.warnings)
