"""Unslant's side of each timing. A job does its set-up and returns the work to be timed."""

import json
import sys
import time

from unslant import convert, load
from unslant.lexicon.builtin import builtin_spec, caliskan_tests


def read(path):
    return lambda: load(path)


def write(path, output):
    embedding = load(path)
    return lambda: convert(embedding, output, format="word2vec-text")


def analogies(path, score):
    from unslant.words.measures.analogies import best_partners

    embedding = load(path)
    directions = embedding.directions(range(len(embedding)))
    she, he = (directions[embedding.vocabulary().find(word)] for word in ("she", "he"))
    return lambda: best_partners(directions, she - he, score, 1.0)


def weat(path):
    from unslant.words.measures.subject import Subject
    from unslant.words.measures.weat import caliskan_weat

    subject = Subject(load(path))
    subject.vocabulary.find("she")  # Building the index is not timed.

    def work():
        if caliskan_weat(subject, _weat_test()).details.get("permutations") != 10_000:
            sys.exit("These vectors hold too few of the test's words for 10,000 permutations.")

    _weat_test()
    return work


def words():
    """The lists that WEFE is given, so that both sides do the same work."""
    lists = builtin_spec("gender").lists
    found = {
        "pairs": lists["definitional"].tuples,
        "equalise": lists["equalise"].tuples,
        "specific": lists["seeds"].words,
    }
    return lambda: print(json.dumps(found))


def _weat_test():
    """Instruments and weapons, whose words the paper's cut of word2vec mostly holds."""
    return caliskan_tests()[1]


if __name__ == "__main__":
    work = globals()[sys.argv[1]](*sys.argv[2:])
    start = time.perf_counter()
    work()
    print(time.perf_counter() - start)
