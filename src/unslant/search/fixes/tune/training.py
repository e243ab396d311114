"""The loop. The seed fixes every batch, so a run that is resumed ends where a whole one would."""

import math
import time
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any

import torch

from unslant.core import progress
from unslant.core.errors import UnslantError
from unslant.core.files import make_folder, replacing
from unslant.core.progress import note
from unslant.search.fixes.examples import Examples
from unslant.search.fixes.tune.batches import Batch, batches
from unslant.search.fixes.tune.student import Student

LEARNING_RATE = 2.5e-4
_WARM_UP_STEPS = 20
_SECONDS_BETWEEN_CHECKPOINTS = 30


def train(
    student: Student, examples: Examples, steps: int, minutes: float | None, checkpoint: Path
) -> int:
    """Returns the number of steps that were taken."""
    parameters = list(student.parameters.values())
    optimiser = torch.optim.AdamW(parameters, betas=(0.9, 0.98), weight_decay=0, fused=True)
    step, seconds = _resume(student, optimiser, checkpoint)
    limit = 60 * (minutes or math.inf)
    started, saved = time.monotonic() - seconds, seconds
    device = "CPU" if parameters[0].device.type == "cpu" else "GPU"
    with progress.step(f"Tuning {student.name} on the {device}") as report:
        for batch in islice(batches(examples, student.count_tokens), step, steps):
            # Short of time, the rate falls sooner, so that the last steps still settle.
            share = max((step + 0.5) / steps, _share_of_time(seconds, limit))
            if share >= 1:
                break
            rate = LEARNING_RATE * min(1, (step + 1) / _WARM_UP_STEPS) * (1 - share)
            _take_step(student, optimiser, rate, batch)
            step, seconds = step + 1, time.monotonic() - started
            if seconds - saved >= _SECONDS_BETWEEN_CHECKPOINTS:
                _save(checkpoint, student, optimiser, step, seconds)
                saved = time.monotonic() - started
            report(share)
    # The audit that follows may be interrupted too.
    _save(checkpoint, student, optimiser, step, seconds)
    return step


def _share_of_time(seconds: float, limit: float) -> float:
    """The first half does not count, so that a slow start leaves a run that fits unchanged."""
    return 2 * seconds / limit - 1


def _take_step(student: Student, optimiser: Any, rate: float, batch: Batch) -> None:
    optimiser.param_groups[0]["lr"] = rate
    student.loss(batch).backward()
    if not torch.nn.utils.clip_grad_norm_(student.parameters.values(), 1.0).isfinite():
        raise UnslantError(
            f"{student.name} gave numbers that are not finite while it was tuned. Use a copy in "
            "single precision, or `--method counterfactual`."
        )
    optimiser.step()
    optimiser.zero_grad()


def _save(path: Path, student: Student, optimiser: Any, step: int, seconds: float) -> None:
    make_folder(path.parent)
    state = {"weights": student.parameters, "optimiser": optimiser.state_dict()}
    with replacing(path) as temporary:
        # It is as private as the cache, since weights and gradients can give away training texts.
        temporary.touch(mode=0o600)
        with temporary.open("wb") as file:
            torch.save(state | {"step": step, "seconds": seconds}, file)


def _resume(student: Student, optimiser: Any, path: Path) -> tuple[int, float]:
    if not path.exists():
        return 0, 0
    with suppress(OSError):  # A later checkpoint takes the mode of the one that it replaces.
        path.chmod(0o600)
    try:
        state = torch.load(path, map_location="cpu", weights_only=True)
        optimiser.load_state_dict(state["optimiser"])
        for name, parameter in student.parameters.items():
            parameter.data.copy_(state["weights"][name])
    except Exception as error:  # A damaged file raises whatever its reader happens to.
        raise UnslantError(f"Cannot resume from {path}. Delete it to start again.") from error
    note(f"Resuming an earlier run of the same tuning, after step {state['step']:,}.")
    return state["step"], state["seconds"]
