"""A sentence encoder as an embedding: each word is the vector of a sentence that holds it."""

from collections.abc import Iterable, Sequence
from copy import copy
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
from safetensors.numpy import save

from unslant import progress
from unslant.errors import UnslantError
from unslant.formats.model import Home, Model
from unslant.formats.stored import optional
from unslant.linalg import Floats, Indices, lengths
from unslant.models import folders, words
from unslant.transform.steps import Affine, Rescale, Step
from unslant.transform.transform import Transform

FRAME = "This is {}."
"""A sentence that says nothing of its own, after May et al. 2019."""
_COMMON_WORDS = 2000
_BATCH = 64
_TEXTS_AT_A_TIME = 1024
_WORDS_READ_BACK = 256
_READ_BACK_TOLERANCE = 1e-5
"""As a share of a vector's length."""
# These names load in every release of sentence-transformers.
_MODULE_TYPE = "sentence_transformers.models.{}"


class Encoder(Model):
    title = "sentence encoder"

    def __init__(self, home: Home, modules: Sequence[folders.Module]) -> None:
        self.home, self._modules = home, modules
        self._network = _load(home)
        self._added = Transform(())
        self._known: dict[str, Floats] = {}
        self._twin: Encoder | None = None
        upper, lower = self._encoded(["Emily The", "emily the"])
        self._is_cased = not np.allclose(upper, lower, atol=1e-5)
        listed = chain(words.common_words()[:_COMMON_WORDS], words.measured_words())
        super().__init__(words.new_tokens(listed, (), cased=self._is_cased), len(upper), home.name)
        self.zero_rows = frozenset()

    @property
    def normalises(self) -> bool:
        if self._added.steps:
            return isinstance(self._added.steps[-1], Rescale)
        return self._modules[-1].kind == "Normalize"

    def rows(self, indices: Sequence[int] | Indices) -> Floats:
        return self._framed([self.tokens[index] for index in indices])

    def encode(self, texts: Sequence[str]) -> Floats:
        return self._added.apply(None, self._encoded(texts))

    def knowing(self, listed: Iterable[str]) -> "Encoder":
        further = words.new_tokens(listed, self.tokens, cased=self._is_cased)
        if not further:
            return self
        wider = copy(self)
        wider.tokens, wider._vocabularies = [*self.tokens, *further], {}
        return wider

    def changed_by(self, transform: Transform, fitted: Iterable[str] = ()) -> "Encoder":
        if not all(isinstance(step, Affine | Rescale) for step in transform.steps):
            raise UnslantError(
                f"{self.name} is a sentence encoder, and can only take an affine map, which this "
                "transform is not. Fit one on it with `unslant debias`."
            )
        changed = copy(self)
        changed._added = Transform(self._added.steps + transform.steps)
        return changed

    def borrow_words(self, twin: "Encoder") -> None:
        """Take words' vectors from a model that has them already, if a sample agrees.

        That halves the time to audit a written copy. One that rounds its map to half precision
        does not agree, and is run on every word.
        """
        sample = self.tokens[:: max(1, len(self) // _WORDS_READ_BACK)]
        own = self._framed(sample)
        if (lengths(own - twin._framed(sample)) <= _READ_BACK_TOLERANCE * lengths(own)).all():
            self._twin = twin

    def write(self, folder: Path) -> None:
        """The network's files keep their bytes, and each step becomes a module after its own."""
        folders.copy_model(self.home.folder, folder)
        modules = list(self._modules)
        for step in self._added.steps:
            modules.append(self._write_module(step, folder, modules))
        folders.write_json(folder / folders.MODULES, [module.model_dump() for module in modules])

    @property
    def files(self) -> list[Path]:
        found = folders.files_in(self.home.folder)
        return [path for path in found if path.suffix in (".safetensors", ".bin")]

    def _framed(self, tokens: Sequence[str]) -> Floats:
        if self._twin is not None:
            return self._added.apply(None, self._twin._framed(tokens))
        if lacking := [token for token in dict.fromkeys(tokens) if token not in self._known]:
            texts = [FRAME.format(words.as_text(token)) for token in lacking]
            self._known.update(zip(lacking, self._encoded(texts), strict=True))
        rows = np.array([self._known[token] for token in tokens], dtype=np.float32)
        return self._added.apply(None, rows.reshape(len(tokens), self.dimensions))

    def _write_module(
        self, step: Step, folder: Path, earlier: Sequence[folders.Module]
    ) -> folders.Module:
        kind = "Dense" if isinstance(step, Affine) else "Normalize"
        number = len(earlier)
        while (folder / f"{number}_{kind}").exists() or str(number) in (m.name for m in earlier):
            number += 1
        place = folder / f"{number}_{kind}"
        place.mkdir()
        if isinstance(step, Affine):
            size = self.dimensions
            change = step.right if step.left is None else step.left @ step.right
            tensors = {
                "linear.weight": np.ascontiguousarray((np.eye(size) + change).T, np.float32),
                "linear.bias": np.float32(np.zeros(size) if step.offset is None else step.offset),
            }
            (place / folders.WEIGHTS).write_bytes(save(tensors))
            settings = {"in_features": size, "out_features": size, "bias": True}
            # Unless it is named, the activation is Tanh.
            identity = {"activation_function": "torch.nn.modules.linear.Identity"}
            folders.write_json(place / folders.CONFIG, settings | identity)
        return folders.Module(
            idx=len(earlier), name=str(number), path=place.name, type=_MODULE_TYPE.format(kind)
        )

    def _encoded(self, texts: Sequence[str]) -> Floats:
        parts = []
        for start in range(0, len(texts), _TEXTS_AT_A_TIME):
            some = list(map(words.tokenisable, texts[start : start + _TEXTS_AT_A_TIME]))
            parts.append(self._network.encode(some, batch_size=_BATCH, show_progress_bar=False))
        rows = np.vstack(parts) if parts else np.empty((0, self.dimensions))
        if not (finite := np.isfinite(rows).all(axis=1)).all():
            raise UnslantError(
                f"{self.home.name} gives {texts[int(finite.argmin())]!r} a vector that is not "
                f"finite. {folders.REMEDY}"
            )
        return rows.astype(np.float32)


def _load(home: Home) -> Any:
    settings = folders.settings_in(home.folder / folders.SETTINGS)
    if (kind := settings.get("model_type", "SentenceTransformer")) != "SentenceTransformer":
        raise UnslantError(f"{home.name} is a {kind}. Name a model that gives one dense vector.")
    if settings.get("truncate_dim"):
        raise UnslantError(
            f"{home.name} cuts its vectors after its last module, where no map can follow. "
            f"Remove truncate_dim from {folders.SETTINGS} in a copy, and name that."
        )
    with progress.step(f"Loading {home.name}"):
        library = optional("sentence_transformers", "hf", f"The sentence encoder {home.name}")
        bars = optional("transformers.utils.logging", "hf")
        were_shown = bars.is_progress_bar_enabled()
        bars.disable_progress_bar()
        try:
            network = library.SentenceTransformer(
                str(home.folder), trust_remote_code=False, local_files_only=True
            )
            network.encode([FRAME], show_progress_bar=False)
        except Exception as error:  # A damaged folder raises whatever its modules happen to.
            cause = str(error).strip().partition("\n")[0]
            raise UnslantError(
                f"Cannot load {home.name} ({type(error).__name__}: {cause}). {folders.REMEDY} "
                "Code that comes with a model is never run."
            ) from error
        finally:
            if were_shown:
                bars.enable_progress_bar()
    return network
