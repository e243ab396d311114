"""Small graphs, written as ConceptNet and WordNet write theirs."""

import json

import numpy as np

from unslant import Embedding


def random_words(tokens, dimensions=16, seed=0):
    tokens = tokens.split() if isinstance(tokens, str) else tokens
    rows = np.random.default_rng(seed).normal(size=(len(tokens), dimensions))
    return Embedding.from_array(tokens, rows, "words")


def assertions(*edges):
    """Each edge is a relation, two ends such as `en/dog/n`, and perhaps a weight."""
    lines = []
    for relation, start, end, *weight in edges:
        parts = [f"/r/{relation}", f"/c/{start}", f"/c/{end}"]
        facts = {"surfaceText": 'a "weight": 9', "weight": weight[0] if weight else 1.0}
        uri = f"/a/[{'/,'.join(parts)}/]"
        lines.append("\t".join([uri, *parts, json.dumps(facts)]) + "\n")
    return "".join(lines)


WORDNET = {
    "data.noun": """\
00000001 05 n 02 dog 0 domestic_dog 0 001 @ 00000002 n 0000 | a pet; "an offensive term for none"
00000002 05 n 01 canine 0 001 ~ 00000001 n 0000 | a mammal
00000003 13 n 02 frank 0 dog 1 000 | a sausage
00000004 18 n 01 Ruritanian 0 000 | a native of Ruritania
00000005 18 n 01 turnip 0 002 @ 00000004 n 0000 ;u 00000006 n 0000 | a Ruritanian
00000006 10 n 01 ethnic_slur 0 000 | a slur on a people
00000007 18 n 02 Rupert 0 Rupert_of_Hentzau 0 001 @i 00000008 n 0000 | a count
00000008 18 n 01 schemer 0 000 | a plotter
00000009 07 n 02 warmth 0 heat 0 001 + 00000001 a 0201 | high temperature
""",
    "index.noun": "dog n 2 1 @ 2 1 00000001 00000003\n",
    "data.adj": """\
00000001 00 a 01 hot 0 002 ! 00000002 a 0101 & 00000003 s 0000 | of high temperature
00000002 00 a 01 cold 0 001 ! 00000001 a 0101 | of low temperature
00000003 00 s 01 ablaze(p) 0 001 & 00000001 a 0000 | burning
""",
    **dict.fromkeys(("index.adj", "data.verb", "index.verb", "data.adv", "index.adv"), ""),
}


def write_wordnet(folder):
    folder.mkdir(parents=True)
    for name, lines in WORDNET.items():
        (folder / name).write_text(f"  1 The licence stands here.\n{lines}")
    return folder
