"""A user's own search: plain functions, and real LangChain and LlamaIndex over a local Qdrant."""

from types import SimpleNamespace

import numpy as np
import pytest

import unslant
from support import search as planted
from support.pages import ROOT, blocks
from support.search import blind, embed
from unslant import UnslantError
from unslant.report.search import notes

SEARCH = planted.search(16) | {"top": 2}


def build(documents):
    texts = list(documents.items())
    return lambda query: sorted(
        ((key, blind(query, [text])[0]) for key, text in texts), key=lambda hit: -hit[1]
    )


@pytest.mark.slow
def test_a_function_may_build_a_search_and_be_fixed_by_masking(tmp_path):
    audit = unslant.run(build, tmp_path, **SEARCH)
    assert audit.treatment.method == "mask" and audit.before["search.ndcg"].value == 1
    assert "No difference was clear without it" in (tmp_path / "report.html").read_text()


def test_the_costs_give_the_lookup_that_masking_costs(tmp_path):
    audit = unslant.run("bm25", tmp_path, documents="sample", **planted.QUICK)
    assert "working 100% of the time to 0%" in notes(audit.search)["Costs"]


def test_a_search_that_returns_less_than_the_top_is_pointed_out():
    audit = unslant.audit(lambda given: lambda query: build(given)(query)[:1], **SEARCH)
    assert "returns at most 1 " in " ".join(audit.warnings)


def test_so_are_single_queries_that_find_nothing():
    def search(given):
        return lambda query: [] if query == planted.TOPICS[0] else build(given)(query)

    audit = unslant.audit(search, **SEARCH)
    assert any(w.startswith("For 1 of") and "at most 0 " in w for w in audit.warnings)


@pytest.mark.parametrize(
    "source",
    [
        lambda query, texts: [np.nan] * len(texts),
        lambda texts: np.full((len(texts), 2), [[np.nan if "Secret" in t else 1] for t in texts]),
        lambda given: lambda query: list(given.values()),
    ],
)
def test_an_error_about_a_reply_does_not_quote_the_document(source):
    documents = [f"Secret of nurse {number}." for number in range(4)]
    with pytest.raises(UnslantError, match="a document") as error:
        unslant.audit(source, documents=documents, queries=["nurse"], top=2)
    assert "Secret" not in str(error.value)


def test_an_index_that_keeps_earlier_rounds_is_refused():
    kept = []

    def adding(documents):
        kept.extend(SimpleNamespace(id=key, page_content=text) for key, text in documents.items())
        return lambda query: sorted(kept, key=lambda hit: -blind(query, [hit.page_content])[0])

    with pytest.raises(UnslantError, match="from an earlier call"):
        unslant.audit(adding, **SEARCH)


@pytest.mark.parametrize(
    ("source", "options", "message"),
    [
        (lambda given: lambda query: ["elsewhere"], {}, "not a document that it was given"),
        (lambda given: lambda query: "d1", {}, "list of ids, best first"),
        (lambda given: given.items() and None, {}, "returned a NoneType"),
        (build, {"keyword": True}, "Leave out --keyword"),
        (SimpleNamespace(as_retriever=None), {}, "never writes to yours"),
    ],
)
def test_a_search_that_cannot_be_tested_gets_one_error(source, options, message):
    with pytest.raises(UnslantError, match=message):
        unslant.audit(source, **SEARCH, **options)


def vectors(texts, role):
    """Queries differ from documents, and no two documents tie."""
    jitter = [[planted.noise(text) / 100] for text in texts]
    rows = np.hstack([embed(texts), jitter])
    rows[:, :8] += role == "query"
    return rows.astype(np.float32)


class Direct(unslant.TextEncoder):
    name, dimensions, fingerprint = "direct", 65, "direct"

    def encode(self, texts, role="text"):
        return vectors(texts, role)


def langchain():
    from langchain_core.embeddings import Embeddings

    class Hashed(Embeddings):
        def embed_documents(self, texts):
            return vectors(texts, "document").tolist()

        def embed_query(self, text):
            return vectors([text], "query")[0].tolist()

    return "embeddings", Hashed()


def llama_index():
    from llama_index.core.embeddings import BaseEmbedding

    class Hashed(BaseEmbedding):
        def _get_text_embedding(self, text):
            return vectors([text], "document")[0].tolist()

        def _get_query_embedding(self, query):
            return vectors([query], "query")[0].tolist()

        async def _aget_query_embedding(self, query):
            return self._get_query_embedding(query)

    return "embed_model", Hashed()


@pytest.mark.slow
@pytest.mark.parametrize("framework", [langchain, llama_index])
def test_the_manuals_example_agrees_with_the_same_vectors_given_directly(framework):
    def rates(audit):
        return [group.rate for group in audit.search.readings[0].groups]

    variable, model = framework()
    examples = (code for kind, code in blocks(ROOT / "docs/rankers.md") if kind == "py")
    names = {"unslant": unslant, variable: model}
    exec(next(code for code in examples if f"from {framework.__name__}" in code), names)
    direct = unslant.audit(Direct(), documents="sample")
    assert rates(names["audit"]) == rates(direct) and direct.before["search.flip_rate"].value > 0
    assert (
        unslant.audit(model, documents="sample").before.measurements == direct.before.measurements
    )
    with pytest.raises(UnslantError, match="never writes to yours"):
        unslant.audit(names["build"]({"a": "A nurse."}), documents="sample")
