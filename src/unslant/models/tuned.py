"""A copy of a model with tuned weights. Its other files keep their bytes."""

import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

from unslant.core.errors import UnslantError
from unslant.core.extras import optional
from unslant.models import folders
from unslant.models.encoding.encoder import Trainable
from unslant.models.location import ModelLocation
from unslant.models.network import without_bars
from unslant.vectors.transform.steps import ONLY_FOR_ITS_MODEL, Weights

_WEIGHT_FILES = ("model*.safetensors*", "pytorch_model*.bin*")


def tuned_copy(
    location: ModelLocation, network: Trainable | None, weights: Weights
) -> ModelLocation:
    """In a temporary folder, which lasts as long as the result is in use."""
    if network is None or network.fingerprint != weights.base:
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
