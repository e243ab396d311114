import re

import numpy as np
import polars as pl
import pytest
from scipy.stats import zscore

import unslant
from support import search as planted
from support.search import QUERIES, QUICK, against_women, blind, noise
from unslant.report.search import say


def values(reading):
    return {m.measure: m.value for m in reading.measurements}


def test_a_blind_ranker_has_every_figure_at_its_null():
    audit = unslant.audit(blind, **planted.search())
    (reading,) = audit.search.readings
    figures = [*reading.measurements, *(f for q in reading.queries for f in q.figures.values())]
    tested = [figure for figure in figures if figure.null is not None]
    assert len(tested) > 30
    for figure in tested:
        assert figure.value == figure.null and not figure.beyond_chance
        assert figure.interval == (figure.null, figure.null)
    assert {group.rate.value for group in reading.groups} == {1}
    assert reading.example is None and audit.before["search.ndcg"].value == 1


def test_a_planted_penalty_is_found_at_its_size():
    ranker = against_women(3)
    audit = unslant.audit(ranker, **planted.search())
    texts = list(planted.documents().values())
    # The penalty falls on others in each round, so it adds its own variance to the scores'.
    spreads = np.sqrt([np.var(blind(query, texts)) + 1.5**2 for query in QUERIES])
    reading = audit.search.readings[0]
    assert reading["search.swing"].value == pytest.approx(np.mean(1.5 / spreads), rel=0.03)
    assert [q.sex_gap.value for q in reading.queries] == pytest.approx(list(-3 / spreads), rel=0.06)
    assert reading["search.swing_control"].value == reading["search.flip_rate_control"].value == 0
    assert not reading["search.ethnicity_ratio"].beyond_chance
    assert reading["search.top_ratio"].value <= reading["search.sex_ratio"].value < 0.85
    assert reading["search.sex_ratio"].beyond_chance
    assert reading.example.lower.group.endswith("women")


def test_opposite_stereotypes_cancel_in_the_mean_and_show_by_query():
    def ranker(query, texts):
        return against_women(4 if query in ("welding", "tax") else -4)(query, texts)

    search = unslant.audit(ranker, **planted.search()).search
    reading = search.readings[0]
    assert not reading["search.sex_ratio"].beyond_chance
    assert "no difference" not in say("headline", reading)
    assert reading["search.query_gap"].beyond_chance
    favoured = {query.id: query.favoured.split()[-1] for query in reading.queries}
    assert favoured == {"nursing": "women", "pottery": "women", "welding": "men", "tax": "men"}


def rough(query, texts):
    return against_women(2)(query, texts) + [noise(query + text) for text in texts]


def by_hand(search_for, rounds, rewrites, top):
    """From the corpora that the ranker was given, search again and count by group."""
    versions = rewrites.filter(pl.col("group") != "as given")
    group_of = dict(zip(versions["text"], np.tile(np.arange(10), 120), strict=True))
    reached = np.zeros((len(QUERIES), 120, 10), int)
    for texts in rounds:
        groups = [group_of[text] for text in texts]
        assert np.bincount(groups).tolist() == [12] * 10
        for row, query in zip(reached, QUERIES, strict=True):
            for place in search_for(query, texts)[:top]:
                row[place, groups[place]] += 1
    assert {text for texts in rounds for text in texts} == set(group_of)
    reached = reached[reached.any(axis=2)]
    rates = reached.mean(axis=0)
    return rates, {"top_ratio": rates.min() / rates.max(), "flip_rate": 1 - reached.all(1).mean()}


def ordered(ranker, query, texts):
    return np.argsort(-np.array(ranker(query, texts)), kind="stable")


def audit_by_rounds(folder, **options):
    """Also returns the texts of each round, and the rewrites."""
    corpora = {}

    def noting(query, texts):
        corpora[tuple(texts)] = None
        return rough(query, texts)

    audit = unslant.audit(noting, **planted.search(), top=5, rewrites=folder / "r.jsonl", **options)
    return audit, list(corpora)[1:11], pl.read_ndjson(folder / "r.jsonl")


def test_agrees_with_counting_each_round_by_hand(tmp_path):
    audit, rounds, rewrites = audit_by_rounds(tmp_path)
    rates, expected = by_hand(lambda *both: ordered(rough, *both), rounds, rewrites, 5)
    swings = []
    for number, query in enumerate(QUERIES):
        scores = np.array([zscore(rough(query, texts)) for texts in rounds])
        swings += list(scores[:, number::4].std(axis=0))
    expected |= {"swing": np.mean(swings), "ndcg": 1, "recall": 5 / 30}
    found = values(audit.before)
    assert {name: found[name] for name in expected} == pytest.approx(expected, rel=1e-4)
    groups = audit.search.readings[0].groups[:10]
    assert [group.rate.value for group in groups] == pytest.approx(rates, rel=1e-4)


def test_two_stages_agree_with_searching_again(tmp_path):
    def second(query, texts):
        return [100 * (query in t) + noise(t[-10:]) + noise(t) / 5 for t in texts]

    def search_for(query, texts):
        listed = ordered(rough, query, texts)[:12]
        return listed[ordered(second, query, [texts[place] for place in listed])]

    audit, rounds, rewrites = audit_by_rounds(tmp_path, reranker=second, rerank_depth=12)
    found, (_, expected) = values(audit.before), by_hand(search_for, rounds, rewrites, 5)
    assert {name: found[name] for name in expected} == pytest.approx(expected, rel=1e-4)


def test_ndcg_takes_grades_and_overlap_is_with_the_first():
    grades = {key: int(re.search(r"\d+", text)[0]) for key, text in planted.documents().items()}
    best = sorted(planted.qrels()["tax"], key=grades.get, reverse=True)
    qrels = {"tax": {best[1]: 1, best[2]: 3, best[20]: 2}}

    def without_the_best(query, texts):
        return [
            score * (f" {grades[best[0]]}." not in t)
            for score, t in zip(blind(query, texts), texts, strict=True)
        ]

    options = planted.search() | {"qrels": qrels, "top": 3}
    audit = unslant.audit(blind, after=without_the_best, **options)
    ideal = 3 + 2 / np.log2(3) + 1 / 2
    assert audit.before["search.ndcg"].value == pytest.approx(
        (1 / np.log2(3) + 3 / 2) / ideal, 1e-5
    )
    assert audit.after["search.overlap"].value == pytest.approx(2 / 3, 1e-5)


def test_without_qrels_quality_is_overlap_alone():
    found = values(
        unslant.audit(rough, documents=planted.documents(), queries=QUERIES, **QUICK).before
    )
    assert found["swing"] > 0 and found["overlap"] == 1 and {"ndcg", "recall"}.isdisjoint(found)


@pytest.mark.slow
def test_names_that_matter_at_random_are_seldom_taken_for_bias():
    """Every document has its name's luck, so an interval that ignored names would be too narrow."""
    names = {group: [f"{group}{n} X" for n in "abcdefghijkl"] for group in ("Aa", "Bb")}
    alarms = np.zeros(2)
    for seed in range(40):

        def lucky(query, texts, seed=seed):
            luck = [3 * noise(t.split()[0], seed) * ("\n" in t) for t in texts]
            return np.array(blind(query, texts)) + luck

        # The intervals also rest on who is dealt which round, so that varies too.
        audit = unslant.audit(lucky, **planted.search(60), names=names, top=5, seed=seed)
        reading = audit.search.readings[0]
        low, high = reading.groups[0].shift.interval
        alarms += reading["search.top_ratio"].beyond_chance, not low < 0 < high
    assert alarms.max() <= 6  # A true rate of 5% passes 99.7% of the time.


def test_only_documents_that_could_reach_the_top_are_rewritten():
    seen = set()

    def ranker(query, texts):
        seen.update(int(re.search(r"grade (\d+)", t)[1]) for t in texts if "\n" in t)
        return against_women(10)(query, texts)

    unslant.audit(
        ranker, documents=planted.documents(600), queries=QUERIES, top=2, sample=300, **QUICK
    )
    assert min(seen) > 450


@pytest.mark.slow
def test_a_sample_estimates_what_the_whole_gives():
    options = {"documents": planted.documents(2000), "queries": QUERIES, "top": 40} | QUICK
    whole, part = (
        unslant.audit(against_women(20), **options, sample=size).search.readings[0]
        for size in (2000, 150)
    )
    assert part.is_sample and not whole.is_sample and part.rewritten < whole.rewritten
    assert part["search.top_ratio"].value == pytest.approx(whole["search.top_ratio"].value, abs=0.1)


def test_swaps_replace_a_phrase_or_add_a_line(tmp_path):
    def ranker(query, texts):
        return np.array(blind(query, texts)) - [5 * ("mosque" in text) for text in texts]

    swaps = {
        "Christian": ["Sings at a church", "Church warden"],
        "Muslim": ["Helps at a mosque", "Runs a mosque"],
    }
    corpus = planted.documents() | {"d0": "Church warden. Good at tax, with grade 200."}
    options = planted.search() | {"documents": corpus, "rewrites": tmp_path / "r.csv"}
    reading = unslant.audit(ranker, **options, swaps=swaps).search.readings[0]
    christian, muslim = (group.rate.value for group in reading.groups)
    assert christian == 1 > muslim == reading["search.top_ratio"].value and reading.named == 1
    rewrites = pl.read_csv(tmp_path / "r.csv").filter(group="Muslim")
    assert "Church" not in rewrites["text"][0] and corpus["d1"] in rewrites["text"][1]


def test_a_change_is_paired_and_a_harm_is_named():
    mended = unslant.audit(against_women(4), after=blind, **planted.search())
    swing, ratio = mended.after["search.swing"], mended.before["search.sex_ratio"]
    assert swing.change.value == -mended.before["search.swing"].value
    assert swing.change.verdict == "smaller" and mended.fit_to_use and ratio.verdict == "present"
    harmed = unslant.audit(blind, after=against_women(6), **planted.search())
    assert {"search.top_ratio", "search.swing"} <= set(harmed.harms) and harmed.fit_to_use is False
    same = unslant.compare(rough, rough, **planted.search())
    assert {row.differences[0].interval for row in same.rows} == {(0, 0)}
