"""A model's folder: where it is, its modules, its licence, and copying it."""

import json
import os
import re
import shutil
from collections.abc import Iterator
from dataclasses import dataclass
from fnmatch import fnmatch
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory
from typing import Any, get_args

from pydantic import BaseModel, ConfigDict, TypeAdapter, ValidationError

from unslant.core.errors import UnslantError
from unslant.core.files import MODEL_AUDIT
from unslant.models.encoding.encoder import Similarity

MODULES = "modules.json"
WEIGHTS = "model.safetensors"
TOKENIZER = "tokenizer.json"
CONFIG = "config.json"
SETTINGS = "config_sentence_transformers.json"
CARD = "README.md"
SOURCE_CARD = "README.source.md"
LEARNED = "unslant-learned.txt"
"""The digests of the documents that a model was fitted on."""
REMEDY = "Get or save the model again."

EXPORTS = ("onnx", "openvino", "coreml", "*.onnx", "*.h5", "*.ot", "*.msgpack", "*.tflite")
"""Copies of the network for other runtimes, which would still give the old vectors."""
_NOT_COPIED = re.compile(
    r"openvino_model|consolidated|training_args|trainer_state"
    r"|.*\.(onnx|gguf|ggml|ort|engine|plan|mlmodel|keras|pb|pt|pth|ckpt|tfevents)(\b|_)"
)
"""Further exports, and what training leaves behind."""


class Module(BaseModel):
    """An entry of `modules.json`."""

    model_config = ConfigDict(extra="allow")

    idx: int = 0
    name: str = ""
    path: str = ""
    type: str

    @property
    def kind(self) -> str:
        return self.type.rpartition(".")[2]


def is_model(folder: Path) -> bool:
    """Early model2vec folders have no `modules.json`."""
    marks = ([MODULES], [WEIGHTS, TOKENIZER])
    has_marks = any(all(os.path.isfile(folder / name) for name in names) for names in marks)  # noqa: PTH113
    return has_marks or is_plain(folder)


def is_plain(folder: Path) -> bool:
    """A network that `transformers` saved, with no list of modules."""
    if not os.path.isfile(folder / CONFIG) or (folder / MODULES).exists():  # noqa: PTH113
        return False
    return settings_in(folder / CONFIG).get("model_type") not in (None, "model2vec")


def is_cross_encoder(folder: Path) -> bool:
    if kind := settings_in(folder / SETTINGS).get("model_type"):
        return bool(kind == "CrossEncoder")
    architectures = str(settings_in(folder / CONFIG).get("architectures"))
    has_head = "ForSequenceClassification" in architectures or "ForCausalLM" in architectures
    return has_head and is_plain(folder)


def modules_of(folder: Path) -> list[Module]:
    path = folder / MODULES
    if not path.exists():
        return []
    try:
        modules = TypeAdapter(list[Module]).validate_python(_json(path))
    except ValidationError as error:
        raise UnslantError(f"{path} is not a list of modules. {REMEDY}") from error
    for place in (PurePosixPath(module.path) for module in modules):
        if place.is_absolute() or ".." in place.parts:
            raise UnslantError(f"{path} names {place}, which is outside the model. {REMEDY}")
    return modules


def similarity_of(folder: Path) -> Similarity:
    """Like sentence-transformers, it takes the cosine unless another known one is named."""
    named: Any = settings_in(folder / SETTINGS).get("similarity_fn_name")
    return named if named in get_args(Similarity) else "cosine"


def settings_in(path: Path) -> dict[str, Any]:
    """A file of settings, which a model need not have."""
    settings = _json(path) if path.exists() else {}
    if not isinstance(settings, dict):
        raise UnslantError(f"{path} does not hold settings. {REMEDY}")
    return settings


def _json(path: Path) -> Any:
    try:
        return json.loads(path.read_bytes())
    except OSError as error:
        raise UnslantError(f"Cannot read {path}: {error.strerror}. {REMEDY}") from error
    except (ValueError, RecursionError) as error:
        raise UnslantError(f"{path} is not JSON ({error}). {REMEDY}") from error


def write_json(path: Path, value: object) -> None:
    path.write_text(json.dumps(value, indent=2) + "\n", encoding="utf-8", newline="\n")


def files_in(folder: Path) -> Iterator[Path]:
    """The files that identify a model, in a fixed order. Saved transforms hold their hash."""
    left_out = (".*", MODEL_AUDIT, LEARNED, *EXPORTS)
    for path in sorted(folder.iterdir()):
        if not any(fnmatch(path.name, pattern) for pattern in left_out) and not _is_output(path):
            yield from files_in(path) if path.is_dir() else [path]


def _is_output(path: Path) -> bool:
    """What `debias` or `run` wrote earlier inside the model's own folder."""
    return any(any(path.glob(pattern)) for pattern in (MODEL_AUDIT, f"*/{MODEL_AUDIT}"))


def _is_needed(path: Path, model: Path) -> bool:
    """Not an export, a checkpoint, a log or a second copy of the weights, which would be stale."""
    if path == model:
        return True
    if path.is_dir():
        lists = (path.parent / name for name in (MODULES, CONFIG, "router_config.json"))
        named = "".join(file.read_text("utf-8", "replace") for file in lists if file.is_file())
        is_own = re.search(rf'["/]{re.escape(path.name)}["/]', named) or "template" in path.name
        return bool(is_own) and _is_needed(path.parent, model)
    is_twin = path.name.startswith("pytorch_model") and any(path.parent.glob("model*.safetensors"))
    return not (is_twin or _NOT_COPIED.match(path.name)) and _is_needed(path.parent, model)


def copy_model(source: Path, target: Path) -> None:
    """The hub's cache holds links, so contents are copied. The source's card is kept."""
    for file in [path for path in files_in(source) if _is_needed(path, source)]:
        place = file.relative_to(source)
        if place == Path(CARD):
            if (source / SOURCE_CARD).exists():
                continue
            place = Path(SOURCE_CARD)
        (target / place).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(file, target / place)


@dataclass(frozen=True)
class ModelLocation:
    folder: Path
    name: str
    """What the user calls it."""
    repository: str | None = None
    """`OWNER/REPO`, if it came from the hub."""
    scratch: TemporaryDirectory[str] | None = None
    """Keeps the saved copy of a live model for as long as it is in use."""


_HEADER = re.compile(r"\A\s*---[ \t]*\n(.*?)\n---", re.S)
_TERMS = re.compile(r"^(license(?:_name|_link)?):[ \t]*(?:\n[ \t]*- )?[\"']?([^\s\"'#]+)", re.M)


def terms_of(folder: Path) -> dict[str, str]:
    """The `license` fields of the card's header. The rest of it need not be valid YAML."""
    if not (folder / CARD).is_file():
        return {}
    header = _HEADER.match((folder / CARD).read_text("utf-8-sig", "replace"))
    return dict(_TERMS.findall(header[1])) if header else {}
