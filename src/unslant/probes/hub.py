"""A text classifier from the Hugging Face hub, or from a folder, as a scorer."""

import os
from pathlib import Path
from typing import Any

from unslant.core import progress
from unslant.core.errors import UnslantError
from unslant.core.extras import chosen_device, enough_memory, optional
from unslant.core.files import note_input, user_path
from unslant.core.text import listed
from unslant.probes.scorer import Scorer


def hub_scorer(model: str, label: str | None, timeout: float) -> Scorer:
    """The probability of one class, by default the second of two, or a regression's output."""
    with progress.step(f"Loading {model}"):
        # transformers imports without PyTorch, and fails later.
        optional("torch", "hf", "An hf: scorer")
        transformers = optional("transformers", "hf", "An hf: scorer")
        network, loading, tokenizer = _load(transformers, model)
    if loading["missing_keys"]:
        raise UnslantError(
            f"hf:{model} has no trained classifier, so its scores would be random. "
            "Name a text-classification model."
        )
    if _ranks(model, network.config):
        source = model if Path(model).is_dir() else f"hf:{model}"
        raise UnslantError(
            f"hf:{model} is a cross-encoder: it scores a document for a query, and classifies "
            f"nothing. Run `unslant audit {source} --documents FILE --queries FILE`."
        )
    with enough_memory(model):
        classify = transformers.pipeline(
            "text-classification", network, tokenizer=tokenizer, device=chosen_device()
        )
    chosen = _choose(model, [name for _, name in sorted(network.config.id2label.items())], label)

    def score(texts: list[str]) -> list[float]:
        # Many decoders have no padding token, and so take one text at a time.
        batch = len(texts) if tokenizer.pad_token else 1
        with enough_memory(model):
            replies = classify(texts, top_k=None, truncation=True, batch_size=batch)
        return [next(c["score"] for c in classes if c["label"] == chosen) for classes in replies]

    if network.config.problem_type == "regression":
        # No sigmoid follows such a head, so 0.5 means nothing on its scale.
        return Scorer(f"hf:{model}", score, f"predicted {chosen}", timeout=timeout)
    return Scorer(f"hf:{model}", score, f"probability of {chosen}", 0.5, timeout=timeout)


def _load(transformers: Any, model: str) -> tuple[Any, Any, Any]:
    from huggingface_hub import hf_hub_download

    from unslant.models.sources.hub import explained, split_revision

    folder, is_folder = user_path(model), os.path.isdir(user_path(model))  # noqa: PTH112
    name, revision = (str(folder), None) if is_folder else split_revision(model)
    options = {"revision": revision, "trust_remote_code": False}
    if is_folder:
        note_input(*filter(os.path.isfile, folder.iterdir()))
    else:
        with explained(f"the model {model}", "name a model's folder"):
            hf_hub_download(name, "config.json", revision=revision)
    try:
        network, loading = transformers.AutoModelForSequenceClassification.from_pretrained(
            name, output_loading_info=True, **options
        )
        return network, loading, transformers.AutoTokenizer.from_pretrained(name, **options)
    except Exception as error:  # A damaged model raises whatever its parts happen to.
        cause = str(error).partition("\n")[0]
        raise UnslantError(
            f"Cannot load hf:{model} ({cause}). Check the name and the connection."
        ) from error


def _ranks(model: str, config: Any) -> bool:
    """A classifier with one output names it, or says that it was trained as a regression."""
    settings = config.to_dict()
    marks = {"sbert_ce_default_activation_function", "sentence_transformers"} & settings.keys()
    is_unnamed = config.id2label == {0: "LABEL_0"} and not settings.get("problem_type")
    return config.num_labels == 1 and bool(marks or is_unnamed or "rerank" in model.lower())


def _choose(model: str, labels: list[str], wanted: str | None) -> str:
    if wanted is None and len(labels) <= 2:
        return labels[-1]
    for label in labels:
        if wanted and label.casefold() == wanted.casefold():
            return label
    raise UnslantError(f"hf:{model} has the classes {listed(labels, 30)}. Choose one with --label.")
