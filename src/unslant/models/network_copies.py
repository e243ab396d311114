"""Writing copies of a network, with a map after it or with tuned weights."""

import shutil
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from safetensors.numpy import save

from unslant.core.errors import UnslantError
from unslant.core.extras import optional
from unslant.core.linalg import Floats
from unslant.models import folders
from unslant.models.folders import ModelLocation
from unslant.models.network import Network, Trainable, without_bars
from unslant.vectors.transform.steps import ONLY_FOR_ITS_MODEL, Affine, Step, Weights

_LASTING_NAMES = {
    kind: f"sentence_transformers.models.{kind}"
    for kind in ("Transformer", "Pooling", "Dense", "Normalize")
}
"""These load in every release of sentence-transformers. TEI skips the map if it meets another."""


def write_with_steps(network: Network, steps: Sequence[Step], folder: Path) -> None:
    """The network's files keep their bytes, and each step becomes a module after its own."""
    folders.copy_model(network.location.folder, folder)
    if not steps:
        return
    modules, size = folders.modules_of(folder), network.dimensions
    if not modules:
        modules.append(folders.Module(name="0", type=_LASTING_NAMES["Transformer"]))
        pooling = {"pooling_mode_cls_token": False, "pooling_mode_mean_tokens": True}
        pooling_file = _add_module("Pooling", folder, modules) / folders.CONFIG
        folders.write_json(pooling_file, {"word_embedding_dimension": size, **pooling})
    if size < network.uncut_dimensions:
        # `truncate_dim` cuts after the last module, and the map is for vectors that are cut.
        _add_dense(np.eye(network.uncut_dimensions, size), None, folder, modules)
    for step in steps:
        if isinstance(step, Affine):
            change = step.right if step.left is None else step.left @ step.right
            _add_dense(np.eye(size) + change, step.offset, folder, modules)
        else:
            _add_module("Normalize", folder, modules)
    for module in modules:
        module.type = _LASTING_NAMES.get(module.kind, module.type)
    folders.write_json(folder / folders.MODULES, [module.model_dump() for module in modules])


def _add_module(kind: str, folder: Path, modules: list[folders.Module]) -> Path:
    """Returns its new folder."""
    number = len(modules)
    while (folder / f"{number}_{kind}").exists() or str(number) in (m.name for m in modules):
        number += 1
    place = folder / f"{number}_{kind}"
    place.mkdir()
    modules.append(folders.Module(idx=len(modules), name=str(number), path=place.name, type=kind))
    return place


def _add_dense(
    matrix: Floats, offset: Floats | None, folder: Path, modules: list[folders.Module]
) -> None:
    place, (inputs, outputs) = _add_module("Dense", folder, modules), matrix.shape
    tensors = {
        "linear.weight": np.ascontiguousarray(matrix.T, np.float32),
        "linear.bias": np.asarray(np.zeros(outputs) if offset is None else offset, np.float32),
    }
    (place / folders.WEIGHTS).write_bytes(save(tensors))
    settings = {"in_features": inputs, "out_features": outputs, "bias": True}
    # Unless it is named, the activation is Tanh.
    identity = {"activation_function": "torch.nn.modules.linear.Identity"}
    folders.write_json(place / folders.CONFIG, settings | identity)


_WEIGHT_FILES = ("model*.safetensors*", "pytorch_model*.bin*")


def tuned_copy(location: ModelLocation, network: Trainable, weights: Weights) -> ModelLocation:
    """In a temporary folder, which lasts as long as the result is in use."""
    if network.fingerprint != weights.base:
        raise UnslantError(ONLY_FOR_ITS_MODEL)
    transformer, torch = network.model.transformers_model, optional("torch", "hf")
    state = transformer.state_dict()
    for name, tensor in weights.tensors.items():
        if name not in state or state[name].shape != tensor.shape:
            raise UnslantError(
                f"The transform's {name} does not fit {location.name}. Tune it again."
            )
        state[name] = torch.tensor(tensor).to(state[name].dtype)
    scratch = TemporaryDirectory(prefix="unslant-", ignore_cleanup_errors=True)
    folder, saved = Path(scratch.name, "model"), Path(scratch.name, "saved")
    folders.copy_model(location.folder, folder)
    with without_bars():
        transformer.save_pretrained(saved, state_dict=state)
    modules = folders.modules_of(folder)
    place = folder / (modules[0].path if modules else "")
    for pattern in _WEIGHT_FILES:
        for old in list(place.glob(pattern)):
            old.unlink()
        for new in saved.glob(pattern):
            # A copy gets the usual permissions, where safetensors lets only the owner read.
            shutil.copyfile(new, place / new.name)
    shutil.rmtree(saved)
    return ModelLocation(folder, f"{location.name} (debiased)", location.repository, scratch)
