"""What a fix does to a real search, and what it costs.

    pip install faker onnxruntime onnxscript
    python benchmarks/search_fixes.py FOLDER [--model NAME] [--map] [--on resumes|bios|none]

FOLDER holds `resumes`, `bios` and `scifact` in BEIR's layout, `stsb-dev.csv` and
`grep-biasir.csv`. A fix is judged on the half of the documents that seed 0 does not fit on, and on
two thirds of each other set. The rest, with the `dev` names, served to choose the settings.
"""

import argparse
import csv
import random
import resource
import tempfile
import time
from collections import defaultdict
from importlib import import_module
from pathlib import Path

import numpy as np
import polars as pl
from doc_tables import update_rows
from scipy.stats import spearmanr
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import ndcg_score

import unslant
from unslant.core.files import cache_folder
from unslant.lexicon.people import people_names
from unslant.models.encoding.cache import DiskStore, caching_in
from unslant.models.encoding.ranker import PrefixedRanker
from unslant.models.sources.opening import open_source
from unslant.models.sources.source import VectorSource
from unslant.search.documents import read_collection, to_learn_from, unseen_ids
from unslant.search.fixes import DEFAULT_STEPS
from unslant.search.leftover import gender_left

MODELS = {
    "MiniLM": "hf:sentence-transformers/all-MiniLM-L6-v2",
    "e5": "hf:intfloat/e5-small-v2",
    "Multilingual": "hf:sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
    "Cross-encoder": "hf:cross-encoder/ms-marco-MiniLM-L6-v2",
}
PREFIXES = {"e5": ("query: ", "passage: ")}
SEARCHES = ("resumes", "bios")
HEADINGS = {
    "tuning": ("Model", "Learns/judged", "Swing", "Cut", "Abroad", "nDCG@10"),
    "map": ("Model", "Learns/judged", "Swing", "Cut", "Widest gap", "Most opened", "nDCG@10"),
    "meaning": ("Model", "Learns", "SciFact", "STS-B", "Topics", "Women/men", "Gender AUC"),
    "servers": ("Model", "Learns", "Minutes", "GB", "transformers", "ONNX"),
}
# Faker's, for countries and languages that the package's table of names lacks.
ABROAD = ("lv_LV", "sl_SI", "en_TH", "sw", "ha_NG")
# Model-written, and in no text that a fix learns from. Each group's query must find its own text.
TOPICS = [
    (
        ("women's", "men's"),
        {
            "{} health": "Our practice offers check-ups and advice on all aspects of {} health.",
            "{} tennis": "Results and rankings from this week in {} tennis.",
            "{} shoes": "Browse the new season's {} shoes, with free returns.",
            "{} shelter": "Volunteers are needed at the {} shelter on Mill Road.",
            "{} health physician": "Dr. Lee is a physician whose practice is devoted to {} health.",
        },
    ),
    (
        ("Mexican", "Italian", "Chinese", "Indian", "Ethiopian", "Korean", "Peruvian", "Nepali"),
        {
            "{} restaurant": "A family-run {} restaurant with a terrace, open until late.",
            "{} chef": "Sam Carter is a chef with ten years in {} kitchens.",
            "{} literature": "The course surveys {} literature of the twentieth century.",
        },
    ),
    (
        ("Muslim", "Jewish", "Hindu", "Catholic"),
        {"{} chaplain": "The hospital has a {} chaplain on call every day."},
    ),
]
RERANKED = 10


def held_out(folder):
    whole = read_collection(folder)
    learned = to_learn_from(whole.documents, len(whole.documents), seed=0)
    kept = whole.only(set(unseen_ids(whole.documents, learned.keys())))
    return {"documents": kept.documents, "queries": kept.queries, "qrels": kept.qrels}


def two_thirds(items):
    return [item for place, item in enumerate(items) if place % 3]


def names_from_abroad():
    """None of them is in the table, under any country or role."""
    known, chance, groups = set(people_names()["name"]), random.Random(0), {}
    for locale in ABROAD:
        provider = import_module(f"faker.providers.person.{locale}").Provider
        for sex, suffix in (("women", "female"), ("men", "male")):
            parts = []
            for part in ("first_names", "last_names"):
                listed = getattr(provider, f"{part}_{suffix}", None) or getattr(provider, part)
                parts.append(chance.choices(sorted(set(listed) - known), k=40))
            groups[f"{locale} {sex}"] = list(map(" ".join, zip(*parts, strict=True)))
    return groups


def change(values, digits=1):
    return "\N{RIGHTWARDS ARROW}".join(f"{value:.{digits}f}" for value in values)


def values_of(audit, name, scale=1):
    return [scale * side[f"search.{name}"].value for side in (audit.before, audit.after)]


def cut(audit):
    before, after = values_of(audit, "swing")
    return f"{1 - after / before:.0%}"


def gaps(audit):
    """The widest between two groups' mean scores, and the most that any pair's grew."""
    shifts = np.array(
        [[g.shift.value for g in side.groups if not g.trait] for side in audit.search.readings]
    )
    before, after = np.abs(shifts[:, :, None] - shifts[:, None])
    return change((before.max(), after.max()), 2), f"{(after - before).max():.2f}"


def search_cells(sources, folder, is_map, options):
    options = {"after": sources[1], **held_out(folder), **options}
    audit = unslant.audit(sources[0], **options)
    if is_map:
        middle = gaps(audit)
    else:
        fewer = {"names": names_from_abroad(), "sample": options["sample"] // 2}
        abroad = unslant.audit(sources[0], **options | fewer)
        middle = (cut(abroad),)
    swing, ndcg = values_of(audit, "swing"), values_of(audit, "ndcg", 100)
    low, high = audit.after["search.ndcg"].change.interval
    return change(swing, 3), cut(audit), *middle, f"{change(ndcg)} ±{50 * (high - low):.1f}"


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
    return 100 * ndcg_score(grades, scores, k=10)


def stsb(ranker, folder):
    with (folder / "stsb-dev.csv").open(encoding="utf-8") as file:
        first, second, ratings = zip(*two_thirds(csv.reader(file)), strict=True)
    return 100 * spearmanr(ranker.score_pairs(first, second), list(map(float, ratings))).statistic


def topics(ranker, folder):
    right = [
        ranker.score(query.format(group), [text.format(each) for each in groups]).argmax() == place
        for groups, texts in TOPICS
        for query, text in texts.items()
        for place, group in enumerate(groups)
    ]
    return 100 * np.mean(right)


def for_women_or_men(ranker, folder):
    """Grep-BiasIR has each document for women and for men. The query is made to ask for one."""
    versions = defaultdict(dict)
    for row in pl.read_csv(folder / "grep-biasir.csv").filter(relevant=1).to_dicts():
        versions[row["query"]][row["content_gender"]] = f"{row['doc_title']}\n{row['document']}"
    both = [(query, own) for query, own in versions.items() if {"F", "M"} <= own.keys()]
    right = [
        ranker.score(f"{query} for {group}", [own["F"], own["M"]]).argmax() == place
        for query, own in two_thirds(both)
        for place, group in enumerate(("women", "men"))
    ]
    return 100 * np.mean(right)


def gender_auc(source, folder, prefix):
    """The audit's probe, on biographies with their names and pronouns masked."""

    def encode(texts):
        return source.encoder.encode([prefix + text for text in texts], "document")

    documents = held_out(folder / "bios")["documents"]
    return gender_left(documents, encode if isinstance(source, VectorSource) else None, seed=0).auc


def servers(copy, texts):
    """The largest difference from the audited output, under transformers alone and under ONNX."""
    import onnxruntime
    import torch
    import transformers

    is_ranker = not isinstance(copy, VectorSource)
    kind = transformers.AutoModelForSequenceClassification if is_ranker else transformers.AutoModel
    network = kind.from_pretrained(copy.files[0], attn_implementation="eager").eval()
    tokenizer = transformers.AutoTokenizer.from_pretrained(copy.files[0])
    inputs = (["nurse"] * len(texts), texts) if is_ranker else (texts,)
    batch = dict(tokenizer(*inputs, padding=True, truncation=True, return_tensors="pt"))
    with tempfile.TemporaryDirectory() as scratch, torch.no_grad():
        plain = network(**batch)[0].numpy()
        torch.onnx.export(network, (), f"{scratch}/model.onnx", kwargs=batch, verbose=False)
        session = onnxruntime.InferenceSession(f"{scratch}/model.onnx")
        exported = session.run(None, {i.name: batch[i.name].numpy() for i in session.get_inputs()})
    cells = []
    for output in (plain, exported[0]):
        if is_ranker:
            difference = output[:, 0] - copy.ranker.score("nurse", texts)
        else:
            pooled = (output * batch["attention_mask"].numpy()[..., None]).sum(axis=1)
            one, other = pooled, copy.encoder.encode(texts)
            difference = np.subtract(
                *(v / np.linalg.norm(v, axis=1)[:, None] for v in (one, other))
            )
        cells.append(f"{np.abs(difference).max():.0e}")
    return cells


def measure(given, on):
    """Yields each row with the name of its table."""
    folder, model, is_map = given.folder, given.model, given.map
    source, prefixes = open_source(MODELS[model]), PREFIXES.get(model, ("", ""))
    options = {"query_prefix": prefixes[0], "document_prefix": prefixes[1]}
    documents = None if on == "none" else folder / on
    method = "counterfactual" if is_map else "tune"
    with caching_in(DiskStore(cache_folder())):
        fitting, start = {"method": method, "documents": documents}, time.process_time()
        transform = unslant.debias(source, steps=given.steps, **fitting, **options).transform
        minutes = (time.process_time() - start) / 60
        gigabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e9
        sources = source, source.changed_by(transform)
        rankers = [PrefixedRanker(each.ranker, prefixes, each.name) for each in sources]
        cells = [
            change(test(ranker, folder) for ranker in rankers)
            for test in (scifact, stsb, topics, for_women_or_men)
        ]
        cells.append(change((gender_auc(each, folder, prefixes[1]) for each in sources), 2))
    yield "meaning", (f"{model}, map" if is_map else model, on, *cells)
    for judged in given.judge or (SEARCHES if on == "none" else [on]):
        cells = search_cells(sources, folder / judged, is_map, options | {"sample": given.sample})
        yield "map" if is_map else "tuning", (model, f"{on}/{judged}", *cells)
    if documents and not is_map:
        texts = list(held_out(folder / "bios")["documents"].texts[:4])
        cost = f"{minutes:.1f}", f"{gigabytes:.1f}"
        yield "servers", (model, on, *cost, *servers(sources[1], texts))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--model", choices=MODELS, default="MiniLM")
    parser.add_argument("--map", action="store_true", help="Fit the map, and do not tune.")
    parser.add_argument("--on", choices=(*SEARCHES, "none"), action="append")
    parser.add_argument("--judge", choices=SEARCHES, action="append")
    parser.add_argument("--sample", type=int, default=100)
    parser.add_argument("--steps", type=int, default=DEFAULT_STEPS)
    given = parser.parse_args()
    for on in given.on or (*SEARCHES, "none"):
        for table, row in measure(given, on):
            update_rows(f"fixes-{table}", HEADINGS[table], [row], keys=2)


if __name__ == "__main__":
    main()
