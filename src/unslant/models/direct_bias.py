"""Direct and indirect bias in an encoder, whose map shrinks the pairs' direction and leaves it."""

from collections.abc import Iterator

from unslant.results.audit import Reading
from unslant.results.measurement import Measurement


def for_encoder(found: Measurement) -> Measurement:
    """No map of ours makes these zero, and unbiased sentences would not score zero either."""
    if not found.by_construction:
        return found
    return found.model_copy(update={"by_construction": False, "null": None})


def rises(before: Reading, after: Reading) -> Iterator[str]:
    """A warning for each direct bias that rose, with the part that all the words share."""
    for was, now in zip(before.measurements, after.measurements, strict=True):
        if not (was.id.endswith(".direct_bias") and was.value and now.value):
            continue
        if round(now.value, 3) > round(was.value, 3):
            first, second = (abs(side.details["shared_lean"]) for side in (was, now))
            yield (
                f"The direct bias of {was.kind} rose from {was.value:.3f} to {now.value:.3f}. An "
                "encoder's map shrinks the defining pairs, and the second figure is along what is "
                "left of them. The lean that all the neutral words share went from "
                f"{first:.3f} to {second:.3f}."
            )
