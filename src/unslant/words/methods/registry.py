"""Every method for word vectors. `--help` reads this, so a method is imported only to run."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from pkgutil import resolve_name
from typing import TYPE_CHECKING

from unslant.core.errors import UnslantError
from unslant.core.traits import EVERY_KIND

if TYPE_CHECKING:
    from unslant.core.embedding import Embedding
    from unslant.lexicon.binding import Binding
    from unslant.words.methods.settings import Fitted, Settings
    from unslant.words.methods.spared import Spared

DEFAULT_METHOD = "balanced"
DEFAULT_LAMBDA = 0.2


@dataclass(frozen=True)
class Method:
    name: str
    citation: str
    caveat: str
    function: str
    """`module:name` in this package, with the arguments and result of `fit`."""
    kinds: tuple[str, ...] = ("gender",)
    """The built-in specs that it takes when the user names none."""
    reads: tuple[str, ...] = ("components",)
    """Which of the settings that only some methods have."""
    keeps_lengths: bool = True

    spares: str | None = None
    """`module:name` of the function that tells which words it leaves gendered, if it leaves any."""

    def spared(self, embedding: "Embedding", binding: "Binding", settings: "Settings") -> "Spared":
        spared: Spared = resolve_name(f"{__package__}.{self.spares}")(embedding, binding, settings)
        return spared

    def fit(
        self, embedding: "Embedding", bindings: Sequence["Binding"], settings: "Settings"
    ) -> "Fitted":
        """Steps at full strength. The caller holds them to `strength`, `protect` and `only`."""
        fitted: Fitted = resolve_name(f"{__package__}.{self.function}")(
            embedding, bindings, settings
        )
        return fitted


METHODS = {
    method.name: method
    for method in (
        Method(
            "balanced",
            "Unslant",
            "It makes people's names much alike. It knows the names that test it from a list, and "
            "misses some on no list. Words for groups keep most of their gaps, and words that "
            "leaned the same way on gender stay close to each other.",
            "balanced:fit_balanced",
            spares="spared:by_balanced",
            kinds=EVERY_KIND,
        ),
        Method(
            "hard",
            "Bolukbasi et al. 2016; Manzini et al. 2019",
            "It removes one subspace for each kind of bias. Words that leaned the same way stay "
            "close to each other.",
            "hard:fit_hard",
            spares="spared:by_svm",
        ),
        Method(
            "soft",
            "Bolukbasi et al. 2016",
            "It shrinks the bias subspace in every word, those that rightly carry the trait too. "
            "Words that leaned the same way stay close to each other.",
            "soft:fit_soft",
            reads=("components", "lambda_"),
        ),
        Method(
            "conceptnet",
            "Speer 2017",
            "It removes only what its short lists of prejudices span, and it moves every word a "
            "little. Names are not among its default kinds.",
            "conceptnet:fit_conceptnet",
            kinds=("ethnicity", "nationality", "religion", "gender", "orientation", "age"),
            reads=(),
        ),
        Method(
            "double-hard",
            "Wang et al. 2020",
            "It centres every row and removes a principal component, so all similarities shift. "
            "A classifier can still tell which way a word leaned.",
            "double_hard:fit_double_hard",
        ),
        Method(
            "half-sibling",
            "Yang and Feng 2020",
            "It removes whatever neutral words share with the defining words, bias or not, and "
            "leaves part of the lean.",
            "half_sibling:fit_half_sibling",
            spares="spared:by_svm",
            reads=(),
        ),
        Method(
            "inlp",
            "Ravfogel et al. 2020",
            "It removes many dimensions from every word, those that rightly carry the trait too. "
            "A nonlinear classifier can still tell which way a word leaned.",
            "inlp:fit_inlp",
            keeps_lengths=False,
        ),
        Method(
            "leace",
            "Belrose et al. 2023",
            "It moves every word, those that rightly carry the trait too. Its guarantee covers "
            "only linear models and the rows that it was fitted on.",
            "leace:fit_leace",
            keeps_lengths=False,
        ),
        Method(
            "deep",
            "Unslant",
            "It changes a fifth or more of the nearest neighbours. With labels from another "
            "embedding, a classifier can still tell which way many words leaned.",
            "deep:fit_deep",
            spares="spared:by_balanced",
            kinds=EVERY_KIND,
        ),
    )
}


def method_names(given: str | Iterable[str], known: Collection[str] = METHODS) -> list[str]:
    """The methods of a chain such as `hard,leace`, in order."""
    parts = (given if isinstance(given, str) else ",".join(map(str, given))).split(",")
    chain = [name.strip().lower().replace("_", "-") for name in parts if name.strip()]
    for name in chain or [""]:
        if name not in known:
            raise UnslantError(f"No method is named {name!r}. Use {', '.join(known)}.")
    return chain
