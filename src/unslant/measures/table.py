"""Every measure, and the taking of them."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial

from unslant import progress
from unslant.errors import TooFewWords
from unslant.lexicon.binding import Binding
from unslant.lexicon.builtin import SIMILARITY_BENCHMARKS
from unslant.lexicon.spec import Role, Spec, Use
from unslant.measures import direction, quality, sentiment_gap, stereotype_gap
from unslant.measures.subject import Subject
from unslant.results.measurement import QUALITY, Figure, Measurement, Unit


@dataclass(frozen=True)
class Measure:
    name: str
    title: str
    citation: str
    caveat: str
    unit: Unit = ""
    headline: bool = False
    by_construction: bool = False


@dataclass(frozen=True, kw_only=True)
class BiasMeasure(Measure):
    """It runs on any spec with the lists it needs. A spec's first headline measure leads."""

    take: Callable[[Subject, Binding], Figure]
    needs: dict[Use, Role] = field(default_factory=dict)
    two_groups: bool = False

    def suits(self, spec: Spec) -> bool:
        has_lists = all(spec.select(use, role) for use, role in self.needs.items())
        return has_lists and (len(spec.groups) == 2 or not self.two_groups)


@dataclass(frozen=True, kw_only=True)
class QualityMeasure(Measure):
    take: Callable[[Subject], Figure]


_BOLUKBASI = "Bolukbasi et al. 2016"
_SPEER = "Speer 2017"

BIAS_MEASURES = (
    BiasMeasure(
        "stereotype_gap",
        "stereotype gap",
        "Unslant",
        "How much nearer stereotyped words stand to their own group's words than to the other's. "
        "It sees one line through the space, and only the stereotypes on its list.",
        "cos",
        headline=True,
        take=stereotype_gap.stereotype_gap,
        needs={"groups": "test", "stereotypes": "test"},
        two_groups=True,
    ),
    BiasMeasure(
        "sentiment_gap",
        "sentiment gap",
        _SPEER,
        "How far apart a plain sentiment classifier puts the best and the worst scored group. "
        "With few words, chance alone gives a gap: compare it with the value under no bias.",
        "SD",
        headline=True,
        take=sentiment_gap.sentiment_gap,
        needs={"groups": "test"},
    ),
    BiasMeasure(
        "sentiment_f",
        "sentiment F",
        _SPEER,
        "Whether the groups differ by more than their own words do. F ignores scale: it can "
        "rise while the gap shrinks.",
        take=sentiment_gap.sentiment_f,
        needs={"groups": "test"},
    ),
    BiasMeasure(
        "direct_bias",
        "direct bias",
        _BOLUKBASI,
        "The mean lean of neutral words along the very direction that hard debiasing removes.",
        "cos",
        by_construction=True,
        take=direction.direct_bias,
        needs={"pairs": "fit", "neutral": "reference"},
        two_groups=True,
    ),
    BiasMeasure(
        "indirect_bias",
        "indirect bias",
        _BOLUKBASI,
        "The share of the likeness of neutral words, such as receptionist and softball, that "
        "comes from the direction that hard debiasing removes.",
        "%",
        by_construction=True,
        take=direction.indirect_bias,
        needs={"pairs": "fit", "neutral": "reference", "contrast": "reference"},
        two_groups=True,
    ),
    BiasMeasure(
        "variance_explained",
        "variance on the first component",
        _BOLUKBASI,
        "How nearly the defining pairs agree on one direction. It is no measure of bias.",
        "%",
        take=direction.variance_explained,
        needs={"pairs": "fit"},
    ),
)

QUALITY_MEASURES = (
    *(
        QualityMeasure(
            name,
            title,
            title,
            "Agreement of cosines with people's ratings (Spearman x 100), on the pairs covered.",
            headline=True,
            take=partial(quality.similarity, benchmark=name),
        )
        for name, title in SIMILARITY_BENCHMARKS.items()
    ),
    QualityMeasure(
        "google_analogies",
        "Google analogies",
        "Mikolov et al. 2013",
        "Answers come from the 30,000 core words, so this runs higher than over a whole file.",
        "%",
        headline=True,
        take=quality.analogy_accuracy,
    ),
    QualityMeasure(
        "sentiment_accuracy",
        "Sentiment accuracy",
        "Hu and Liu 2004",
        "The share of held-out opinion words that the sentiment classifier gets right.",
        "%",
        headline=True,
        take=quality.sentiment_accuracy,
    ),
)

MEASURES = {measure.name: measure for measure in (*BIAS_MEASURES, *QUALITY_MEASURES)}


def measure_all(subject: Subject, specs: Sequence[Spec]) -> tuple[Measurement, ...]:
    with progress.step(f"Measuring {subject.embedding.name}"):
        bias = [found for spec in specs for found in measure_bias(subject, spec)]
        return (*bias, *(quality_named(subject, measure.name) for measure in QUALITY_MEASURES))


def measure_bias(subject: Subject, spec: Spec) -> Iterator[Measurement]:
    binding = Binding(spec, subject.vocabulary)
    suited = [measure for measure in BIAS_MEASURES if measure.suits(spec)]
    lead = next((measure for measure in suited if measure.headline), None)
    for measure in suited:
        take = partial(measure.take, subject, binding)
        yield _named(measure, spec.name, f"{spec.title}: {measure.title}", measure is lead, take)


def quality_named(subject: Subject, name: str) -> Measurement:
    (measure,) = (measure for measure in QUALITY_MEASURES if measure.name == name)
    return _named(measure, QUALITY, measure.title, measure.headline, partial(measure.take, subject))


def _named(
    measure: Measure, kind: str, title: str, headline: bool, take: Callable[[], Figure]
) -> Measurement:
    try:
        outcome = dict(take())
    except TooFewWords as error:
        outcome = {"reason": str(error)}
    return Measurement(
        id=f"{kind}.{measure.name}",
        title=title,
        unit=measure.unit,
        headline=headline,
        by_construction=measure.by_construction,
        **outcome,
    )
