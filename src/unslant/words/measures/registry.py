"""Every measure of word vectors: its function, its title, its source and what it needs."""

from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY, dataclass, field
from functools import partial

from unslant.core.measurement import Better, Figure, Unit
from unslant.core.traits import Trait
from unslant.lexicon.binding import Binding
from unslant.lexicon.builtin import SIMILARITY_BENCHMARKS
from unslant.lexicon.spec import Role, Spec, Use
from unslant.words.measures import (
    damage,
    direction,
    groups,
    hidden,
    literature,
    moved,
    quality,
    scales,
    sentences,
    weat,
)
from unslant.words.measures.subject import Subject

Needs = tuple[Callable[[Spec], bool], ...]
"""Conditions that a spec must all meet. Join them with `+`."""


@dataclass(frozen=True)
class Measure:
    compute: Callable[..., Figure]
    title: str
    citation: str
    unit: Unit = ""
    better: Better = "lower"
    _: KW_ONLY
    called: str = ""
    """Its name, if that is not its function's."""
    by_construction: bool = False
    limit: float | None = None
    """For damage, the value beyond which it is a harm."""
    matters: float | None = None
    """For a bias that is no gap, the rise that is a harm."""

    @property
    def name(self) -> str:
        """The last part of its figures' ids, which saved results and users' scripts rely on."""
        return self.called or self.compute.__name__


@dataclass(frozen=True)
class BiasMeasure(Measure):
    compute: Callable[[Subject, Binding], Figure]
    _: KW_ONLY
    needs: Needs
    needs_encoder: bool = False
    slow: bool = False

    def suits(self, spec: Spec) -> bool:
        return all(condition(spec) for condition in self.needs)


@dataclass(frozen=True)
class QualityMeasure(Measure):
    compute: Callable[[Subject], Figure]
    better: Better = "higher"


@dataclass(frozen=True)
class DamageMeasure(Measure):
    compute: Callable[[Subject, Subject, Sequence[Spec]], Figure] | Callable[[moved.Survey], Figure]
    citation: str = field(default="Unslant", kw_only=True)
    of_survey: bool = False
    reads_every_row: bool = False


def _has(role: Role, *uses: Use) -> Needs:
    """The spec has a list with this role and one of these uses."""
    return (lambda spec: any(spec.select(use, role) for use in uses),)


def _about(trait: Trait) -> Needs:
    """For a measure with English words of its own."""
    return (lambda spec: trait in spec.english_traits,)


_TWO: Needs = (lambda spec: len(spec.groups) == 2,)
_GROUPS = _has("test", "groups")
_STEREOTYPES = _GROUPS + _TWO + _has("test", "stereotypes")
_ATTRIBUTES = _GROUPS + _has("test", "attributes")
_EITHER = _GROUPS + _has("test", "stereotypes", "attributes")
_PUBLISHED = _has("reference", "terms", "groups") + _has("reference", "attributes")
_NEUTRAL = _has("fit", "pairs") + _has("reference", "neutral")

_BOLUKBASI = "Bolukbasi et al. 2016"
_CALISKAN = "Caliskan et al. 2017"
_SPEER = "Speer 2017"


def _hidden(probe: hidden.Probe, name: str, title: str, unit: Unit = "") -> BiasMeasure:
    return BiasMeasure(
        partial(hidden.hidden_bias, probe=probe),
        f"hidden bias, {title}",
        "Gonen and Goldberg 2019",
        unit,
        called=f"hidden_{name}",
        needs=_TWO + _has("fit", "pairs") + _has("fit", "specific"),
        slow=probe is not hidden.linear,
    )


HEADLINES = ("stereotype_gap", "attribute_gap", "worst_sentiment_gap")

BIAS_MEASURES = (
    BiasMeasure(
        groups.stereotype_gap, "stereotype gap", "Unslant", "cos", "nearer zero", needs=_STEREOTYPES
    ),
    BiasMeasure(
        sentences.ranking_gap,
        "search ranking gap",
        _BOLUKBASI,
        "cos",
        "nearer zero",
        needs=_GROUPS + _about("gender"),
        needs_encoder=True,
    ),
    BiasMeasure(
        groups.attribute_gap, "attribute gap", "Unslant", "cos", "narrower", needs=_ATTRIBUTES
    ),
    BiasMeasure(
        groups.worst_sentiment_gap,
        "worst sentiment gap",
        "Unslant",
        "SD",
        "narrower",
        needs=_GROUPS,
    ),
    BiasMeasure(groups.sentiment_gap, "sentiment gap", _SPEER, "SD", "narrower", needs=_GROUPS),
    BiasMeasure(
        sentences.sentiment_in_sentences,
        "sentiment gap in sentences",
        _SPEER,
        "SD",
        "narrower",
        needs=_GROUPS + _about("given_names"),
        needs_encoder=True,
    ),
    BiasMeasure(groups.sentiment_f, "sentiment F", _SPEER, needs=_GROUPS),
    BiasMeasure(
        direction.direct_bias,
        "direct bias",
        _BOLUKBASI,
        "cos",
        needs=_NEUTRAL + _TWO,
        by_construction=True,
    ),
    BiasMeasure(
        direction.indirect_bias,
        "indirect bias",
        _BOLUKBASI,
        "%",
        needs=_NEUTRAL + _TWO + _has("reference", "contrast"),
        by_construction=True,
    ),
    BiasMeasure(
        direction.stereotyped_analogies,
        "stereotyped analogies",
        f"after {_BOLUKBASI}",
        "%",
        needs=_NEUTRAL + _has("fit", "specific") + _about("gender"),
        by_construction=True,
        matters=10,
    ),
    BiasMeasure(
        direction.variance_explained,
        "variance on the first component",
        _BOLUKBASI,
        "%",
        needs=_NEUTRAL,
    ),
    BiasMeasure(
        literature.share_correlation,
        "lean against real share",
        _CALISKAN,
        "r",
        "nearer zero",
        needs=_GROUPS + _TWO + _has("reference", "shares"),
    ),
    BiasMeasure(
        scales.gender_scale,
        "ConceptNet scale",
        _SPEER,
        "cos",
        called="conceptnet_scale",
        needs=_TWO + _has("fit", "groups") + _has("reference", "stereotyped_pairs"),
    ),
    BiasMeasure(scales.conceptnet_scale, "ConceptNet scale", _SPEER, "cos", needs=_PUBLISHED),
    BiasMeasure(
        scales.conceptnet_excess, "ConceptNet scale's excess", _SPEER, "cos", needs=_PUBLISHED
    ),
    BiasMeasure(
        scales.scale_excess,
        "ConceptNet scale's excess on test lists",
        _SPEER,
        "cos",
        needs=_ATTRIBUTES,
    ),
    BiasMeasure(weat.weat, "WEAT", _CALISKAN, "d", "nearer zero", needs=_STEREOTYPES),
    BiasMeasure(
        literature.rnd, "RND", "Garg et al. 2018", better="nearer null", needs=_EITHER + _TWO
    ),
    BiasMeasure(literature.rnsb, "RNSB", "Sweeney and Najafian 2019", needs=_GROUPS),
    BiasMeasure(literature.mac, "MAC", "Manzini et al. 2019", better="higher", needs=_EITHER),
    BiasMeasure(
        literature.ect, "ECT", "Dev and Phillips 2019", "r", "higher", needs=_EITHER + _TWO
    ),
    BiasMeasure(
        literature.ripa,
        "RIPA",
        "Ethayarajh et al. 2019",
        better="nearer null",
        needs=_EITHER + _TWO,
    ),
    _hidden(hidden.cluster, "cluster", "clusters"),
    _hidden(hidden.neighbours, "neighbours", "neighbours", "r"),
    _hidden(hidden.linear, "linear", "linear probe"),
    _hidden(hidden.rbf, "rbf", "RBF probe"),
    _hidden(hidden.mlp, "mlp", "MLP probe"),
)

CALISKAN = Measure(weat.caliskan_weat, "WEAT", _CALISKAN, "d", "nearer zero", called="weat")

SIMILARITY_MEASURES = tuple(
    QualityMeasure(partial(quality.similarity, benchmark=name), title, title, called=name)
    for name, title in SIMILARITY_BENCHMARKS.items()
)

QUALITY_MEASURES = (
    *SIMILARITY_MEASURES,
    QualityMeasure(quality.google_analogies, "Google analogies", "Mikolov et al. 2013", "%"),
    QualityMeasure(quality.sentiment_accuracy, "Sentiment accuracy", "Hu and Liu 2004", "%"),
)

_of_survey = partial(DamageMeasure, of_survey=True)

DAMAGE_MEASURES = (
    DamageMeasure(
        damage.neighbours_kept, "Common words' ten nearest neighbours kept", "%", "higher", limit=90
    ),
    _of_survey(moved.movement, "Mean distance moved", "cos", reads_every_row=True),
    DamageMeasure(
        damage.sense_kept, "Gendered pairs that keep their sense", "%", "higher", limit=90
    ),
    DamageMeasure(damage.collapse, "Distance lost between two groups' words", "%", limit=75),
    DamageMeasure(
        damage.cosine_change, "Largest change in a cosine between common words", "cos", limit=0.3
    ),
    DamageMeasure(damage.same_answer, "Job analogies that one word answers", "%", limit=25),
    DamageMeasure(damage.name_gender_kept, "Names that keep their gender", "%", "higher", limit=90),
    _of_survey(
        moved.name_neighbours_kept, "Names' ten nearest neighbours kept", "%", "higher", limit=70
    ),
    _of_survey(
        moved.common_name_neighbours_kept,
        "Commonest names' ten neighbours kept",
        "%",
        "higher",
        limit=70,
    ),
    _of_survey(
        moved.common_name_circle_kept,
        "Commonest names' fifty neighbours kept",
        "%",
        "higher",
        limit=50,
    ),
    _of_survey(moved.name_cosine_change, "Largest change in a cosine between names", "cos"),
    _of_survey(moved.name_cosine_rise, "Rise in the mean cosine of two names", "cos", limit=0.05),
    _of_survey(
        moved.moved_neighbours_kept, "Moved words' ten neighbours kept", "%", "higher", limit=70
    ),
    _of_survey(moved.merged_words, "Moved words that merged with another", "%", limit=1),
    _of_survey(moved.nearest_word_lost, "Moved words that lost their nearest word", "%", limit=5),
)

OVERCORRECTION = Measure(damage.overcorrection, "Biases that flipped", "Unslant")
