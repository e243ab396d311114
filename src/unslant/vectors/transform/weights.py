"""The result of tuning. It acts before there is a vector, so it can convert no stored one."""

from dataclasses import dataclass

from unslant.core.errors import UnslantError
from unslant.core.linalg import Floats
from unslant.vectors.transform.gate import Words
from unslant.vectors.transform.steps import Step

ONLY_FOR_ITS_MODEL = (
    "This transform holds a tuned model's weights, so it applies only to the model that it was "
    "trained from. Embed the texts again with the tuned model or, to convert stored vectors, fit a "
    "map with `--method counterfactual`."
)


@dataclass(frozen=True, eq=False)
class Weights(Step):
    """New values for some of a transformer's tensors."""

    tensors: dict[str, Floats]
    base: str
    """The fingerprint of the model that they were trained from."""

    def apply(self, words: Words, rows: Floats) -> Floats:
        raise UnslantError(ONLY_FOR_ITS_MODEL)

    def fits(self, dimensions: int) -> bool:
        return True
