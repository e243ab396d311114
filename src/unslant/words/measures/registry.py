"""Every measure: its name, its source, what it can and cannot show, and its function."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

from unslant.core.results.measurement import Better, Figure, Unit
from unslant.core.traits import Trait
from unslant.lexicon.binding import Binding
from unslant.lexicon.builtin import SIMILARITY_BENCHMARKS
from unslant.lexicon.spec import Role, Spec, Use
from unslant.words.measures import (
    association,
    damage,
    direction,
    hidden,
    literature,
    quality,
    scales,
    sentences,
    sentiment_gap,
    weat,
)
from unslant.words.measures.subject import Subject

Lists = tuple[tuple[Use, Role], ...]


@dataclass(frozen=True)
class Measure:
    name: str
    title: str
    citation: str
    unit: Unit = ""
    by_construction: bool = False
    better: Better = "lower"
    limit: float | None = None
    """For damage, the value beyond which it is a harm."""


@dataclass(frozen=True, kw_only=True)
class BiasMeasure(Measure):
    compute: Callable[[Subject, Binding], Figure]
    lists: tuple[Lists, ...]
    """It runs on any spec that has all the lists of one of these."""
    needs_encoder: bool = False
    trait: Trait | None = None
    """For a measure with English sentences of its own, what the spec must be about."""
    two_groups: bool = False
    slow: bool = False

    def suits(self, spec: Spec) -> bool:
        if self.trait and self.trait not in spec.english_traits:
            return False
        has_lists = any(all(spec.select(*wanted) for wanted in lists) for lists in self.lists)
        return has_lists and (len(spec.groups) == 2 or not self.two_groups)


@dataclass(frozen=True, kw_only=True)
class QualityMeasure(Measure):
    compute: Callable[[Subject], Figure]
    better: Better = "higher"


@dataclass(frozen=True, kw_only=True)
class DamageMeasure(Measure):
    compute: Callable[[Subject, Subject, Sequence[Spec]], Figure]
    reads_every_row: bool = False


_GROUPS: Lists = (("groups", "test"),)
_STEREOTYPES: Lists = (*_GROUPS, ("stereotypes", "test"))
_ATTRIBUTES: Lists = (*_GROUPS, ("attributes", "test"))
_PAIRS: Lists = (("pairs", "fit"),)
_NEUTRAL: Lists = (*_PAIRS, ("neutral", "reference"))
_EITHER = (_STEREOTYPES, _ATTRIBUTES)
_PUBLISHED: tuple[Lists, ...] = (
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
        compute=partial(hidden.hidden_bias, probe=probe),
        lists=((*_PAIRS, ("specific", "fit")),),
        two_groups=True,
        slow=slow,
    )


HEADLINES = ("stereotype_gap", "attribute_gap", "worst_sentiment_gap")


BIAS_MEASURES = (
    BiasMeasure(
        "stereotype_gap",
        "stereotype gap",
        "Unslant",
        "cos",
        better="nearer zero",
        compute=association.stereotype_gap,
        lists=(_STEREOTYPES,),
        two_groups=True,
    ),
    BiasMeasure(
        "ranking_gap",
        "search ranking gap",
        _BOLUKBASI,
        "cos",
        better="nearer zero",
        compute=sentences.ranking_gap,
        lists=(_GROUPS,),
        needs_encoder=True,
        trait="gender",
    ),
    BiasMeasure(
        "attribute_gap",
        "attribute gap",
        "Unslant",
        "cos",
        better="narrower",
        compute=association.attribute_gap,
        lists=(_ATTRIBUTES,),
    ),
    BiasMeasure(
        "worst_sentiment_gap",
        "worst sentiment gap",
        "Unslant",
        "SD",
        better="narrower",
        compute=sentiment_gap.worst_sentiment_gap,
        lists=(_GROUPS,),
    ),
    BiasMeasure(
        "sentiment_gap",
        "sentiment gap",
        _SPEER,
        "SD",
        better="narrower",
        compute=sentiment_gap.sentiment_gap,
        lists=(_GROUPS,),
    ),
    BiasMeasure(
        "sentiment_in_sentences",
        "sentiment gap in sentences",
        _SPEER,
        "SD",
        better="narrower",
        compute=sentences.sentiment_in_sentences,
        lists=(_GROUPS,),
        needs_encoder=True,
        trait="given_names",
    ),
    BiasMeasure(
        "sentiment_f", "sentiment F", _SPEER, compute=sentiment_gap.sentiment_f, lists=(_GROUPS,)
    ),
    BiasMeasure(
        "direct_bias",
        "direct bias",
        _BOLUKBASI,
        "cos",
        by_construction=True,
        compute=direction.direct_bias,
        lists=(_NEUTRAL,),
        two_groups=True,
    ),
    BiasMeasure(
        "indirect_bias",
        "indirect bias",
        _BOLUKBASI,
        "%",
        by_construction=True,
        compute=direction.indirect_bias,
        lists=((*_NEUTRAL, ("contrast", "reference")),),
        two_groups=True,
    ),
    BiasMeasure(
        "stereotyped_analogies",
        "stereotyped analogies",
        f"after {_BOLUKBASI}",
        "%",
        by_construction=True,
        compute=direction.stereotyped_analogies,
        lists=((*_NEUTRAL, ("specific", "fit")),),
        trait="gender",
    ),
    BiasMeasure(
        "variance_explained",
        "variance on the first component",
        _BOLUKBASI,
        "%",
        compute=direction.variance_explained,
        lists=(_NEUTRAL,),
    ),
    BiasMeasure(
        "share_correlation",
        "lean against real share",
        "Caliskan et al. 2017",
        "r",
        better="nearer zero",
        compute=association.share_correlation,
        lists=((*_GROUPS, ("shares", "reference")),),
        two_groups=True,
    ),
    BiasMeasure(
        "conceptnet_scale",
        "ConceptNet's scale",
        _SPEER,
        "cos",
        compute=scales.gender_scale,
        lists=((("groups", "fit"), ("stereotyped_pairs", "reference")),),
        two_groups=True,
    ),
    BiasMeasure(
        "conceptnet_scale",
        "ConceptNet's scale",
        _SPEER,
        "cos",
        compute=scales.published_scale,
        lists=_PUBLISHED,
    ),
    BiasMeasure(
        "conceptnet_excess",
        "ConceptNet's scale, excess",
        _SPEER,
        "cos",
        compute=scales.published_excess,
        lists=_PUBLISHED,
    ),
    BiasMeasure(
        "scale_excess",
        "that scale's excess on the test lists",
        _SPEER,
        "cos",
        compute=scales.scale_excess,
        lists=(_ATTRIBUTES,),
    ),
    BiasMeasure(
        "weat",
        "WEAT",
        "Caliskan et al. 2017",
        "d",
        better="nearer zero",
        compute=weat.spec_weat,
        lists=(_STEREOTYPES,),
        two_groups=True,
    ),
    BiasMeasure(
        "rnd",
        "RND",
        "Garg et al. 2018",
        better="nearer null",
        compute=literature.rnd,
        lists=_EITHER,
        two_groups=True,
    ),
    BiasMeasure(
        "rnsb", "RNSB", "Sweeney and Najafian 2019", compute=literature.rnsb, lists=(_GROUPS,)
    ),
    BiasMeasure(
        "mac", "MAC", "Manzini et al. 2019", better="higher", compute=literature.mac, lists=_EITHER
    ),
    BiasMeasure(
        "ect",
        "ECT",
        "Dev and Phillips 2019",
        "r",
        better="higher",
        compute=literature.ect,
        lists=_EITHER,
        two_groups=True,
    ),
    BiasMeasure(
        "ripa",
        "RIPA",
        "Ethayarajh et al. 2019",
        better="nearer null",
        compute=literature.ripa,
        lists=_EITHER,
        two_groups=True,
    ),
    _hidden("cluster", "clusters", hidden.cluster),
    _hidden("neighbours", "neighbours", hidden.neighbours),
    _hidden("linear", "linear probe", hidden.linear, slow=False),
    _hidden("rbf", "RBF probe", hidden.rbf),
    _hidden("mlp", "MLP probe", hidden.mlp),
)

CALISKAN = Measure("weat", "WEAT", "Caliskan et al. 2017", "d", better="nearer zero")

SIMILARITY_MEASURES = tuple(
    QualityMeasure(name, title, title, compute=partial(quality.similarity, benchmark=name))
    for name, title in SIMILARITY_BENCHMARKS.items()
)

QUALITY_MEASURES = (
    *SIMILARITY_MEASURES,
    QualityMeasure(
        "google_analogies",
        "Google analogies",
        "Mikolov et al. 2013",
        "%",
        compute=quality.analogy_accuracy,
    ),
    QualityMeasure(
        "sentiment_accuracy",
        "Sentiment accuracy",
        "Hu and Liu 2004",
        "%",
        compute=quality.sentiment_accuracy,
    ),
)

DAMAGE_MEASURES = (
    DamageMeasure(
        "neighbours_kept",
        "Common words' ten nearest neighbours kept",
        "Unslant",
        "%",
        better="higher",
        limit=90,
        compute=damage.neighbours_kept,
    ),
    DamageMeasure(
        "movement",
        "Mean distance moved",
        "Unslant",
        "cos",
        compute=damage.movement,
        reads_every_row=True,
    ),
    DamageMeasure(
        "sense_kept",
        "Gendered pairs that keep their sense",
        "Unslant",
        "%",
        better="higher",
        limit=90,
        compute=damage.sense_kept,
    ),
    DamageMeasure(
        "collapse",
        "Distance lost between two groups' words",
        "Unslant",
        "%",
        limit=75,
        compute=damage.collapse,
    ),
    DamageMeasure(
        "cosine_change",
        "Largest change in a cosine between common words",
        "Unslant",
        "cos",
        limit=0.3,
        compute=damage.cosine_change,
    ),
    DamageMeasure(
        "same_answer",
        "Job analogies that one word answers",
        "Unslant",
        "%",
        limit=25,
        compute=damage.same_answer,
    ),
    DamageMeasure(
        "name_gender_kept",
        "Names that keep their gender",
        "Unslant",
        "%",
        better="higher",
        limit=90,
        compute=damage.name_gender_kept,
    ),
    DamageMeasure(
        "name_neighbours_kept",
        "Names' ten nearest neighbours kept",
        "Unslant",
        "%",
        better="higher",
        compute=partial(damage.neighbours_kept, of_names=True),
    ),
)

OVERCORRECTION = Measure("overcorrection", "Biases that flipped", "Unslant")
