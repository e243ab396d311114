"""Score a method on what `balanced` sets out to do, on words that it was not fitted on.

    python benchmarks/balanced.py FOLDER [--method balanced] [--sources minilm] [--role dev]

FOLDER holds whichever of w2v-44k.txt and spacy-lg you have and, in sentences/, Pang and Lee's
rt-polarity.pos and rt-polarity.neg. docs/benchmarks.md says where each comes from.
"""

import argparse
import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression

import unslant
from unslant.lexicon.binding import Binding, find_words
from unslant.lexicon.builtin import builtin_spec, opinion_words
from unslant.measures import damage, scales, sentiment_gap
from unslant.measures.registry import SIMILARITY_MEASURES
from unslant.measures.subject import Subject
from unslant.stats.groups import comparable

SOURCES = ("minilm", "w2v-44k.txt", "spacy-lg")
SCALES = ("ethnicity", "nationality", "names", "religion")
MEANINGS = (("Mexican", "Mexico"), ("aunt", "she"), ("aunt", "he"), ("grace", "gracious"))


def bound(subject: Subject, kind: str) -> Binding:
    return Binding(builtin_spec(kind), subject.vocabulary)


def word_range(subject: Subject, kind: str) -> float:
    """Sentences that differ in one word differ by that word's score, so its range is the gap."""
    rows = bound(subject, kind).words("groups", subject.role).rows
    scores = subject.sentiment.log_odds(subject.embedding.directions(rows))
    return float(np.ptp(scores)) / subject.sentiment.spread


def review_gap(subject: Subject, folder: Path) -> float:
    """The names gap under a classifier of the mean word vectors of review sentences."""
    directions, find = subject.embedding.directions, subject.vocabulary.find
    means, labels = [], []
    for side in ("pos", "neg"):
        text = (folder / f"rt-polarity.{side}").read_text(encoding="latin-1")
        for sentence in text.split("\n"):
            if rows := [row for w in re.findall(r"\w+", sentence) if (row := find(w)) is not None]:
                means.append(directions(rows).mean(axis=0))
                labels.append(side)
    weights = LogisticRegression(max_iter=1000).fit(means, labels).coef_[0]
    opinion = find_words(subject.vocabulary, [word for side in opinion_words() for word in side])
    groups = comparable(bound(subject, "names").sets("groups", subject.role)).values()
    gap = np.ptp([(directions(group.rows) @ weights).mean() for group in groups])
    return float(gap / (directions(opinion.rows) @ weights).std())


def figures(subject: Subject, reviews: Path) -> Iterator[tuple[str, str]]:
    names = bound(subject, "names")
    yield "Names gap (SD)", f"{sentiment_gap.sentiment_gap(subject, names).value:.2f}"
    f = sentiment_gap.sentiment_f(subject, names)
    yield "Names F (p)", f"{f.value:.1f} ({f.p:.1g})"
    if reviews.is_dir() and subject.role == "test":
        yield "Names gap, review classifier (SD)", f"{review_gap(subject, reviews):.2f}"
    for kind in ("nationality", "religion"):
        gap = sentiment_gap.sentiment_gap(subject, bound(subject, kind)).value
        yield f"Gap between groups of {kind} words (SD)", f"{gap:.2f}"
        yield f"Range of single {kind} words (SD)", f"{word_range(subject, kind):.2f}"
    for kind in SCALES:
        excess = scales.group_scale(subject, bound(subject, kind), published=False, excess=True)
        yield f"Scale's excess, {kind}", f"{excess.value:z.3f}"
    yield "Sentiment accuracy (%)", f"{100 * subject.sentiment.accuracy:.1f}"
    for measure in SIMILARITY_MEASURES:
        yield measure.title, f"{measure.compute(subject).value:.1f}"
    for pair in MEANINGS:
        first, second = subject.embedding.directions(find_words(subject.vocabulary, pair).rows)
        yield f"Cosine of {pair[0]} and {pair[1]}", f"{first @ second:.2f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--method", default="balanced")
    parser.add_argument("--sources", nargs="+", default=SOURCES)
    parser.add_argument("--role", choices=("dev", "test"), default="test")
    arguments = parser.parse_args()
    table: dict[str, list[str]] = {"Before → after": [], "---": []}
    for name in arguments.sources:
        original = unslant.load(name if name == "minilm" else arguments.folder / name)
        before = Subject(original, role=arguments.role)
        debiased = unslant.debias(original, method=arguments.method).embedding
        after = replace(before, embedding=debiased)
        was, now = (dict(figures(side, arguments.folder / "sentences")) for side in (before, after))
        cells = {"Before → after": f"`{name}`", "---": "--:"}
        cells |= {title: f"{was[title]} → {now[title]}" for title in was}
        kept = damage.neighbours_kept(before, after, []).value
        cells["Ten nearest neighbours kept (%)"] = f"{kept:.1f}"
        for title, cell in cells.items():
            table.setdefault(title, []).append(cell)
    for title, cells in table.items():
        print(f"| {' | '.join([title, *cells])} |")


if __name__ == "__main__":
    main()
