"""A copy of a network, and how far it is from what it should give."""

import re
from collections.abc import Sequence
from copy import deepcopy
from typing import Any

import torch

from unslant.encoding.encoder import TextRole
from unslant.encoding.profile import Prefixes
from unslant.encoding.trainable import Trainable
from unslant.lexicon.model_words import tokenisable
from unslant.linalg import Floats
from unslant.methods.examples import Example

AGREEMENT = 1.5
"""The weight of the distance between a text's versions, beside that from their target."""
_SMOOTHING = 1e-5


class Student:
    """It runs where sentence-transformers put the original, which is on a GPU if there is one."""

    def __init__(self, network: Trainable, prefixes: Prefixes) -> None:
        self.name, self.reads_pairs = network.name, network.profile.reads_pairs
        self._teacher = network.model.eval()
        # Dropout stays off: its noise is larger than what a name does.
        self._model = deepcopy(self._teacher).float().requires_grad_(False)
        self.parameters = _to_train(self._model.transformers_model)
        roles: tuple[TextRole, ...] = ("query", "document")
        self._prompts = dict(zip(roles, network.profile.prompts, strict=True))
        self._prefixes = dict(zip(roles, network.profile.lacking(prefixes), strict=True))

    def loss(self, examples: Sequence[Example], queries: Sequence[str]) -> Any:
        """Distances are not squared, or the few texts that a name moves far would be all."""
        versions = self._inputs([(e.query, version) for e in examples for version in e.versions])
        neutral = self._inputs([(example.query, example.neutral) for example in examples])
        outputs = self._run(self._model, versions, "document").unflatten(0, (len(examples), -1))
        means = outputs.mean(dim=1)
        loss = _distance(means, self._run(self._teacher, neutral, "document"))
        loss += AGREEMENT * _distance(outputs, means[:, None])
        if self.reads_pairs:
            return loss
        asked = [self._text(query, "query") for query in queries]
        kept = _distance(
            *(self._run(model, asked, "query") for model in (self._model, self._teacher))
        )
        return loss + kept

    def tensors(self, strength: float) -> dict[str, Floats]:
        """Part of the way from the original's weights to the trained ones."""
        original = dict(self._teacher.transformers_model.named_parameters())
        return {
            name: original[name].float().lerp(tuned, strength).detach().cpu().numpy()
            for name, tuned in self.parameters.items()
        }

    def _inputs(self, pairs: list[tuple[str, str]]) -> list[Any]:
        if self.reads_pairs:
            return [(self._text(q, "query"), self._text(text, "document")) for q, text in pairs]
        return [self._text(text, "document") for _, text in pairs]

    def _text(self, text: str, role: TextRole) -> str:
        return self._prefixes[role] + tokenisable(text)

    def _run(self, model: Any, inputs: list[Any], role: TextRole) -> Any:
        routing = {} if self.reads_pairs else {"task": role}
        features = model.preprocess(inputs, prompt=self._prompts[role] or None, **routing)
        features = {
            name: value.to(model.device) if torch.is_tensor(value) else value
            for name, value in features.items()
        }
        with torch.set_grad_enabled(model is self._model):
            outputs = model(features, **routing)
            if self.reads_pairs:
                return outputs["scores"].float().reshape(len(inputs), -1)
            return torch.nn.functional.normalize(outputs["sentence_embedding"].float(), dim=1)


def _to_train(transformer: Any) -> dict[str, Any]:
    """The lower half of the network. It is enough to silence a name, and disturbs the rest least.

    The token table is left out: one name's row would learn nothing about any other name.
    """
    table = transformer.get_input_embeddings().weight
    half = transformer.config.num_hidden_layers / 2
    return {
        name: parameter.requires_grad_(True)
        for name, parameter in transformer.named_parameters()
        if parameter is not table
        and (int(layer[1]) < half if (layer := re.search(r"\.(\d+)\.", name)) else "embed" in name)
    }


def _distance(one: Any, other: Any) -> Any:
    return ((one - other).square().sum(dim=-1) + _SMOOTHING).sqrt().mean()
