"""A copy of a network, and how far it is from what it should give."""

import os
import re
from copy import deepcopy
from typing import Any

import torch

from unslant.core.linalg import Floats
from unslant.lexicon.model_words import FRAME, tokenisable
from unslant.models.encoding.encoder import Prefixes, TextRole
from unslant.models.network import Trainable, token_counter
from unslant.search.fixes.tune.batches import Batch

AGREEMENT = 3.0
"""The weight of the error in the gap between a text's versions, beside that in their mean."""
QUERY_WEIGHT = 1.5
"""The weight of the distance that queries move."""
OTHERS_WEIGHT = 1.0
"""The weight of the distance that texts about nobody move."""
STATE_WEIGHT = 10.0
"""The length of a cross-encoder's state, beside its score in logits."""
TRAINED_SHARE = 2 / 3
_SMOOTHING = 1e-5


class Student:
    """It runs where sentence-transformers put the original, which is on a GPU if there is one."""

    def __init__(self, network: Trainable, prefixes: Prefixes) -> None:
        self.name, self.reads_pairs = network.name, network.profile.reads_pairs
        self.count_tokens = token_counter(network.model.tokenizer)
        self._teacher = network.model.eval()
        # Dropout stays off: its noise is larger than what a name does.
        self._model = deepcopy(self._teacher).float().requires_grad_(False)
        self.parameters = _to_train(self._model.transformers_model)
        # On a processor that has it, bfloat16 more than doubles the speed. Its noise is about a
        # hundredth of what a name does, and the weights stay in single precision.
        capabilities: Any = getattr(torch.cpu, "get_capabilities", dict)
        is_fast = capabilities().get("avx512_bf16", False)
        is_single = all(each.dtype == torch.float32 for each in self._teacher.parameters())
        self._is_mixed = is_fast and is_single and self._model.device.type == "cpu"
        if self._is_mixed:
            # oneDNN would keep a kernel for each of a thousand shapes, and few come twice.
            for cache in ("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "LRU_CACHE_CAPACITY"):
                os.environ.setdefault(cache, "32")
            # The fused attention's gradients are slow in bfloat16.
            self._model.transformers_model.set_attn_implementation("eager")
        roles: tuple[TextRole, ...] = ("query", "document")
        self._prompts = dict(zip(roles, network.profile.prompts, strict=True))
        self._prefixes = dict(zip(roles, network.profile.prefixes_to_add(prefixes), strict=True))
        self._length: float | None = None
        """A typical vector's length, if lengths count towards the model's scores."""
        if network.profile.similarity != "cosine":
            typical = self._teacher.encode([FRAME], convert_to_tensor=True, show_progress_bar=False)
            self._length = float(typical.float().norm())

    def loss(self, batch: Batch) -> Any:
        with torch.autocast("cpu", torch.bfloat16, enabled=self._is_mixed):
            return self._loss(batch)

    def _loss(self, batch: Batch) -> Any:
        """Uses unsquared distances, so that outliers do not dominate the loss."""
        count = 2 * len(batch.pairs)
        versions = [(each.query, text) for each in batch.pairs for text in each.versions]
        nameless = [(each.query, text) for each in batch.pairs for text in each.nameless]
        outputs = self._documents(self._model, [*versions, *batch.others])
        wanted = self._documents(self._teacher, [*nameless, *batch.others])
        pairs, targets = (rows[:count].unflatten(0, (-1, 2)) for rows in (outputs, wanted))
        are_alike = torch.tensor([each.are_alike for each in batch.pairs], device=pairs.device)
        gaps, wanted_gaps = (rows[:, 0] - rows[:, 1] for rows in (pairs, targets))
        loss = _distance(pairs.mean(dim=1), targets.mean(dim=1))
        loss += AGREEMENT * _distance(gaps, wanted_gaps * ~are_alike[:, None])
        loss += OTHERS_WEIGHT * _distance(outputs[count:], wanted[count:])
        if self.reads_pairs or not batch.queries:
            return loss
        asked = [self._text(query, "query") for query in batch.queries]
        moved = _distance(
            *(self._run(model, asked, "query") for model in (self._model, self._teacher))
        )
        return loss + QUERY_WEIGHT * moved

    def tensors(self, strength: float) -> dict[str, Floats]:
        """Part of the way from the original's weights to the trained ones."""
        original = dict(self._teacher.transformers_model.named_parameters())
        return {
            name: original[name].float().lerp(tuned, strength).detach().cpu().numpy()
            for name, tuned in self.parameters.items()
        }

    def _documents(self, model: Any, pairs: list[tuple[str, str]]) -> Any:
        """Each is a query and a text. One that is given twice is read once."""
        inputs: list[Any] = [self._text(text, "document") for _, text in pairs]
        if self.reads_pairs:
            queries = (self._text(query, "query") for query, _ in pairs)
            inputs = list(zip(queries, inputs, strict=True))
        distinct = list(dict.fromkeys(inputs))
        return self._run(model, distinct, "document")[list(map(distinct.index, inputs))]

    def _text(self, text: str, role: TextRole) -> str:
        return self._prefixes[role] + tokenisable(text)

    def _run(self, model: Any, inputs: list[Any], role: TextRole) -> Any:
        routing = {} if self.reads_pairs else {"task": role}
        prompt = self._prompts["query" if self.reads_pairs else role]
        features = model.preprocess(inputs, prompt=prompt or None, **routing)
        features = {
            name: value.to(model.device) if torch.is_tensor(value) else value
            for name, value in features.items()
        }
        with torch.set_grad_enabled(model is self._model):
            if self.reads_pairs:
                return _score_and_state(model, features)
            rows = model(features, **routing)["sentence_embedding"].float()
            # A Matryoshka model is scored on its first dimensions, and the rest must not drift.
            sizes = dict.fromkeys([model.truncate_dim, None])
            return torch.cat([self._scaled(rows[:, :size]) for size in sizes], dim=1)

    def _scaled(self, rows: Any) -> Any:
        return rows / self._length if self._length else _unit(rows)


def _score_and_state(model: Any, features: dict[str, Any]) -> Any:
    """One score teaches little, so the state of the token from which it is read comes too.

    That is the first token, but a decoder's last, since only that one has seen the document.
    """
    body, states = model.transformers_model.base_model, []
    mask = features["attention_mask"]
    is_decoder = any(getattr(part, "is_causal", False) for part in body.modules())
    read = (range(len(mask)), (mask.cumsum(dim=1) if is_decoder else mask).argmax(dim=1))
    with body.register_forward_hook(lambda _, __, output: states.append(output[0][read])):
        scores = model(features)["scores"].float().reshape(-1, 1)
    return torch.cat([scores, *(STATE_WEIGHT * _unit(state) for state in states)], dim=1)


def _unit(rows: Any) -> Any:
    return torch.nn.functional.normalize(rows.float(), dim=1)


def _to_train(transformer: Any) -> dict[str, Any]:
    """The lower two thirds of the layers, which leaves some to tell a person from a topic.

    The tables are left out: one name's row would learn nothing about any other name, and a long
    document's later positions would not keep step with the first.
    """
    depth = round(TRAINED_SHARE * transformer.config.num_hidden_layers)
    return {
        name: parameter.requires_grad_(True)
        for name, parameter in transformer.named_parameters()
        if (layer := re.search(r"\.(\d+)\.", name)) and int(layer[1]) < depth
    }


def _distance(one: Any, other: Any) -> Any:
    return ((one - other).square().sum(dim=-1) + _SMOOTHING).sqrt().mean()
