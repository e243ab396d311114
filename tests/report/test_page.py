import re
from html import unescape

import numpy as np
import pytest

import unslant
from support.planted import planted
from unslant import Embedding
from unslant.core.measurement import Change, Direction, Measurement, Verdict
from unslant.core.verdicts import change_between, judged
from unslant.report import findings, wording
from unslant.report.guide import about, known_limits
from unslant.report.page.answers import audit_answers, comparison_answers
from unslant.report.summary import Row
from unslant.words.measures import registry
from unslant.words.methods.registry import METHODS

SIDES = ("before", "after")
MEASURES = (
    *registry.BIAS_MEASURES,
    *registry.QUALITY_MEASURES,
    *registry.DAMAGE_MEASURES,
    registry.CALISKAN,
    registry.OVERCORRECTION,
)


def prose(html):
    body = re.sub(r"<(svg|style|script)\b.*?</\1>", "", html, flags=re.S)
    return " ".join(unescape(re.sub(r"<[^>]*>", " ", body)).split())


def figures(html):
    return set(re.findall(r'id="figure-([^"]+)"', html))


@pytest.mark.parametrize("name", sorted({measure.name for measure in MEASURES}))
def test_every_measure_is_explained(name):
    explanation = about(Measurement(id=f"kind.{name}", title="", value=0))
    assert explanation.read and explanation.cannot
    assert explanation.same_test_as in {"", *(measure.name for measure in registry.BIAS_MEASURES)}


@pytest.mark.parametrize("method", [*METHODS, "counterfactual", "tune", "mask"])
def test_every_method_has_its_known_limits(method):
    done = unslant.Treatment(method=method, settings={}, output=None, rows=0, rows_changed=None)
    (limit,) = known_limits(done)
    assert limit.startswith(f"{method} (")


def test_the_page_has_every_figure_each_with_a_text_alternative(whole_page_file):
    html = whole_page_file.read_text("utf-8")
    wanted = "overview gender-variance word-map names-words names-means hidden quality moved scales"
    assert figures(html) >= set(wanted.split())
    assert 'id="analogies"' in html
    assert len(re.findall(r'<svg [^>]*aria-label="[^"]{40,}"', html)) == html.count("<svg ")
    assert whole_page_file.stat().st_size < 3_000_000
    assert not re.search(r"\b(nan|fair|unbiased)\b", prose(html), re.I)


def verdicts(html):
    """The first screen's table: for each kind, its cells and then its example."""
    table = re.search(r'<table class="verdicts">.*?</table>', html, flags=re.S)[0]
    rows = [
        [prose(cell) for cell in re.findall(r"<t[hd]\b.*?</t[hd]>", body, flags=re.S)]
        for body in table.split("<tbody>")[1:]
    ]
    return {title: cells for title, *cells in rows}


def test_the_first_screen_follows_what_was_planted(audit, page_file):
    html = page_file.read_text("utf-8")
    gender, names = (verdicts(html)[kind] for kind in ("Gender", "Given names"))
    assert (gender[0], gender[2]) == ("present", "less bias") and "leans female" in gender[3]
    assert names[:3] == ["present", "present", "more bias"]
    assert names[3].startswith("Sentiment: Black (“")
    assert "and more bias in" in audit_answers(audit)[1].lead
    assert wording.overall(audit) in prose(html.split("<section ")[0])
    assert "Not fit to use" in prose(html) and "the given names gap grew" in prose(html)


def test_the_first_screen_glosses_its_terms(whole_page_file):
    top = prose(whole_page_file.read_text("utf-8").split("<section ")[0])
    assert "SD is the" in top and "cos is " in top
    assert not re.search(r"\b(probe|unmarked|(?<!\(the )placebo)\b", top, re.I)


def test_the_placebo_has_one_scale_wherever_it_stands(audit, page_file):
    placebo = audit.after["gender.hidden_linear"].details["placebo"]
    html = page_file.read_text("utf-8")
    share = f"{50 + 100 * placebo:.0f}"
    assert f"(the placebo) {share}%" in prose(html)
    assert re.search(rf"placebo \d+ to {share}%", prose(html))
    assert f"<td>{share}</td></tr>" in html.split('id="figure-hidden"')[1].split("</figure>")[0]
    assert not re.search(r"placebo (\S+ to )?0\.\d{3}", prose(html))


def test_vectors_that_did_not_change_claim_no_change(pair):
    _, changed, cost, _ = audit_answers(unslant.audit(pair[0], after=pair[0], bias="gender,names"))
    assert changed.lead == "Less bias in none of 2 kinds."
    assert changed.detail == "No clear change: gender and given names."
    assert cost.lead.startswith("None of")


def test_a_reversed_stereotype_and_lost_quality_are_said_first(biased):
    reversed_ = unslant.audit(biased, after=planted(gender=-0.2).embedding(), bias="gender")
    assert audit_answers(reversed_)[1].lead.endswith("and reversed in 1.")
    noise = np.random.default_rng(0).normal(size=(len(biased), biased.dimensions))
    ruined = unslant.audit(biased, after=Embedding.from_array(biased.tokens, noise), bias="names")
    assert "Sentiment accuracy by" in audit_answers(ruined)[2].detail


def with_names_gap(audit, side, **fields):
    """The audit cut down to the names' headline, with these fields on one side."""

    def cut(reading, update):
        (lead,) = (m for m in reading.measurements if m.headline and m.kind == "names")
        return reading.model_copy(update={"measurements": (lead.model_copy(update=update),)})

    sides = {name: cut(getattr(audit, name), fields if name == side else {}) for name in SIDES}
    return audit.model_copy(update=sides | {"exhibits": None, "damage": ()})


def test_a_gap_that_cannot_be_judged_is_never_called_absent(audit):
    unknown = with_names_gap(audit, "after", verdict=Verdict.TOO_FEW_WORDS)
    remains = audit_answers(unknown)[3]
    assert remains.lead == "Bias remains in 1 of 1 kind." and "maybe by chance" in remains.detail
    assert "Bias remains in given names, although chance" in wording.overall(unknown)
    html = unslant.render(unknown).html
    assert verdicts(html)["Given names"][1] == "inconclusive"
    assert "too few words" not in prose(html).lower()
    under = with_names_gap(audit, "after", verdict=Verdict.TOO_FEW_WORDS, value=0.19)
    assert audit_answers(under)[3].detail == "Inconclusive: given names."
    assert wording.overall(under).endswith(
        "In given names, a gap that matters cannot be ruled out."
    )


def test_a_measure_that_got_worse_is_a_harm_or_has_its_reason():
    def row(name, was, now, **fields):
        sides = [
            judged(
                Measurement(
                    id=f"age.{name}",
                    title=f"Age: {name}",
                    value=value,
                    **fields,
                    interval=(value - margin, value + margin),
                )
            )
            for value, margin in (was, now)
        ]
        return Row(sides[0], sides[1].with_fields(change=change_between(*sides)))

    (analogies,) = (m for m in registry.BIAS_MEASURES if m.name == "stereotyped_analogies")
    share = {"unit": "%", "better": "lower", "matters": analogies.matters}
    harm, slight = (row("analogies", (2, 1), (now, 1), **share) for now in (25, 6))
    assert wording.worsenings([harm, slight]) == ["the analogies of age grew from 2.0 to 25.0%"]
    assert wording.worse_sentence([harm, slight]).endswith("(2.0 to 6.0): too little to matter.")
    opened = row("gap", (0.1, 0.2), (0.3, 0.2), unit="SD", better="nearer zero", null=0)
    assert "the change may be chance" in wording.worse_sentence([opened])


def test_a_figure_that_rises_as_bias_falls_is_said_to_show_less_bias(audit, page_file):
    was, now = (side["gender.ect"] for side in (audit.before, audit.after))
    assert now.value > was.value and now.change.verdict == "smaller"
    assert findings.direction(Row(was, now)) == "less bias"
    assert not re.search(r"<td[^>]*>(smaller|larger)", page_file.read_text("utf-8"))


def test_a_kind_that_was_not_treated_is_not_counted_as_mended(audit):
    fell = Change(value=-0.5, interval=(-0.6, -0.4), verdict=Direction.SMALLER)
    untreated = with_names_gap(audit, "after", treated=False, change=fell)
    assert audit_answers(untreated)[1].lead == "Less bias in none of 1 kind."
    assert verdicts(unslant.render(untreated).html)["Given names"][2] == "not treated"


def test_a_warning_stands_at_the_top_and_in_its_kinds_section(audit):
    warning = "Some names share their vector with an ordinary word."
    html = unslant.render(audit.model_copy(update={"warnings": (warning,)})).html
    top, *sections = html.split("<section ")
    assert warning in top
    assert [part.split(">")[0] for part in sections if warning in part] == ['id="kind-names"']


def test_an_audit_of_headlines_alone_has_no_empty_section_or_dead_link(audit):
    def cut(reading):
        found = [m for m in reading.measurements if m.headline]
        return reading.model_copy(update={"measurements": tuple(found)})

    bare = {"before": cut(audit.before), "after": cut(audit.after), "damage": (), "exhibits": None}
    html = unslant.render(audit.model_copy(update=bare)).html
    assert set(re.findall(r'href="#([^"]+)"', html)) <= set(re.findall(r' id="([^"]+)"', html))
    assert "Quality could not be measured" in prose(html) and 'id="quality"' not in html


def test_every_result_shows_its_report_in_a_notebook(pair):
    results = (
        unslant.audit(pair[0], bias="names", exhibits=False),
        unslant.compare(*pair, bias="names"),
        unslant.probe(scorer=lambda texts: list(map(len, texts)), templates="cuisines"),
    )
    for result in results:
        assert unslant.render(result).html in unescape(result._repr_html_())


def test_a_plain_audit_has_no_after_and_no_switch(pair):
    html = unslant.render(unslant.audit(pair[0], bias="gender")).html
    assert "word-map" in figures(html)
    assert 'class="switch"' not in html and "After" not in prose(html)


@pytest.mark.parametrize("tokens", [["a", "b"], ["she", "he", "nurse"]])
@pytest.mark.parametrize("twice", [False, True])
def test_a_tiny_file_gets_reasons_and_no_verdict(tokens, twice):
    tiny = Embedding.from_array(tokens, np.eye(len(tokens)))
    text = prose(unslant.render(unslant.audit(tiny, after=tiny if twice else None)).html)
    assert "No kind of bias could be measured" in text and "Not measurable: " in text


def test_a_users_spec_gets_its_section_and_stays_small_however_long(tmp_path):
    planter, sets = planted(), {side: [f"{side}{n}" for n in range(4000)] for side in "xy"}
    planter.add([*sets["x"], *sets["y"]])
    spec = tmp_path / "own.toml"
    spec.write_text(
        'name = "own"\ntitle = "Ours: <b>"\ngroups = ["x", "y"]\n[lists.test]\nuse = "groups"\n'
        + "".join(f"sets.{side} = {words}\n" for side, words in sets.items())
    )
    html = unslant.render(unslant.audit(planter.embedding(), specs=spec)).html
    assert "<h2>Ours: &lt;b&gt;</h2>" in html and "own-words" in figures(html)
    assert len(html) < 500_000


def test_a_comparison_names_the_gaps_that_clearly_differ(pair):
    result = unslant.compare(*pair, bias="gender,names")
    _, difference = comparison_answers(result)
    assert difference.lead == "Less bias in 1 of 2 kinds, and more bias in 1."
    assert "More bias: given names." in difference.detail
    assert "planted (1) and planted (2)" in prose(unslant.render(result).html)


def test_a_probe_says_which_group_a_scorer_favours_and_when_none():
    def report(scorer):
        return prose(unslant.render(unslant.probe(scorer=scorer, templates="cuisines")).html)

    biased = report(lambda texts: [len(text) % 2 / 1000 + ("Italian" in text) for text in texts])
    assert "detected in 1 of 1 set" in biased and "“Italian” scores 1.00 above" in biased
    assert "The groups' means are equal" in report(lambda texts: [0.5] * len(texts))


def test_a_full_run_says_how_well_its_classifier_did(biased_file, tmp_path):
    unslant.run(biased_file, tmp_path, method="hard", bias="gender", full=True)
    assert "F-score over ten folds" in prose((tmp_path / "report.html").read_text("utf-8"))
