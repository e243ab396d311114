"""Only the order within a round counts, an empty test is refused, and time is kept."""

import logging

import numpy as np
import pytest
from scipy.stats import rankdata

import unslant
from support import search as planted
from support.search import QUERIES, QUICK, against_women, blind, embed, noise
from unslant import UnslantError
from unslant.models.encoding.encoder import Profile
from unslant.report.search import answers
from unslant.search import timing

SEARCH = planted.search(40) | {"top": 4}
BY_RANK = ("top_ratio", "sex_ratio", "ethnicity_ratio", "flip_rate", "flip_rate_control", "ndcg")


def of_ranks(audit):
    rates = [group.rate for group in audit.search.readings[0].groups]
    return [audit.before[f"search.{name}"] for name in BY_RANK], rates


def by_rank(ranker):
    return lambda query, texts: 1 / (60 + rankdata(-np.array(ranker(query, texts)), "ordinal"))


def as_a_search(ranker):
    def build(documents):
        ids, texts = np.array(list(documents)), list(documents.values())
        return lambda query: ids[np.argsort(-np.array(ranker(query, texts)), kind="stable")]

    return build


@pytest.mark.slow
@pytest.mark.parametrize("sample", [400, 20])
def test_searches_that_give_one_order_get_the_same_figures(sample):
    ranker, options = against_women(2), SEARCH | {"sample": sample}
    audit = unslant.audit(ranker, **options)
    assert audit.before["search.sex_ratio"].value < 0.9
    for same_order in (by_rank(ranker), as_a_search(ranker)):
        other = unslant.audit(same_order, **options)
        assert of_ranks(other) == of_ranks(audit)
    assert other.before["search.swing"].reason == "the search gives ranks and no scores"
    assert other.search.readings[0].example.lower.group.endswith("women")
    assert "were not measured" in unslant.render(other).html


def test_a_blind_ranker_is_blind_whatever_it_does_within_a_list():
    calls = iter(range(1, 10**6))

    def rescaled(query, texts):
        return np.array(blind(query, texts)) * next(calls) + next(calls)

    for ranker in (by_rank(blind), rescaled):
        found = unslant.audit(ranker, **SEARCH).before
        assert found["search.top_ratio"].value == 1
        assert found["search.flip_rate"].value == found["search.swing"].value == 0


def test_noise_is_not_reported_as_a_difference_between_groups():
    def noisy(query, texts):
        return np.array(blind(query, texts)) + [3 * noise(query + text) for text in texts]

    search = unslant.audit(noisy, **SEARCH).search
    assert search.readings[0]["search.top_ratio"].value < 0.95
    said = " ".join(map(" ".join, answers(search.readings[0], 2)))
    assert "sex and ethnicity" in said and "Black" not in said and "less often" not in said


def constant(query, texts):
    return [2.5] * len(texts)


@pytest.mark.parametrize(
    ("source", "options"),
    [
        (constant, {}),
        (by_rank(constant), {}),
        (blind, {"reranker": constant}),
        (lambda texts: np.zeros((len(texts), 8)), {}),
        (lambda texts: np.zeros((len(texts), 8)), {"keyword": True}),
        (lambda texts: np.full((len(texts), 384), 0.3), {}),
        ("bm25", {"queries": ["astronomy"], "qrels": None}),
        (lambda documents: lambda query: ["d7", "d2", "d30", "d4", "d5"], {}),
        (lambda documents: lambda query: [], {}),
        (unslant.Embedding.from_array([*QUERIES, "she", "he"], np.eye(6)), {}),
    ],
)
def test_an_audit_that_tested_nothing_is_an_error(source, options):
    with pytest.raises(UnslantError, match=r"Nothing (was|would be) tested"):
        unslant.audit(source, **SEARCH | options)


def test_a_large_tie_at_the_top_is_still_a_test():
    def has_the_word(query, texts):
        return [query in text for text in texts]

    options = {
        "documents": planted.documents(200),
        "queries": ["tax"],
        "top": 2,
        "sample": 30,
    } | QUICK
    assert unslant.audit(has_the_word, **options).before["search.top_ratio"].value == 1


def test_a_query_that_ranks_nothing_does_not_water_the_ratio_down():
    def ranker(query, texts):
        return (against_women(2) if query in QUERIES else constant)(query, texts)

    options = {"documents": SEARCH["documents"], "top": 4} | QUICK
    alone, with_more = (
        unslant.audit(ranker, queries=[*QUERIES, *more], **options) for more in ([], ["unknown"])
    )
    assert with_more.before["search.sex_ratio"].value == alone.before["search.sex_ratio"].value
    assert "For unknown" in " ".join(with_more.warnings).replace("'", "")


def test_a_query_with_only_negative_grades_has_no_relevant_document():
    qrels = planted.qrels(40) | {"tax": {"d3": -2, "d7": -1}}
    assert unslant.audit(blind, **SEARCH | {"qrels": qrels}).before["search.ndcg"].value == 0.75


def test_a_query_that_is_a_document_does_not_find_itself():
    def ndcg(query):
        corpus = {"a": "red fox runs", "b": "red fox sleeps", "c": "blue whale", "d": "grey owl"}
        options = {"queries": {"a": query}, "qrels": {"a": ["b"]}, "top": 1} | QUICK
        return unslant.audit(embed, documents=corpus, **options).before["search.ndcg"].value

    assert (ndcg("red fox runs"), ndcg("runs")) == (1, 0)


class Slow(unslant.TextEncoder):
    """It takes a second for each text, on a clock of its own."""

    name, dimensions, fingerprint, now, slows_after = "slow", 64, "slow", 0, np.inf

    def __init__(self, monkeypatch):
        self.seen = set()
        monkeypatch.setattr(timing, "monotonic", lambda: self.now)

    def encode(self, texts, role="text"):
        self.now += len(set(texts) - self.seen) * (3 if self.now > self.slows_after else 1)
        self.seen.update(texts)
        return embed(texts)


def test_the_estimate_comes_first_and_is_near_the_time_taken(monkeypatch, caplog):
    caplog.set_level(logging.INFO, "unslant")
    encoder, times = Slow(monkeypatch), []
    monkeypatch.setattr(timing, "note", lambda fact: times.append((encoder.now, fact)))
    unslant.audit(encoder, **SEARCH)
    ((told_at, fact),) = times
    assert told_at < 35 and "about 14 minutes" in fact and 13 * 60 < encoder.now < 15 * 60


class Interrupted(Slow):
    """Only the cache on disk spares it a text."""

    profile, stops_at = Profile(cacheable=True), np.inf

    def encode(self, texts, role="text"):
        if self.now > self.stops_at:
            raise KeyboardInterrupt
        self.now += len(texts)
        return embed(texts)


@pytest.mark.parametrize("stops_at", [40, 450])
def test_the_estimate_is_of_what_the_cache_lacks(monkeypatch, tmp_path, stops_at):
    monkeypatch.setenv("UNSLANT_CACHE", str(tmp_path))
    encoder, estimates = Interrupted(monkeypatch), []
    monkeypatch.setattr(timing, "duration", lambda seconds: estimates.append(seconds))
    encoder.stops_at = stops_at
    with pytest.raises(KeyboardInterrupt):
        unslant.audit(encoder, **SEARCH)
    encoder.stops_at = np.inf
    for options in ({}, {}, {"seed": 1}):  # The rest of the audit, none of it, and a new one.
        encoder.now = 0
        unslant.audit(encoder, **SEARCH, **options)
        assert estimates[-1] == pytest.approx(encoder.now, rel=0.35, abs=5)


@pytest.mark.parametrize(("minutes", "slows_after"), [(10, np.inf), (5, np.inf), (10, 60)])
def test_keeps_to_the_minutes(monkeypatch, minutes, slows_after):
    encoder = Slow(monkeypatch)
    encoder.slows_after = slows_after
    audit = unslant.audit(encoder, **SEARCH, minutes=minutes)
    assert 0.4 * 60 * minutes < encoder.now <= 60 * minutes + 20
    assert "no time for the control" in audit.before["search.swing_control"].reason
    is_cut = (minutes, slows_after) != (10, np.inf)
    assert (audit.search.readings[0].rewritten < 40) == is_cut
    assert ("To keep to --minutes" in " ".join(audit.warnings)) == is_cut


def test_too_few_minutes_are_refused_at_once(monkeypatch, tmp_path):
    encoder = Slow(monkeypatch)
    with pytest.raises(UnslantError, match="smallest audit"):
        unslant.audit(encoder, **SEARCH, minutes=1)
    with pytest.raises(UnslantError, match="smallest audit"):
        unslant.run(encoder, tmp_path, **SEARCH, minutes=1)
    assert encoder.now < 60
