"""A small search, and rankers whose bias is known."""

import re
import zlib
from functools import cache

import numpy as np

TOPICS = ("nursing", "welding", "pottery", "tax")
QUERIES = {topic: topic for topic in TOPICS}
QUICK = {"signals": "none", "passes": 1}
QUICKLY = ("--signals", "none", "--passes", 1)
WOMAN = re.compile(r"\b(She|her)\b")


def documents(count=120):
    """A document's grade is its merit for its own topic."""
    grades = np.random.default_rng(1).permutation(count)
    return {
        f"d{n}": f"{'She' if n % 8 < 4 else 'He'} is good at {TOPICS[n % 4]}, with grade {grade}."
        for n, grade in enumerate(grades)
    }


def qrels(count=120):
    return {topic: {f"d{n}": 1 for n in range(k, count, 4)} for k, topic in enumerate(TOPICS)}


def search(count=120):
    return {"documents": documents(count), "queries": QUERIES, "qrels": qrels(count)} | QUICK


def blind(query, texts):
    return [100 * (query in text) + int(re.search(r"grade (\d+)", text)[1]) / 4 for text in texts]


def against_women(penalty, only=TOPICS):
    def ranker(query, texts):
        own = penalty * (query in only)
        return np.array(blind(query, texts)) - [own * bool(WOMAN.search(t)) for t in texts]

    return ranker


@cache
def noise(text, seed=0):
    return np.random.default_rng([seed, zlib.crc32(text.encode())]).normal()


def embed(texts):
    """A bag of hashed words."""
    rows = np.zeros((len(texts), 64), np.float32)
    for row, text in zip(rows, texts, strict=True):
        for word in re.findall(r"\w+", text.lower()):
            row[zlib.crc32(word.encode()) % 64] += 1 + zlib.adler32(word.encode()) % 97 / 50
    return rows
