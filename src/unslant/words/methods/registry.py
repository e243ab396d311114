"""Every method for word vectors. `--help` reads this, so a method is imported only to run."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass

from unslant.core.errors import UnslantError
from unslant.core.traits import EVERY_KIND

DEFAULT_METHOD = "balanced"
DEFAULT_LAMBDA = 0.2


@dataclass(frozen=True)
class Method:
    name: str
    function: str
    """`module:name` in this package. It takes an `Embedding`, `Binding`s, the `Settings` and its
    `options`, and returns `Fitted` steps at full strength."""
    options: tuple[str, ...] = ()
    """The keywords that it takes, of `components`, `lambda_` and `cross_validate`."""
    kinds: tuple[str, ...] = ("gender",)
    """The built-in specs that it treats when the user names none."""
    per_kind: bool = False
    """Whether the function takes one `Binding`, and so is called once for each."""
    keeps_lengths: bool = True


_WITH_CLASSIFIER = ("components", "cross_validate")
_NUMBERBATCH_KINDS = ("ethnicity", "nationality", "religion", "gender", "orientation", "age")

METHODS = {
    method.name: method
    for method in (
        Method("balanced", "balanced:fit_balanced", _WITH_CLASSIFIER, kinds=EVERY_KIND),
        Method("hard", "hard:fit_hard", _WITH_CLASSIFIER, per_kind=True),
        Method("soft", "soft:fit_soft", ("components", "lambda_"), per_kind=True),
        Method("conceptnet", "conceptnet:fit_conceptnet", kinds=_NUMBERBATCH_KINDS),
        Method("double-hard", "double_hard:fit_double_hard", _WITH_CLASSIFIER, per_kind=True),
        Method("half-sibling", "half_sibling:fit_half_sibling", ("cross_validate",), per_kind=True),
        Method("inlp", "inlp:fit_inlp", ("components",), keeps_lengths=False),
        Method("leace", "leace:fit_leace", ("components",), keeps_lengths=False),
        Method("deep", "deep:fit_deep", _WITH_CLASSIFIER, kinds=EVERY_KIND),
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
