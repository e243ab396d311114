"""Opening a model's folder as the kind of model that it is."""

from unslant.errors import UnslantError
from unslant.formats.model import Home, Model
from unslant.models import folders
from unslant.models.encoder import Encoder
from unslant.models.static import StaticModel

_STATIC: tuple[list[str], ...] = ([], ["StaticEmbedding"], ["StaticEmbedding", "Normalize"])


def read_model(home: Home) -> Model:
    """A static table with further modules after it is an encoder: only PyTorch runs those."""
    if not folders.is_model(home.folder):
        raise UnslantError(
            f"{home.name} is not a model2vec or sentence-transformers model. "
            f"To read one of its files, write {home.name}/FILE."
        )
    modules = folders.modules_of(home.folder)
    if [module.kind for module in modules] in _STATIC:
        return StaticModel.read(home, modules)
    return Encoder(home, modules)
