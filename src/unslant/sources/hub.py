"""Files and models on the Hugging Face hub, kept in its client's cache."""

from pathlib import Path, PurePosixPath

import huggingface_hub
from huggingface_hub import hf_hub_download
from huggingface_hub.errors import EntryNotFoundError, HfHubHTTPError, HFValidationError
from huggingface_hub.utils.tqdm import disable_progress_bars

from unslant import progress
from unslant.errors import UnslantError
from unslant.formats import labels
from unslant.formats.origin import Origin
from unslant.formats.registry import format_of
from unslant.models.folders import CARD, EXPORTS
from unslant.models.location import ModelLocation

_FETCHED = ("*.json", "*.safetensors", "*.txt", "*.model", "[0-9]_*/*.bin", CARD, "LICEN[CS]E*")


def fetch(repository: str, filename: str, revision: str | None = None) -> Path:
    try:
        return Path(hf_hub_download(repository, filename, revision=revision))
    except (HfHubHTTPError, EntryNotFoundError, HFValidationError, OSError, ValueError) as error:
        raise UnslantError(
            f"Cannot download {filename} of {repository} from the Hugging Face hub. "
            "Check the name and the connection, or name an embedding file of your own."
        ) from error


def origin_on_hub(address: str) -> Origin:
    """`OWNER/REPO/FILE`, with any parts after colons. A bare matrix brings its vocabulary."""
    location, *parts = address.split(":")
    steps = location.split("/")
    if len(steps) < 3 or not all(steps) or ".." in steps:
        raise UnslantError(
            f"hf:{address} names no model or file. Write hf:OWNER/REPO or hf:OWNER/REPO/FILE."
        )
    repository, file = "/".join(steps[:2]), PurePosixPath(*steps[2:])
    with progress.step(f"Fetching {file.name} from {repository}"):
        origin = Origin(fetch(repository, str(file)), tuple(parts))
        format = format_of(origin)
        if format and format.takes_choices:
            _fetch_first(repository, file, [*origin.choices, *labels.usual_names(file.name)])
    return origin


def _fetch_first(repository: str, beside: PurePosixPath, names: list[str]) -> None:
    for name in names:
        try:
            fetch(repository, str(beside.parent / name))
        except UnslantError:
            continue  # If none is there, the format's reader says what it lacks.
        return


def download_model(repository: str) -> ModelLocation:

    try:
        with progress.step(f"Fetching {repository}"), disable_progress_bars():
            folder = huggingface_hub.snapshot_download(
                repository,
                allow_patterns=list(_FETCHED),
                ignore_patterns=[f"{name}/*" for name in EXPORTS],
            )
    except (HfHubHTTPError, EntryNotFoundError, OSError, ValueError) as error:
        raise UnslantError(
            f"Cannot download the model {repository} from the Hugging Face hub. "
            "Check the name and the connection, or name a model's folder."
        ) from error
    return ModelLocation(Path(folder), f"hf:{repository}", repository)
