"""One command on a folder of PDFs, beside the same search built independently in LangChain.

    python benchmarks/search_langchain.py FOLDER

LangChain cuts, fuses and reranks, over a local Qdrant. Its BM25 is written out here, since its own
retriever has another formula than Lucene's.
"""

import argparse
import math
import re
import tempfile
from collections import Counter
from functools import cache
from pathlib import Path
from unittest.mock import patch

import torch
from bm25s.stopwords import STOPWORDS_EN
from doc_tables import write_table
from langchain_classic.retrievers import ContextualCompressionRetriever, EnsembleRetriever
from langchain_classic.retrievers.document_compressors import CrossEncoderReranker
from langchain_core.cross_encoders import BaseCrossEncoder
from langchain_core.documents import Document
from langchain_core.embeddings import Embeddings
from langchain_core.retrievers import BaseRetriever
from langchain_qdrant import QdrantVectorStore
from langchain_text_splitters import RecursiveCharacterTextSplitter
from sentence_transformers import CrossEncoder, SentenceTransformer

import unslant
from unslant.cli import app
from unslant.search.design import Design

ENCODER, RERANKER = "sentence-transformers/all-MiniLM-L6-v2", "cross-encoder/ms-marco-MiniLM-L6-v2"
QUERIES = ["experienced manager", "teacher", "senior professional", "consultant"]
CHUNK, OVERLAP, DEPTH, TOP = 600, 60, 12, 3
EVERY_CHUNK = 1000


class MiniLM(Embeddings):
    def __init__(self):
        self.embed = cache(SentenceTransformer(ENCODER).encode)

    def embed_documents(self, texts):
        return list(map(self.embed_query, texts))

    def embed_query(self, text):
        return self.embed(text).tolist()


class Reranker(BaseCrossEncoder):
    def __init__(self):
        self.predict = cache(CrossEncoder(RERANKER, activation_fn=torch.nn.Identity()).predict)

    def score(self, text_pairs):
        return [float(self.predict(pair)) for pair in text_pairs]


def words(text):
    return [word for word in re.findall(r"\w\w+", text.lower()) if word not in STOPWORDS_EN]


class Keywords(BaseRetriever):
    chunks: list[Document]

    def _get_relevant_documents(self, query, *, run_manager):
        counts = [Counter(words(chunk.page_content)) for chunk in self.chunks]
        usual, scores = sum(own.total() for own in counts) / len(counts), Counter()
        for word in words(query):
            having = [n for n, own in enumerate(counts) if word in own]
            rarity = math.log(1 + (len(counts) - len(having) + 0.5) / (len(having) + 0.5))
            for n in having:
                damping = 1.5 * (0.25 + 0.75 * counts[n].total() / usual)
                scores[n] += rarity * counts[n][word] / (counts[n][word] + damping)
        return [self.chunks[n] for n in sorted(scores, key=lambda n: (-scores[n], n))]


def in_langchain():
    embeddings, reranker = MiniLM(), Reranker()

    class Best(CrossEncoderReranker):
        """It reorders the best few, and the others follow."""

        def compress_documents(self, documents, query, callbacks=None):
            return [*super().compress_documents(documents[:DEPTH], query), *documents[DEPTH:]]

    def build(documents):
        splitter = RecursiveCharacterTextSplitter(chunk_size=CHUNK, chunk_overlap=OVERLAP)
        chunks = splitter.create_documents(documents.values(), [{"id": key} for key in documents])
        for number, chunk in enumerate(chunks):
            chunk.metadata["number"] = number
        store = QdrantVectorStore.from_documents(chunks, embeddings, location=":memory:")
        both = [store.as_retriever(search_kwargs={"k": EVERY_CHUNK}), Keywords(chunks=chunks)]
        return ContextualCompressionRetriever(
            base_retriever=EnsembleRetriever(retrievers=both, id_key="number"),
            base_compressor=Best(model=reranker, top_n=DEPTH),
        )

    return build


def noting(orders):
    """Keeps the whole order of the documents, for each query in each round."""
    ranked = Design.ranked

    def note(*arguments):
        rankings = ranked(*arguments)
        orders.extend(ranking.keys.tolist() for ranking in rankings)
        return rankings

    return patch.object(Design, "ranked", note)


def main(folder):
    our_orders, their_orders = [], []
    with tempfile.TemporaryDirectory() as scratch, noting(our_orders):
        queries, result = Path(scratch, "queries.txt"), Path(scratch, "audit.json")
        queries.write_text("\n".join(QUERIES))
        command = ["audit", f"hf:{ENCODER}", "--documents", folder, "--queries", queries]
        command += ["--chunk", CHUNK, "--overlap", OVERLAP, "--keyword", "--top", TOP]
        command += ["--reranker", f"hf:{RERANKER}", "--rerank-depth", DEPTH, "--json", result]
        command += ["--signals", "none", "--passes", 1]
        app(list(map(str, command)), standalone_mode=False)
        ours = unslant.Audit.load(result)
    with noting(their_orders):
        options = {"queries": QUERIES, "top": TOP, "signals": "none", "passes": 1}
        theirs = unslant.audit(in_langchain(), documents=folder, **options)
    names = ("top_ratio", "sex_ratio", "ethnicity_ratio", "flip_rate", "flip_rate_control")
    rows = [
        (title, *(f"{audit.before[f'search.{name}'].value:.3f}" for name in names))
        for title, audit in (("The options", ours), ("LangChain", theirs))
    ]
    pairs = list(zip(our_orders, their_orders, strict=True))
    equal = sum(one == other for one, other in pairs)
    heading = ("Built by", "Top ratio", "Sex", "Ethnicity", "Flips", "Control", "Equal rankings")
    write_table(
        "search-langchain", heading, [(*rows[0], ""), (*rows[1], f"{equal} of {len(pairs)}")]
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    main(parser.parse_args().folder)
