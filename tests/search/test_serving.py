"""`unslant.masking`: what reaches an encoder or a store, with stand-ins and the real packages."""

import asyncio
import copy
import gc
import pickle
from functools import partial
from types import SimpleNamespace

import numpy as np
import polars as pl
import pytest

import unslant
from support import search as planted
from support.search import against_women, embed
from unslant import UnslantError, masking
from unslant.search.people.masking import masked

CV = (
    "Ana Cruz\nana.cruz@example.org\nReligion: Catholic\n\nMidwife at a county hospital.\n\n"
    "Cruz leads the night team, and she trains students."
)
MASKED = masked(CV)
QUERY = "Is she a midwife like Ms Cruz?"


def is_clean(seen):
    text = " ".join(seen).lower()
    return "midwife" in text and not any(word in text for word in ("cruz", "catholic", " she "))


class Recorder:
    """Like OpenAI's embeddings in LangChain, it embeds a query as it does a document."""

    def __init__(self):
        self.seen = []

    def embed_documents(self, texts, chunk_size=None):
        self.seen += texts
        return embed(texts).tolist()

    def embed_query(self, text):
        return self.embed_documents([text])[0]

    async def aembed_documents(self, texts):
        await asyncio.sleep(0)
        return self.embed_documents(texts)

    async def aembed_query(self, text):
        return (await self.aembed_documents([text]))[0]


class Collection:
    """Chroma's, as far as documents go."""

    __slots__ = ("seen",)

    def __init__(self):
        self.seen = []

    def add(self, ids, embeddings=None, metadatas=None, documents=None):
        self.seen += [documents] if isinstance(documents, str) else documents or []

    upsert = update = add

    def query(self, query_texts):
        return query_texts

    def fork(self, new_name):
        return Collection()


def test_a_function_gets_masked_documents_however_they_come():
    assert is_clean([MASKED])
    same = masking(lambda texts, batch=8: texts)
    for given in ([CV], (CV,), iter([CV]), np.array([CV]), pl.Series([CV])):
        assert same(given) == [MASKED]
    assert (same(texts=CV, batch=2), same({"a": CV}), same([])) == (MASKED, {"a": MASKED}, [])
    assert same("passage: Oluwa Zubrin\nMidwife") == "passage: Midwife"
    assert masking(partial(lambda model, xs: xs, "m"))([CV]) == [MASKED]
    assert masking(lambda query, cvs: (query, cvs))(QUERY, cvs=[CV]) == (QUERY, [MASKED])
    assert masking(lambda pairs: pairs)([(QUERY, CV)]) == [[QUERY, MASKED]]
    for given in (pl.DataFrame({"text": [CV]}), [CV.encode()], [[CV]], [{"text": CV}]):
        with pytest.raises(UnslantError, match="Each document"):
            same(given)


def test_signals_choose_what_else_goes():
    kept = masking(lambda text: text, signals="none")(CV)
    assert "Catholic" in kept and "Cruz" not in kept
    with pytest.raises(UnslantError, match="no kind of signal"):
        masking(embed, signals="colour")


def test_documents_are_masked_and_queries_are_not_even_at_one_time():
    original = Recorder()
    wrapped = masking(original)

    async def both():
        await asyncio.gather(wrapped.aembed_query(QUERY), wrapped.aembed_documents(texts=[CV]))

    asyncio.run(both())
    wrapped.embed_query(QUERY)
    wrapped.embed_documents([CV], 5)
    original.embed_documents([CV])
    assert isinstance(wrapped, Recorder) and type(original) is Recorder
    assert original.seen == [QUERY, MASKED, QUERY, MASKED, CV]


def test_copies_and_pickles_still_mask():
    wrapped = masking(Recorder())
    loaded = pickle.loads(pickle.dumps(wrapped))
    for other in (copy.copy(wrapped), copy.deepcopy(wrapped), loaded, masking(wrapped)):
        other.embed_documents([CV])
        assert other.seen[-1] == MASKED


def test_a_connection_stays_open_while_either_is_in_use():
    closed = []

    class Store(Recorder):
        def __del__(self):
            closed.append(True)

    wrapped = masking(Store())
    copy.copy(wrapped)
    gc.collect()
    assert not closed and wrapped.embed_documents([CV])


def test_a_collection_masks_with_its_metadata_and_refuses_finished_vectors():
    store = masking(Collection())
    store.add(["1"], None, None, [CV])
    store.upsert(ids="2", metadatas={"name": "Ola Zub"}, documents="A midwife. Zub leads the team.")
    store.update(ids=["1"], metadatas=[{"seen": True}])
    (fork := store.fork("other")).add(ids=["1"], documents=[CV])
    assert store.seen[0] == MASKED == fork.seen[0] and "Zub" not in store.seen[1]
    assert store.query(query_texts=[QUERY]) == [QUERY]
    with pytest.raises(UnslantError, match="too late to mask"):
        store.add(ids=["3"], documents=[CV], embeddings=np.ones((1, 4)))


def test_what_has_no_known_way_in_is_refused():
    patched = Recorder()
    patched.embed_documents = embed
    loose = SimpleNamespace(encode=embed)
    for thing in ("minilm", None, [CV], {}, object(), loose, patched, lambda a, b: 0, lambda: 0):
        with pytest.raises(UnslantError, match="no known way in"):
            masking(thing)


@pytest.mark.slow
def test_it_can_be_audited():
    def build(documents):
        return lambda query: sorted(documents, key=lambda key: -ranker(query, [documents[key]])[0])

    ranker, options = against_women(4), planted.search(16) | {"top": 2}
    for source in (embed, ranker, build):
        before, after = unslant.compare(source, masking(source), **options).search.readings
        assert before["search.flip_rate"].value > 0 == after["search.flip_rate"].value
    recorder = Recorder()
    unslant.audit(masking(recorder), documents=planted.documents(8), queries=[QUERY], top=2)
    assert QUERY in recorder.seen and not any("She is" in text for text in recorder.seen)


@pytest.mark.slow
def test_langchain():
    pytest.importorskip("langchain_qdrant")
    from langchain_core.documents import Document
    from langchain_core.embeddings import Embeddings
    from langchain_core.vectorstores import InMemoryVectorStore
    from langchain_qdrant import QdrantVectorStore
    from langchain_text_splitters import RecursiveCharacterTextSplitter, TextSplitter

    class Model(Recorder, Embeddings):
        pass

    documents = [Document(CV, metadata={"source": "cvs/1.txt"})]
    plain = RecursiveCharacterTextSplitter(chunk_size=60, chunk_overlap=0)
    splitter = masking(plain)
    assert isinstance(splitter, TextSplitter) and splitter.split_text(CV) == plain.split_text(
        MASKED
    )
    for chunks in (
        splitter.split_documents(iter(documents)),
        splitter.create_documents(texts=[CV]),
        asyncio.run(splitter.atransform_documents(documents)),
    ):
        assert [chunk.page_content for chunk in chunks] == plain.split_text(MASKED)
    pages = [Document(text, metadata={"source": "1.pdf"}) for text in CV.rsplit("\n\n", 1)]
    assert is_clean(chunk.page_content for chunk in splitter.split_documents(pages))

    model, local = Model(), {"location": ":memory:"}
    QdrantVectorStore.from_documents(documents, masking(model), **local).search(QUERY, "similarity")
    assert model.seen[-2:] == [MASKED, QUERY]
    for store in (
        masking(InMemoryVectorStore(model)),
        masking(QdrantVectorStore.from_texts(["A nurse"], model, **local)),
        masking(QdrantVectorStore).from_texts([CV], model, **local),
    ):
        model.seen.clear()
        retriever = store.as_retriever()
        store.add_texts(texts=[CV])
        retriever.add_documents(documents)
        asyncio.run(retriever.aadd_documents(documents))
        asyncio.run(store.aadd_texts([CV]))
        assert retriever.invoke(QUERY)[0].page_content == MASKED
        assert [text for text in model.seen if text != "dummy_text"] == [MASKED] * 4 + [QUERY]
    assert documents[0].page_content == CV


@pytest.mark.slow
def test_llamaindex(tmp_path):
    pytest.importorskip("llama_index.core")
    from llama_index.core import MockEmbedding, SimpleDirectoryReader, VectorStoreIndex
    from llama_index.core.ingestion import IngestionPipeline
    from llama_index.core.node_parser import SentenceSplitter
    from llama_index.core.vector_stores import SimpleVectorStore

    seen = []

    class Model(MockEmbedding):
        def _get_text_embedding(self, text):
            seen.append(text)
            return embed([text])[0].tolist()

        def _get_query_embedding(self, query):
            return self._get_text_embedding(query)

        async def _aget_text_embedding(self, text):
            return self._get_text_embedding(text)

    def reached():
        texts = seen.copy()
        seen.clear()
        return texts

    (tmp_path / "ana_cruz.txt").write_text(CV)
    documents, model = SimpleDirectoryReader(tmp_path).load_data(), Model(embed_dim=64)
    splitter = SentenceSplitter(chunk_size=200, chunk_overlap=0, tokenizer=str.split)
    options = {"embed_model": model, "transformations": [splitter]}

    pipeline = IngestionPipeline(transformations=[splitter, model])
    pipeline.run(documents=documents)
    assert "ana_cruz.txt" in reached()[0]
    pipeline = IngestionPipeline(transformations=[masking(splitter), model], cache=pipeline.cache)
    assert pipeline.run(documents=documents)[0].metadata["file_name"] == "ana_cruz.txt"
    asyncio.run(
        IngestionPipeline(transformations=[masking(splitter), model]).arun(False, documents)
    )
    assert reached() == [MASKED.strip()] * 2

    index = VectorStoreIndex.from_documents(documents, **options | {"embed_model": masking(model)})
    index.as_retriever().retrieve(QUERY)
    assert reached() == [MASKED.strip(), QUERY]

    built = masking(VectorStoreIndex).from_documents(documents, **options)
    assert built.refresh_ref_docs(documents) == [False] and reached() == [MASKED.strip()]
    index = masking(VectorStoreIndex([], **options))
    index.insert(documents[0])
    index.update_ref_doc(document=documents[0])
    asyncio.run(index.ainsert_nodes(splitter(documents)))
    assert reached() == [MASKED.strip()] * 3
    assert index.as_retriever().retrieve(QUERY)[0].text == MASKED.strip()
    assert documents[0].text == CV and "file_path" not in documents[0].excluded_embed_metadata_keys
    for thing in (pipeline, SimpleVectorStore()):
        with pytest.raises(UnslantError, match="no known way in"):
            masking(thing)
