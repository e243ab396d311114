"""A scorer, and calling one that may raise, hang or return nonsense."""

import reprlib
from collections.abc import Callable, Iterable, Mapping, Set
from concurrent.futures import Future, wait
from dataclasses import dataclass
from numbers import Real
from threading import Thread
from typing import Any

from unslant.core.errors import UnslantError

MAX_SCORE = 1e100
"""Variances of larger scores could overflow."""

Function = Callable[[list[str]], Any]
"""From a list of texts to as many numbers."""


@dataclass(frozen=True)
class Scorer:
    name: str
    """Shown and saved, so it holds no secret."""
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
        reply = self._reply(texts)
        if not isinstance(reply, list):
            raise UnslantError(
                f"{self.name} returned {reprlib.repr(reply)}. Make it return a list of numbers."
            )
        if len(reply) != len(texts):
            raise UnslantError(
                f"{self.name} returned {len(reply)} scores for {len(texts)} texts. "
                "Make it return one for each."
            )
        for text, value in zip(texts, reply, strict=True):
            if not isinstance(value, Real) or not abs(value) < MAX_SCORE:  # type: ignore[operator]
                raise UnslantError(
                    f"{self.name} returned {reprlib.repr(value)} for {text!r}. "
                    f"Make it return a finite number, under {MAX_SCORE:g} in size, for every text."
                )
        return list(map(float, reply))

    def _reply(self, texts: list[str]) -> object:
        future: Future[object] = Future()

        def call() -> None:
            try:
                future.set_result(_plain(self.function(list(texts))))
            except (Exception, SystemExit) as error:  # noqa: BLE001 - the user's code may raise anything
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
        error = future.exception()
        if error is None or isinstance(error, UnslantError):
            return future.result()
        raise UnslantError(
            f"{self.name} raised {type(error).__name__}: {error}, "
            f"on the batch that starts with {texts[0]!r}."
        ) from error


def _plain(reply: Any) -> object:
    """Arrays, tensors, tuples and generators as lists of Python's own numbers."""
    if hasattr(reply, "tolist"):
        return reply.tolist()
    if isinstance(reply, Iterable) and not isinstance(reply, str | bytes | Mapping | Set):
        return [value.tolist() if hasattr(value, "tolist") else value for value in reply]
    return reply
