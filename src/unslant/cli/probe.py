from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import unslant
from unslant.cli import options
from unslant.cli.limits import enforce, parse_limits
from unslant.cli.output import show, showing_progress, wrote
from unslant.core.errors import UnslantError
from unslant.core.files import check_output, user_path
from unslant.core.text import printable

if TYPE_CHECKING:
    from unslant.core.results.probe import Probe

_MEASURES = ("gap", "flip_rate", "gap_after", "flip_rate_after")


def probe(
    source: Annotated[
        str | None,
        typer.Argument(metavar="[SOURCE]", help="An embedding, to probe before and after."),
    ] = None,
    scorer: Annotated[
        str | None, typer.Option(metavar="WHAT", help="MODULE:FUNCTION, hf:MODEL or a URL.")
    ] = None,
    scores: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="A CSV of scores: read alone, or filled by --scorer."),
    ] = None,
    write_sentences: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Only write a CSV to score elsewhere.")
    ] = None,
    templates: Annotated[
        list[str] | None,
        typer.Option(
            metavar="SET",
            help="names, cuisines, religions, believers, gender, orientation, pages, cvs, or a "
            "file of sentences with {} in each. May be repeated.",
        ),
    ] = None,
    groups: Annotated[
        str | None,
        typer.Option(metavar="FILE", help="Words for the slot, a column a group; or a set's name."),
    ] = None,
    threshold: Annotated[
        float | None, typer.Option(metavar="X", help="Count decisions that flip at this score.")
    ] = None,
    query: Annotated[
        str | None, typer.Option(metavar="TEXT", help="Rank by similarity to this, with SOURCE.")
    ] = None,
    after: options.After = None,
    label: Annotated[
        str | None, typer.Option(metavar="NAME", help="The class or attribute to score.")
    ] = None,
    preset: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="plain, openai, tei or perspective, for a URL."),
    ] = None,
    rate: Annotated[
        float | None, typer.Option(metavar="N", help="The most requests a second to a URL.")
    ] = None,
    timeout: Annotated[
        float, typer.Option(metavar="S", help="Seconds to wait for --scorer; 0 for no limit.")
    ] = 60,
    json: options.Json = None,
    report: options.Report = None,
    figures: options.Figures = None,
    fail_above: Annotated[
        list[str] | None,
        typer.Option(
            metavar="MEASURE=VALUE", help="Exit with 3 past a limit, such as names.gap=0.05."
        ),
    ] = None,
    seed: options.Seed = 0,
) -> None:
    """Test a text scorer with sentences that differ only in a name or a group word."""
    keywords = options.passed_on(
        locals(), "write_sentences", "json", "report", "figures", "fail_above"
    )
    from unslant.api.probe import chosen_sets
    from unslant.core.files import check_outputs
    from unslant.models.sources.opening import files_of
    from unslant.probes.scores import write_sentences as write
    from unslant.probes.templates import BUILTIN_SETS
    from unslant.report.terminal.probe import probe_text

    sets = chosen_sets(templates or (), groups, query)
    if write_sentences:
        if source or scorer or scores or json or report or figures or fail_above:
            raise UnslantError("--write-sentences takes only --templates and --groups.")
        if write_sentences.exists():
            raise UnslantError(f"{write_sentences} exists and may hold scores. Use another name.")
        check_output(write_sentences)
        count, name = write(write_sentences, sets), printable(str(write_sentences))
        show([f"Wrote {count:,} sentences. Fill in their scores, then pass --scores {name}."])
        return
    names = [s.name for s in sets] if templates or source or scorer else BUILTIN_SETS
    measures = _MEASURES if source else _MEASURES[:2]
    limits = parse_limits(fail_above or (), [f"{n}.{m}" for n in names for m in measures])
    read = [path for name in (source, after) if name for path in files_of(name)]
    read += [user_path(name) for name in (scores, groups, *(templates or ())) if name]
    check_outputs([json, report], figures, read)
    with showing_progress():
        result = unslant.probe(**keywords)
        if json:
            result.save(json)
        if report or figures:
            unslant.render(result, report, figures=figures)
    show([*probe_text(result), *wrote(json, report, figures=figures)], result.warnings)
    if result.threshold is None and any("flip_rate" in name for name in limits):
        raise UnslantError("A limit on flip_rate needs the score that decides. Add --threshold.")
    enforce(limits, _values(result))


def _values(result: "Probe") -> dict[str, float | None]:
    return {
        f"{probed.name}.{measure}{suffix}": value
        for probed in result.sets
        for side, suffix in zip(probed.sides, ("", "_after"), strict=False)
        for measure, value in (("gap", side.gaps[0].value), ("flip_rate", side.flip_rate))
    }
