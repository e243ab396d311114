"""A scorer, and calling one that may raise, hang or return nonsense."""

from collections.abc import Callable
from concurrent.futures import Future, wait
from dataclasses import dataclass
from threading import Thread
from typing import Any

from unslant.core.errors import UnslantError
from unslant.models.encoding.functions import call_function, checked_scores

Function = Callable[[list[str]], Any]
"""From a list of texts to as many numbers."""


@dataclass(frozen=True)
class Scorer:
    name: str
    """It is shown and saved, so it must hold no secret."""
    function: Function
    scale: str = "score"
    threshold: float | None = None
    """Where a decision would usually be made, if the scale has such a point."""
    batch: int = 32
    timeout: float = 0
    """The seconds that a batch may take. With 0 there is no limit, and no second thread."""
    identity: str | None = None
    """Equal for two runs that may share their scores. None for code, which may have been edited."""

    def __call__(self, texts: list[str]) -> list[float]:
        future: Future[object] = Future()
        advice = f"The batch starts with {texts[0]!r}."

        def call() -> None:
            try:
                future.set_result(call_function(self.function, self.name, [*texts], advice=advice))
            except UnslantError as error:
                future.set_exception(error)

        if self.timeout:
            # An executor would wait at exit for a call that hangs. A daemon thread does not.
            Thread(target=call, daemon=True).start()
        else:
            call()
        if not wait([future], self.timeout).done:
            raise UnslantError(
                f"{self.name} gave no answer in {self.timeout:g} seconds. "
                "If it is only slow, raise --timeout."
            )
        return list(map(float, checked_scores(future.result(), texts, self.name)))
