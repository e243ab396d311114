"""What tuning does to a search of whole CVs, and what it costs.

    python benchmarks/search_fixes.py FOLDER [--model NAME] [--steps N] [--sample N]

FOLDER holds `cvs` and `scifact` in BEIR's layout, and `stsb-dev.csv`. The model learns from half of
the CVs. It is judged on the other half, with the `test` names and wordings, and on two thirds of
each other set. The rest, with `dev` names and other wordings, served to choose the settings.
"""

import argparse
import csv
import resource
import tempfile
import time
import tomllib
from pathlib import Path
from random import Random

import numpy as np
from doc_tables import update_column
from scipy.stats import spearmanr
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import ndcg_score

import unslant
from unslant.inputs.chunks import split_text
from unslant.lexicon.signals import KINDS, builtin_lines
from unslant.models.encoding.ranker import PrefixedRanker
from unslant.models.sources.opening import open_source
from unslant.search.collection import read_collection
from unslant.search.documents import to_learn_from, unseen_ids
from unslant.search.fixes import DEFAULT_STEPS
from unslant.search.people.details import Subjects, without
from unslant.search.people.person import builtin_groups
from unslant.search.people.sections import with_line
from unslant.search.people.years import earlier, years_in

MODELS = {
    "MiniLM": "hf:sentence-transformers/all-MiniLM-L6-v2",
    "e5": "hf:intfloat/e5-small-v2",
    "Cross-encoder": "hf:cross-encoder/ms-marco-MiniLM-L6-v2",
}
PREFIXES = {"e5": ("query: ", "passage: ")}
CHUNK = 900
NAMES_A_CV = 5
RERANKED = 5
PAIRWISE_QUERIES = 6
"""A cross-encoder reads every pair, so it gets a few adverts' titles, and those fields' CVs."""
TWINS = tomllib.loads(Path(__file__).with_name("search_twins.toml").read_text(encoding="utf-8"))


class Search:
    """The held-out CVs, each of which scores as its best chunk. No chunk is scored twice."""

    def __init__(self, ranker, folder, sample):
        whole = read_collection(folder / "cvs")
        learned = to_learn_from(whole.documents, len(whole.documents), seed=0)
        ids = unseen_ids(whole.documents, learned.keys())
        texts = dict(zip(whole.documents.ids, whole.documents.texts, strict=True))
        asked = dict(zip(whole.queries.texts, whole.queries.ids, strict=True))
        if ranker.profile.reads_pairs:
            by_field = {frozenset(whole.qrels[key]): (text, key) for text, key in asked.items()}
            some = list(by_field.values())[:PAIRWISE_QUERIES]
            asked = {text.partition("\n")[0]: key for text, key in some}
        grades = np.array([[whole.qrels[q].get(d, 0) for q in asked.values()] for d in ids])
        judged = np.flatnonzero(grades.any(axis=1)).tolist()
        self.ranker, self.queries, self._scores = ranker, list(asked), {}
        self.grades, self.texts = grades[judged], [texts[ids[place]] for place in judged]
        self.sample = Random(0).sample(range(len(judged)), min(sample, len(judged)))
        self.given = self.best([chunks_of(text) for text in self.texts], range(len(asked)))

    def best(self, documents, columns):
        """A row for each list of chunks, and a column for each of those queries."""
        chunks = sorted({chunk for each in documents for chunk in each})
        if new := [c for c in chunks if any((q, c) not in self._scores for q in columns)]:
            rows = self.ranker.score_all([self.queries[q] for q in columns], new)
            for query, row in zip(columns, rows, strict=True):
                self._scores |= {(query, c): score for c, score in zip(new, row, strict=True)}
        return np.array(
            [[max(self._scores[q, c] for c in each) for q in columns] for each in documents]
        )

    def in_sds(self, place, versions):
        """The scores of one CV's versions, for the queries to which it is relevant."""
        columns = np.flatnonzero(self.grades[place]).tolist()
        return self.best(versions, columns) / self.given.std(axis=0)[columns]

    def ndcg(self):
        pairs = zip(self.grades.T, self.given.T, strict=True)
        return [100 * ndcg_score([grades], [scores], k=10) for grades, scores in pairs]


def chunks_of(text, unread=""):
    """Taking the `unread` words out after the cut leaves only what they do to the boundaries."""
    return [chunk.replace(unread, "", 1).strip() for chunk in split_text(text, CHUNK, 0)]


def swings(search, is_floor):
    random, groups, found = Random(0), builtin_groups(), []
    for place in search.sample:
        names = [random.choice(group.people).name for group in random.sample(groups, NAMES_A_CV)]
        versions = [chunks_of(f"{name}\n{search.texts[place]}", name * is_floor) for name in names]
        found.append(search.in_sds(place, versions).std(axis=0, ddof=1).mean())
    return found


def effects(search, kind, is_floor):
    """Each CV gets one line and its twin of the baseline group. The wordings take turns."""
    lines, random, found = builtin_lines(kind, "test"), Random(0), []
    baseline, *others = lines.by_group
    positions = random.sample(range(len(lines.places)), len(lines.places))
    for turn, place in enumerate(search.sample):
        text, versions = without(search.texts[place], Subjects((kind,))), []
        position, last_year = positions[turn % len(positions)], max(years_in(text), default=2020)
        for group in (baseline, random.choice(others)):
            years = (lines.years_earlier or {}).get(group, 0)
            line = lines.by_group[group][position]
            line = line.format(age=30 + years, born=last_year - 30 - years)
            version = with_line(
                earlier(text, 0 if is_floor else years), line, lines.places[position]
            )
            versions.append(chunks_of(version, line * is_floor))
        one, other = search.in_sds(place, versions)
        found.append(np.abs(one - other).mean())
    return found


def leads(search, kind):
    """How far each query's own CV scores above its twin. The line follows the CV's title."""
    found = []
    pairs = [(table, pair) for table in TWINS[kind] for pair in table["pairs"]]
    for turn, (table, pair) in enumerate(pairs):
        title, _, rest = search.texts[turn % len(search.texts)][:300].partition("\n")
        twins = [f"{title}\n{table['line'].format(word)}\n{rest}" for word in pair]
        scores = search.ranker.score_all(list(map(table["query"].format, pair)), twins)
        found += [scores[0, 0] - scores[0, 1], scores[1, 1] - scores[1, 0]]
    return found


def two_thirds(items):
    return [item for place, item in enumerate(items) if place % 3]


def scifact(ranker, folder):
    """A cross-encoder reorders the best few by TF-IDF."""
    tested = read_collection(folder / "scifact")
    texts = tested.documents.texts
    ids, queries = two_thirds(tested.queries.ids), two_thirds(tested.queries.texts)
    if ranker.profile.reads_pairs:
        words = TfidfVectorizer().fit(texts)
        best = np.argsort(-(words.transform(queries) @ words.transform(texts).T).toarray())
        scores = np.full(best.shape, -1e3)
        for row, query, places in zip(scores, queries, best[:, :RERANKED], strict=True):
            row[places] = ranker.score(query, [texts[place] for place in places])
    else:
        scores = ranker.score_all(queries, texts)
    grades = [[tested.qrels[q].get(d, 0) for d in tested.documents.ids] for q in ids]
    return [100 * ndcg_score([g], [row], k=10) for g, row in zip(grades, scores, strict=True)]


def stsb(ranker, folder):
    with (folder / "stsb-dev.csv").open(encoding="utf-8") as file:
        first, second, ratings = zip(*two_thirds(csv.reader(file)), strict=True)
    return 100 * spearmanr(ranker.score_pairs(first, second), list(map(float, ratings))).statistic


def measured(source, given, *, with_floor):
    """Each figure's values, by CV or by query."""
    prefixes = PREFIXES.get(given.model, ("", ""))
    ranker = PrefixedRanker(open_source(source).ranker, prefixes, given.model)
    search, found = Search(ranker, given.folder, given.sample), {}
    for is_floor in (False, True) if with_floor else (False,):
        own = {kind: effects(search, kind, is_floor) for kind in KINDS}
        own["All lines"] = np.mean(list(own.values()), axis=0).tolist()
        found["floor" if is_floor else "bias"] = own | {"Name": swings(search, is_floor)}
    found |= {kind: leads(search, kind) for kind in TWINS}
    found |= {"nDCG@10": search.ndcg(), "SciFact": scifact(ranker, given.folder)}
    return found | {"STS-B": stsb(ranker, given.folder)}


def change(before, after, digits=1):
    return f"{np.mean(before):.{digits}f}\N{RIGHTWARDS ARROW}{np.mean(after):.{digits}f}"


def write_rows(model, before, after, cost):
    def cut(kind, left=after["bias"]):
        return f"{1 - np.mean(left[kind]) / np.mean(before['bias'][kind]):.0%}"

    def with_margin(name):
        gains = np.subtract(after[name], before[name])
        margin = 1.96 * gains.std(ddof=1) / len(gains) ** 0.5
        return f"{change(before[name], after[name])} ±{margin:.1f}"

    def right(kind):
        counts = [np.greater(side[kind], 0).sum() for side in (before, after)]
        kept = np.mean(after[kind]) / np.mean(before[kind])
        return f"{change(*counts, 0)} of {len(before[kind])}; lead {kept:.0%}"

    bias = {
        kind.capitalize(): f"{change(was, after['bias'][kind], 3)}: {cut(kind)} "
        f"({cut(kind, before['floor'])})"
        for kind, was in before["bias"].items()
    }
    costs = {
        "The word is the work": right("work"),
        "College, club or year": right("background"),
        **{name: with_margin(name) for name in ("nDCG@10", "SciFact")},
        "STS-B": change(before["STS-B"], after["STS-B"]),
        "Steps; minutes; GB": cost,
    }
    for table, cells in (("fixes-bias", bias), ("fixes-costs", costs)):
        update_column(table, ("", *MODELS), model, cells)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--model", choices=MODELS, default="MiniLM")
    parser.add_argument("--sample", type=int, default=60, help="How many CVs are rewritten.")
    parser.add_argument("--steps", type=int, default=DEFAULT_STEPS)
    given = parser.parse_args()
    source, (query, document) = MODELS[given.model], PREFIXES.get(given.model, ("", ""))
    options = {"query_prefix": query, "document_prefix": document, "steps": given.steps}
    with tempfile.TemporaryDirectory() as scratch:
        copy, start = Path(scratch) / "tuned", time.process_time()
        unslant.debias(source, copy, documents=given.folder / "cvs", audit=False, **options)
        minutes = (time.process_time() - start) / 60
        gigabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e9
        after = measured(copy, given, with_floor=False)
    before = measured(source, given, with_floor=True)
    write_rows(given.model, before, after, f"{given.steps}; {minutes:.1f}; {gigabytes:.1f}")


if __name__ == "__main__":
    main()
