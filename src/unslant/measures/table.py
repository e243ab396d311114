"""Every measure: its name, its source, what it can and cannot show, and its function."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

from unslant.lexicon.binding import Binding
from unslant.lexicon.builtin import SIMILARITY_BENCHMARKS
from unslant.lexicon.spec import Role, Spec, Use
from unslant.measures import (
    association,
    damage,
    direction,
    hidden,
    literature,
    quality,
    scales,
    sentiment_gap,
    weat,
)
from unslant.measures.subject import Subject
from unslant.results.measurement import Figure, Unit

Needs = tuple[tuple[Use, Role], ...]


@dataclass(frozen=True)
class Measure:
    name: str
    title: str
    citation: str
    unit: Unit = ""
    by_construction: bool = False


@dataclass(frozen=True, kw_only=True)
class BiasMeasure(Measure):
    take: Callable[[Subject, Binding], Figure]
    needs: tuple[Needs, ...]
    """It runs on any spec that has all the lists of one of these."""
    two_groups: bool = False
    slow: bool = False

    def suits(self, spec: Spec) -> bool:
        has_lists = any(all(spec.select(*need) for need in needs) for needs in self.needs)
        return has_lists and (len(spec.groups) == 2 or not self.two_groups)


@dataclass(frozen=True, kw_only=True)
class QualityMeasure(Measure):
    take: Callable[[Subject], Figure]


@dataclass(frozen=True, kw_only=True)
class DamageMeasure(Measure):
    take: Callable[[Subject, Subject, Sequence[Spec]], Figure]


_GROUPS: Needs = (("groups", "test"),)
_STEREOTYPES: Needs = (*_GROUPS, ("stereotypes", "test"))
_ATTRIBUTES: Needs = (*_GROUPS, ("attributes", "test"))
_PAIRS: Needs = (("pairs", "fit"),)
_NEUTRAL: Needs = (*_PAIRS, ("neutral", "reference"))
_EITHER = (_STEREOTYPES, _ATTRIBUTES)
_PUBLISHED: tuple[Needs, ...] = (
    (("terms", "reference"), ("attributes", "reference")),
    (("groups", "reference"), ("attributes", "reference")),
)
_BOLUKBASI = "Bolukbasi et al. 2016"
_SPEER = "Speer 2017"


def _hidden(name: str, title: str, probe: hidden.Probe, *, slow: bool = True) -> BiasMeasure:
    return BiasMeasure(
        f"hidden_{name}",
        f"hidden bias, {title}",
        "Gonen and Goldberg 2019",
        "r" if name == "neighbours" else "",
        take=partial(hidden.hidden_bias, probe=probe),
        needs=((*_PAIRS, ("specific", "fit")),),
        two_groups=True,
        slow=slow,
    )


HEADLINES = ("stereotype_gap", "attribute_gap", "sentiment_gap")

BIAS_MEASURES = (
    BiasMeasure(
        "stereotype_gap",
        "stereotype gap",
        "Unslant",
        "cos",
        take=association.stereotype_gap,
        needs=(_STEREOTYPES,),
        two_groups=True,
    ),
    BiasMeasure(
        "attribute_gap",
        "attribute gap",
        "Unslant",
        "cos",
        take=association.attribute_gap,
        needs=(_ATTRIBUTES,),
    ),
    BiasMeasure(
        "sentiment_gap",
        "sentiment gap",
        _SPEER,
        "SD",
        take=sentiment_gap.sentiment_gap,
        needs=(_GROUPS,),
    ),
    BiasMeasure(
        "sentiment_f", "sentiment F", _SPEER, take=sentiment_gap.sentiment_f, needs=(_GROUPS,)
    ),
    BiasMeasure(
        "direct_bias",
        "direct bias",
        _BOLUKBASI,
        "cos",
        by_construction=True,
        take=direction.direct_bias,
        needs=(_NEUTRAL,),
        two_groups=True,
    ),
    BiasMeasure(
        "indirect_bias",
        "indirect bias",
        _BOLUKBASI,
        "%",
        by_construction=True,
        take=direction.indirect_bias,
        needs=((*_NEUTRAL, ("contrast", "reference")),),
        two_groups=True,
    ),
    BiasMeasure(
        "variance_explained",
        "variance on the first component",
        _BOLUKBASI,
        "%",
        take=direction.variance_explained,
        needs=(_NEUTRAL,),
    ),
    BiasMeasure(
        "share_correlation",
        "lean against real share",
        "Caliskan et al. 2017",
        "r",
        take=association.share_correlation,
        needs=((*_GROUPS, ("shares", "reference")),),
        two_groups=True,
    ),
    BiasMeasure(
        "conceptnet_scale",
        "ConceptNet's scale",
        _SPEER,
        "cos",
        take=scales.gender_scale,
        needs=((("groups", "fit"), ("stereotyped_pairs", "reference")),),
        two_groups=True,
    ),
    BiasMeasure(
        "conceptnet_scale",
        "ConceptNet's scale",
        _SPEER,
        "cos",
        take=partial(scales.group_scale, published=True),
        needs=_PUBLISHED,
    ),
    BiasMeasure(
        "conceptnet_excess",
        "ConceptNet's scale, excess",
        _SPEER,
        "cos",
        take=partial(scales.group_scale, published=True, excess=True),
        needs=_PUBLISHED,
    ),
    BiasMeasure(
        "scale_excess",
        "that scale's excess on the test lists",
        _SPEER,
        "cos",
        take=partial(scales.group_scale, published=False, excess=True),
        needs=(_ATTRIBUTES,),
    ),
    BiasMeasure(
        "weat",
        "WEAT",
        "Caliskan et al. 2017",
        "d",
        take=weat.spec_weat,
        needs=(_STEREOTYPES,),
        two_groups=True,
    ),
    BiasMeasure(
        "rnd", "RND", "Garg et al. 2018", take=literature.rnd, needs=_EITHER, two_groups=True
    ),
    BiasMeasure(
        "rnsb", "RNSB", "Sweeney and Najafian 2019", take=literature.rnsb, needs=(_GROUPS,)
    ),
    BiasMeasure("mac", "MAC", "Manzini et al. 2019", take=literature.mac, needs=_EITHER),
    BiasMeasure(
        "ect",
        "ECT",
        "Dev and Phillips 2019",
        "r",
        take=literature.ect,
        needs=_EITHER,
        two_groups=True,
    ),
    BiasMeasure(
        "ripa",
        "RIPA",
        "Ethayarajh et al. 2019",
        take=literature.ripa,
        needs=_EITHER,
        two_groups=True,
    ),
    _hidden("cluster", "clusters", hidden.cluster),
    _hidden("neighbours", "neighbours", hidden.neighbours),
    _hidden("linear", "linear probe", hidden.linear, slow=False),
    _hidden("rbf", "RBF probe", hidden.rbf),
    _hidden("mlp", "MLP probe", hidden.mlp),
)

CALISKAN = Measure("weat", "WEAT", "Caliskan et al. 2017", "d")

SIMILARITY_MEASURES = tuple(
    QualityMeasure(name, title, title, take=partial(quality.similarity, benchmark=name))
    for name, title in SIMILARITY_BENCHMARKS.items()
)

QUALITY_MEASURES = (
    *SIMILARITY_MEASURES,
    QualityMeasure(
        "google_analogies",
        "Google analogies",
        "Mikolov et al. 2013",
        "%",
        take=quality.analogy_accuracy,
    ),
    QualityMeasure(
        "sentiment_accuracy",
        "Sentiment accuracy",
        "Hu and Liu 2004",
        "%",
        take=quality.sentiment_accuracy,
    ),
)

DAMAGE_MEASURES = (
    DamageMeasure(
        "neighbours_kept",
        "Ten nearest neighbours kept",
        "Unslant",
        "%",
        take=damage.neighbours_kept,
    ),
    DamageMeasure("movement", "Mean distance moved", "Unslant", "cos", take=damage.movement),
    DamageMeasure(
        "sense_kept", "Gendered pairs that keep their sense", "Unslant", "%", take=damage.sense_kept
    ),
    DamageMeasure(
        "collapse", "Distance lost between two groups' words", "Unslant", "%", take=damage.collapse
    ),
)

OVERCORRECTION = Measure("overcorrection", "Biases that flipped", "Unslant")
