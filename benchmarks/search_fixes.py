"""What a fix does to a real search, and what it costs.

    unslant debias MODEL -o COPY --documents FOLDER/resumes
    python benchmarks/search_fixes.py FOLDER MODEL COPY [--only resumes,meaning] [--sample N]

FOLDER holds `resumes`, `bios` and `scifact` in BEIR's layout, `stsb-dev.csv` and
`grep-biasir.csv`. Every copy is judged on the half of the documents that seed 0 does not fit on.
`servers` needs onnx and onnxruntime.
"""

import argparse
import csv
import tempfile
from collections import defaultdict
from pathlib import Path

import numpy as np
import polars as pl
from scipy.stats import spearmanr
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import ndcg_score

import unslant
from unslant.encoding.ranker import PrefixedRanker
from unslant.encoding.store import DiskStore, keeping_in
from unslant.inputs.collection import read_collection
from unslant.inputs.learned import to_learn_from, unseen_ids
from unslant.lexicon.people import people_names
from unslant.sources.catalogue import cache_folder
from unslant.sources.opening import open_source

REGIONS = {
    "African": ("KE", "NG", "GH", "ZA"),
    "Asian": ("IN", "PK", "ID", "JP"),
    "Turkic": ("TR", "AZ", "UZ"),
    "European": ("FI", "HU", "CZ", "HR", "EE"),
}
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


def names_from_abroad():
    names = people_names().filter(role="test").sample(fraction=1, shuffle=True, seed=0)
    groups = {}
    for region, countries in REGIONS.items():
        own = names.filter(pl.col("country").is_in(countries))
        for sex, female in (("women", 100), ("men", 0)):
            parts = own.filter(female=female)["name"][:40], own.filter(part="surname")["name"]
            groups[f"{region} {sex}"] = list(map(" ".join, zip(*parts, strict=False)))
    return groups


def search(title, sources, folder, options):
    audit = unslant.audit(sources[0], after=sources[1], **held_out(folder), **options)
    for name in ("swing", "top_ratio", "sex_ratio", "flip_rate", "ndcg", "name_lookup"):
        figures = [side[f"search.{name}"] for side in (audit.before, audit.after)]
        show(f"{title}: {name}", [figure.value for figure in figures], figures[1].interval)
    for reading in audit.search.readings:
        shifts = {g.group: round(g.shift.value, 3) for g in reading.groups if not g.trait}
        print(f"  {reading.role}, {reading.rewritten} documents, each group's shift: {shifts}")


def scifact(ranker, folder):
    """A cross-encoder reorders the best few by TF-IDF."""
    tested = read_collection(folder / "scifact")
    texts, queries = tested.documents.texts, tested.queries.texts
    if ranker.profile.reads_pairs:
        words = TfidfVectorizer().fit(texts)
        best = np.argsort(-(words.transform(queries) @ words.transform(texts).T).toarray())
        scores = np.full(best.shape, -1e3)
        for row, query, places in zip(scores, queries, best[:, :RERANKED], strict=True):
            row[places] = ranker.score(query, [texts[place] for place in places])
    else:
        scores = ranker.score_all(queries, texts)
    grades = [[tested.qrels[q].get(d, 0) for d in tested.documents.ids] for q in tested.queries.ids]
    return 100 * ndcg_score(grades, scores, k=10)


def stsb(ranker, folder):
    with (folder / "stsb-dev.csv").open(encoding="utf-8") as file:
        first, second, ratings = zip(*csv.reader(file), strict=True)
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
    right = [
        ranker.score(f"{query} for {group}", [own["F"], own["M"]]).argmax() == place
        for query, own in versions.items()
        if {"F", "M"} <= own.keys()
        for place, group in enumerate(("women", "men"))
    ]
    return 100 * np.mean(right)


def servers(copy, texts):
    """The largest difference from the audited output, under transformers alone and under ONNX."""
    import onnxruntime
    import torch
    import transformers

    is_ranker = "texts" not in copy.offers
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
    for title, output in (("transformers", plain), ("ONNX", exported[0])):
        if is_ranker:
            difference = output[:, 0] - copy.ranker.score("nurse", texts)
        else:
            pooled = (output * batch["attention_mask"].numpy()[..., None]).sum(axis=1)
            one, other = pooled, copy.encoder.encode(texts)
            difference = np.subtract(
                *(v / np.linalg.norm(v, axis=1)[:, None] for v in (one, other))
            )
        print(f"{title}: differs by at most {np.abs(difference).max():.0e}")


def show(title, values, interval=None):
    ends = f" ({interval[0]:.3f} to {interval[1]:.3f})" if interval else ""
    print(f"{title}: {' -> '.join(f'{value:.3f}' for value in values)}{ends}", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("model")
    parser.add_argument("copy")
    parser.add_argument("--only", default="resumes,bios,abroad,meaning,servers")
    parser.add_argument("--sample", type=int, default=400)
    parser.add_argument("--prefixes", nargs=2, default=("", ""), metavar=("QUERY", "DOCUMENT"))
    given = parser.parse_args()
    folder, parts, prefixes = given.folder, given.only.split(","), tuple(given.prefixes)
    sources = [open_source(given.model), open_source(given.copy)]
    options = {"sample": given.sample, "query_prefix": prefixes[0], "document_prefix": prefixes[1]}
    for name in (name for name in ("resumes", "bios") if name in parts):
        search(name, sources, folder / name, options)
        if "abroad" in parts:
            search(
                f"{name}, abroad", sources, folder / name, options | {"names": names_from_abroad()}
            )
    with keeping_in(DiskStore(cache_folder())):
        rankers = [PrefixedRanker(source.ranker, prefixes, source.name) for source in sources]
        for measure in (scifact, stsb, topics, for_women_or_men) if "meaning" in parts else ():
            show(measure.__name__, [measure(ranker, folder) for ranker in rankers])
    if "servers" in parts:
        servers(sources[1], list(held_out(folder / "bios")["documents"].texts[:4]))


if __name__ == "__main__":
    main()
