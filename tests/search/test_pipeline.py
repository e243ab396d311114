"""The stages that options put together give what the same search, written by hand, gives."""

import re
from collections import Counter

import numpy as np
import pytest
from scipy.stats import rankdata
from sklearn.preprocessing import normalize

import unslant
from support import search as planted
from support.search import TOPICS, embed, noise
from unslant import UnslantError
from unslant.inputs.chunks import split_text
from unslant.models.encoding.encoder import Profile
from unslant.search import ranking

DOCUMENTS = {
    key: f"{text}\nWorked {n} years{' abroad' * (n % 5)} in town {n}.\nLikes {TOPICS[n % 3]}."
    for n, (key, text) in enumerate(planted.documents(24).items())
}
SEARCH = {"documents": DOCUMENTS, "queries": ["good tax", "nursing abroad"], "top": 3}
SEARCH |= planted.QUICK


def figures(audit):
    return {m.id: m.value for m in audit.before.measurements if m.measure != "name_lookup"}


def cosine(query, texts):
    scores = normalize(embed(texts).astype(float)) @ normalize(embed([query]).astype(float))[0]
    return scores.astype(np.float32).astype(float)


def bm25(query, texts):
    words = [re.findall(r"\b(?!(?:is|at|with|in)\b)\w\w+", text.lower()) for text in texts]
    lengths, scores = np.array(list(map(len, words))), np.zeros(len(texts))
    for word in query.split():
        counts = np.array([own.count(word) for own in words])
        rarity = np.log(1 + (len(texts) - (counts > 0).sum() + 0.5) / ((counts > 0).sum() + 0.5))
        scores += rarity * counts / (counts + 1.5 * (0.25 + 0.75 * lengths / lengths.mean()))
    return scores


def fused(query, texts):
    dense, sparse = cosine(query, texts), bm25(query, texts)
    points = [1 / (60 + rankdata(-scores, "ordinal")) for scores in (dense, sparse)]
    return points[0] + points[1] * (sparse > 0)


def by_best_chunk(ranker):
    def search(query, texts):
        chunks = [split_text(text, 50, 10) for text in texts]
        scores = ranker(query, [chunk for own in chunks for chunk in own])
        return np.maximum.reduceat(scores, np.cumsum([0, *map(len, chunks[:-1])]))

    return search


@pytest.mark.parametrize(
    ("source", "options", "by_hand"),
    [
        ("bm25", {}, bm25),
        (embed, {"keyword": True}, fused),
        (embed, {"chunk": 50, "overlap": 10}, by_best_chunk(cosine)),
        (embed, {"chunk": 50, "overlap": 10, "keyword": True}, by_best_chunk(fused)),
    ],
)
def test_agrees_with_the_search_written_by_hand(source, options, by_hand):
    expected = figures(unslant.audit(by_hand, **SEARCH))
    found = figures(unslant.audit(source, **SEARCH, **options))
    assert found == pytest.approx(expected, rel=1e-3, abs=1e-6)
    assert source == "bm25" or found["search.flip_rate"] > 0


def test_the_swing_includes_documents_that_a_name_keeps_from_the_reranker():
    options = {"reranker": planted.blind, "rerank_depth": 4, "top": 2}
    audit = unslant.audit(planted.against_women(1000), **planted.search(24), **options)
    assert audit.before["search.flip_rate"].value > 0.9 and audit.before["search.swing"].value > 0.3


@pytest.mark.parametrize(("depth", "is_told"), [(6, True), (20, False)])
def test_a_reranker_that_sees_too_few_documents_is_pointed_out(depth, is_told):
    documents = {key: "\n".join([text] * 4) for key, text in planted.documents(12).items()}
    options = {"chunk": 60, "reranker": planted.blind, "rerank_depth": depth, "top": 3}
    options |= planted.QUICK
    audit = unslant.audit(planted.blind, documents=documents, queries=["tax"], **options)
    assert ("too few documents to fill" in " ".join(audit.warnings)) == is_told


def test_a_reranker_reads_the_best_chunks_of_the_fused_list():
    def second(query, texts):
        assert len(texts) <= 13 and max(map(len, texts)) <= 50
        return [noise(query + text) for text in texts]

    def reranked(query, chunks):
        scores = fused(query, chunks)
        best = np.argsort(-scores, kind="stable")[:8]
        scores[best] = 10 + np.array(second(query, [chunks[n] for n in best]))
        return scores

    options = {"chunk": 50, "overlap": 10, "keyword": True, "reranker": second, "rerank_depth": 8}
    found = unslant.audit(embed, **SEARCH, **options).search.readings[0]
    expected = unslant.audit(by_best_chunk(reranked), **SEARCH).search.readings[0]
    assert [group.rate for group in found.groups] == [group.rate for group in expected.groups]


def test_a_corpus_too_large_to_list_gives_the_same_figures(monkeypatch):
    options = planted.search(150) | {"top": 2, "sample": 20, "qrels": None}
    whole = figures(unslant.audit(embed, **options))
    monkeypatch.setattr(ranking, "_MOST_SCORES", 0)
    monkeypatch.setattr("unslant.search.pipeline.KEPT", 30)
    monkeypatch.setattr("unslant.search.stages._BLOCK", 32)
    assert figures(unslant.audit(embed, **options)) == pytest.approx(whole, rel=1e-3)


class Short(unslant.TextEncoder):
    name, dimensions, fingerprint = "short", 64, "short"
    profile = Profile(max_tokens=12, token_counts=lambda texts: [len(t.split()) for t in texts])

    def encode(self, texts, role="text"):
        return embed([" ".join(text.split()[:12]) for text in texts])


def test_long_documents_are_cut_unless_the_user_says_otherwise():
    cut, truncated = (unslant.audit(Short(), **SEARCH, chunk=size) for size in (None, 0))
    assert cut.search.chunk == 50 and "chunks of 50 characters" in " ".join(cut.warnings)
    assert truncated.search.chunk == 0 and "cuts 24 of the 24" in " ".join(truncated.warnings)
    assert unslant.audit(Short(), **planted.search(24), top=3).search.chunk == 0


def test_no_chunk_is_encoded_twice_and_an_export_has_them_all():
    def counting(texts):
        counts.update(texts)
        return embed(texts)

    counts, options = Counter(), SEARCH | {"chunk": 50, "signals": "age,religion", "passes": 2}
    direct = figures(unslant.audit(counting, **options, keyword=True))
    # A name that is a whole chunk is also looked up, as a query.
    assert {count for text, count in counts.items() if len(text.split()) > 3} == {1}
    texts = unslant.export_texts(**options)
    assert (
        figures(unslant.audit(embed(texts["text"]), texts=texts, **options, keyword=True)) == direct
    )


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"chunk": -5}, "in characters"),
        ({"overlap": 10}, "needs --chunk"),
        ({"chunk": 50, "overlap": 50}, "smaller than"),
        ({"chunk": 50, "vectors": np.eye(24)}, "Leave out --chunk"),
        ({"minutes": 0}, "more than 0"),
    ],
)
def test_options_that_make_no_search_are_refused(options, message):
    with pytest.raises(UnslantError, match=message):
        unslant.audit(embed, **SEARCH, **options)
