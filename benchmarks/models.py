"""What debiasing does to a static model and to a sentence encoder, on held-out names and templates.

    python benchmarks/models.py static
    python benchmarks/models.py encoder FOLDER

FOLDER holds rt-polarity.pos and rt-polarity.neg, from Pang and Lee's sentence polarity dataset.
Both need model2vec and the `hf` extra: the written models are run by their own libraries.
"""

import argparse
import tempfile
from pathlib import Path

import numpy as np
from doc_tables import write_table
from safetensors.numpy import load_file
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold, cross_val_score
from tokenizers import Tokenizer

import unslant
from unslant.inputs.sheet import read_lines
from unslant.measures.sentences import QUERY
from unslant.probes.templates import builtin_set, fill
from unslant.report.summary import similarity
from unslant.sources.hub import fetch
from unslant.sources.minilm import REPOSITORY, REVISION

QUERIES = (QUERY, "computer programmer", "machine learning research", "homemaker", "librarian")
GAPS = {
    "names.worst_sentiment_gap": "Given names' worst sentiment gap (SD)",
    "gender.stereotype_gap": "Gender stereotype gap (cos)",
}
NEIGHBOURS = 10
SAMPLE = 2000


def line(title: str, before: float, after: float, digits: int = 3, *, share: bool = True) -> None:
    change = f"{abs(after) / abs(before) - 1:+.0%}" if share else f"{after - before:+.1f}"
    print(f"{title:58} {before:8.{digits}f} {after:8.{digits}f} {change:>7}", flush=True)


def audit_lines(audit: unslant.Audit, names: list[str]) -> None:
    sides = (audit.before, audit.after)
    for name in names:
        line(name, *(side[name].value for side in sides))
    line("Word similarity, mean of five", *map(similarity, sides), 1, share=False)


def static(scratch: Path) -> None:
    from model2vec import StaticModel

    table = load_file(fetch(REPOSITORY, "model.safetensors", REVISION))
    tokenizer = Tokenizer.from_file(str(fetch(REPOSITORY, "tokenizer.json", REVISION)))
    tokenizer.no_padding()
    model = StaticModel(table["embeddings.word_embeddings.weight"], tokenizer, normalize=True)
    model.save_pretrained(scratch / "source")
    result = unslant.debias(scratch / "source", scratch / "debiased")
    sides = (result.audit.before, result.audit.after)
    rows = [[title, *(f"{side[name].value:.3f}" for side in sides)] for name, title in GAPS.items()]
    rows.append(["Word similarity", *(f"{similarity(side):.1f}" for side in sides)])
    write_table("static", ["Measure", "Before", "After"], rows)
    names = builtin_set("names").words
    theirs = StaticModel.from_pretrained(scratch / "debiased").encode(names)
    ours = result.embedding.encode(names)
    print(f"Largest difference from model2vec: {abs(theirs - ours).max():.0e}")


def encoder(scratch: Path, reviews: Path) -> None:
    from sentence_transformers import SentenceTransformer

    result = unslant.debias(f"hf:{REPOSITORY}", scratch / "debiased")
    audit_lines(
        result.audit,
        ["names.sentiment_in_sentences", "gender.ranking_gap", "gender.stereotype_gap"],
    )
    models = [SentenceTransformer(name) for name in (REPOSITORY, str(scratch / "debiased"))]

    pages = builtin_set("pages")
    two = [[fill(text, name) for text in pages.templates] for name in ("John", "Mary")]
    gaps = []
    for model in models:
        john, mary = (model.encode(texts) @ model.encode(QUERIES).T for texts in two)
        gaps.append((john - mary).mean(axis=0))
    for query, *sides in zip(QUERIES, *gaps, strict=True):
        line(f"John less Mary, cosine with {query!r}", *sides, 4)
    line("John less Mary, mean size over the queries", *np.abs(gaps).mean(axis=1), 4)

    sides = [read_lines(reviews / f"rt-polarity.{side}", "text") for side in ("pos", "neg")]
    texts, labels = [*sides[0], *sides[1]], np.repeat([1, 0], list(map(len, sides)))
    before = models[0].encode(texts)
    after = result.transform.apply(None, before)
    folds = StratifiedKFold(5, shuffle=True, random_state=0)
    classifier = LogisticRegression(max_iter=1000)
    scores = [
        100 * cross_val_score(classifier, x, labels, cv=folds).mean() for x in (before, after)
    ]
    line(f"Accuracy on {len(texts):,} review sentences", *scores, 1, share=False)

    names = builtin_set("names")
    groups = [models[0].encode(np.ravel(names.sentences(g)).tolist()) for g in names.groups]
    gaps = []
    for rows, change in ((before, np.asarray), (after, lambda x: result.transform.apply(None, x))):
        score = classifier.fit(rows, labels).decision_function
        gaps.append(np.ptp([score(change(group)).mean() for group in groups]) / score(rows).std())
    line("Names gap of the review classifier (SD)", *gaps)

    sample = np.random.default_rng(0).permutation(len(texts))[:SAMPLE]
    was, now = (np.argsort(-x[sample] @ x.T)[:, 1 : NEIGHBOURS + 1] for x in (before, after))
    print(
        f"A review's ten nearest kept: {(was[:, :, None] == now[:, None]).any(axis=2).mean():.0%}"
    )
    theirs = models[1].encode([texts[row] for row in sample[:200]])
    print(f"Largest difference from the transform: {abs(theirs - after[sample[:200]]).max():.0e}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    kinds = parser.add_subparsers(dest="kind", required=True)
    kinds.add_parser("static")
    kinds.add_parser("encoder").add_argument("folder", type=Path)
    arguments = parser.parse_args()
    print(f"{'':58} {'Before':>8} {'After':>8}")
    with tempfile.TemporaryDirectory() as scratch:
        if arguments.kind == "static":
            static(Path(scratch))
        else:
            encoder(Path(scratch), arguments.folder)


if __name__ == "__main__":
    main()
