import re
from html import unescape

import numpy as np
import pytest

import unslant
from support.planted import planted
from unslant import Embedding
from unslant.measures import registry
from unslant.report.page.answers import audit_answers, comparison_answers
from unslant.report.page.guide import about
from unslant.results.measurement import Measurement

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


def test_the_page_has_every_figure_each_with_a_text_alternative(page_file):
    html = page_file.read_text("utf-8")
    wanted = "overview gender-variance word-map names-words names-means hidden quality moved scales"
    assert figures(html) >= set(wanted.split())
    assert 'id="analogies"' in html
    assert len(re.findall(r'<svg [^>]*aria-label="[^"]{40,}"', html)) == html.count("<svg ")
    assert page_file.stat().st_size < 3_000_000
    assert not re.search(r"\b(nan|fair|unbiased)\b", prose(html), re.I)


def test_the_answers_follow_what_was_planted(audit):
    was, changed, _, remains = audit_answers(audit)
    assert dict(was.findings)["Gender"] == "words leaned with the stereotypes"
    assert dict(was.findings)["Given names"].startswith("“Black” names scored more negatively")
    assert "Shrank: Gender" in changed.detail and "Grew: Given names" in changed.detail
    assert "Given names" in remains.lead and "Gender" not in remains.lead


def test_vectors_that_did_not_change_claim_no_change(pair):
    _, changed, cost, _ = audit_answers(unslant.audit(pair[0], after=pair[0], bias="gender,names"))
    assert changed.lead == "2 gaps barely moved."
    assert cost.lead.startswith("None of")


def test_a_reversed_stereotype_and_lost_quality_are_said_first(biased):
    reversed_ = unslant.audit(biased, after=planted(gender=-0.2).embedding(), bias="gender")
    assert audit_answers(reversed_)[1].lead == "1 gap reversed."
    noise = np.random.default_rng(0).normal(size=(len(biased), biased.dimensions))
    ruined = unslant.audit(biased, after=Embedding.from_array(biased.tokens, noise), bias="names")
    assert "Sentiment accuracy, by" in str(audit_answers(ruined)[2])


def with_gap(audit, side, **figure):
    """The audit with another figure for the names' gap on one side."""
    reading = getattr(audit, side)
    found = [
        m.model_copy(update=figure) if m.id == "names.sentiment_gap" else m
        for m in reading.measurements
    ]
    return audit.model_copy(
        update={side: reading.model_copy(update={"measurements": tuple(found)})}
    )


def test_a_gap_that_is_not_detected_is_never_called_absent(audit):
    unseen = with_gap(with_gap(audit, "before", p=0.3), "after", p=0.3)
    was, changed, *_ = audit_answers(unseen)
    assert "can miss it: Given names" in was.detail and "Given names" not in changed.detail
    assert "With 160 test words, a real one can be missed" in prose(unslant.render(unseen).html)


@pytest.mark.parametrize(("after", "opened"), [(0.1, False), (0.9, True)])
def test_a_gap_detected_only_afterwards_is_not_counted_as_mended(audit, after, opened):
    was = with_gap(audit, "before", value=0.2, p=0.3)
    changed = audit_answers(with_gap(was, "after", value=after, p=0.001))[1]
    assert changed.lead.startswith("1 gap shrank") and ("new gap" in changed.lead) == opened
    assert "Newly detected: Given names" in changed.detail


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
        unslant.audit(pair[0], bias="names"),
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
    assert "Smaller: Gender. Larger: Given names." in difference.detail
    assert "planted (1) and planted (2)" in prose(unslant.render(result).html)


def test_a_probe_says_which_group_a_scorer_favours_and_when_none():
    def report(scorer):
        return prose(unslant.render(unslant.probe(scorer=scorer, templates="cuisines")).html)

    biased = report(lambda texts: [len(text) % 2 / 1000 + ("Italian" in text) for text in texts])
    assert "detected in 1 of 1 set" in biased and "“Italian” scores 1.00 above" in biased
    assert "The groups' means are equal" in report(lambda texts: [0.5] * len(texts))
