"""Calling a scorer that may raise, hang or return nonsense, and keeping its scores in CSV."""

import hashlib
import secrets
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, wait
from dataclasses import dataclass
from pathlib import Path
from threading import Thread
from typing import Any

from unslant.core import progress
from unslant.core.errors import UnslantError
from unslant.core.files import updating
from unslant.inputs.sheet import Sheet, as_csv, read_sheet, write_sheet
from unslant.models.encoding.functions import MAX_SCORE, call_function, checked_scores
from unslant.probes.templates import normalised

Function = Callable[[list[str]], Any]
"""From a list of texts to as many numbers."""
Scores = dict[str, float]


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
        return list(map(float, checked_scores(future.result(), texts, self.name, quotes=True)))


def score_all(scorer: Scorer, texts: Sequence[str]) -> Scores:
    return {text: score for batch in _batches(scorer, texts) for text, score in batch.items()}


def score_and_keep(scorer: Scorer, texts: Sequence[str], path: Path | None) -> tuple[Scores, int]:
    """Score what the file lacks, adding each batch to it. Also returns how many it already had.

    With no `path`, the file is in the current folder and lasts only until the run is complete.
    """
    digest = hashlib.sha256(scorer.identity.encode()).hexdigest()[:8] if scorer.identity else ""
    record = path or Path(f"unslant-scores-{digest or secrets.token_hex(4)}.csv")
    owner = f"{scorer.name} {scorer.scale} {digest}".strip()
    with updating(record):
        scores = _resume(record, owner) if record.exists() else {}
        # Writing first finds an unwritable folder before anything is paid for.
        rows = ((*entry, owner) for entry in scores.items())
        write_sheet(record, ("text", "score", "scorer"), rows)
    lacking = [text for text in texts if text not in scores]
    try:
        with record.open("a", encoding="utf-8", newline="") as file:
            for batch in _batches(scorer, lacking):
                file.write(as_csv((*entry, owner) for entry in batch.items()))
                file.flush()
                scores |= batch
    except OSError as error:
        raise UnslantError(f"Cannot write {record}: {error.strerror}. Free some space.") from error
    except UnslantError as error:
        if not scores:
            raise
        how = "run the same command" if path or digest else f"add --scores {record}"
        raise UnslantError(
            f"{error} The {len(scores):,} scores so far are kept in {record}: {how} to go on."
        ) from error
    finally:
        if not scores:
            record.unlink()
    if path is None:
        record.unlink()
    return scores, len(texts) - len(lacking)


def _batches(scorer: Scorer, texts: Sequence[str]) -> Iterator[Scores]:
    with progress.step(f"Scoring {len(texts):,} sentences") as report:
        for start in range(0, len(texts), scorer.batch):
            batch = list(texts[start : start + scorer.batch])
            yield dict(zip(batch, scorer(batch), strict=True))
            report((start + len(batch)) / len(texts))


def _resume(path: Path, owner: str) -> Scores:
    sheet = read_sheet(path, "text", "score", "scorer", may_be_empty=True)
    if others := set(sheet.columns["scorer"]) - {owner}:
        raise UnslantError(
            f"{path} holds the scores of another scorer ({min(others)}). Give --scores a new name."
        )
    return scores_in(sheet)


def scores_in(sheet: Sheet) -> Scores:
    scores: Scores = {}
    texts = sheet.filled("text")
    for row, score in sheet.numbers("score").items():
        text = normalised(texts[row])
        if abs(score) >= MAX_SCORE:
            raise sheet.error(row, f"the score is too large. Keep it under {MAX_SCORE:g} in size.")
        if scores.setdefault(text, score) != score:
            raise sheet.error(row, f"{text!r} has another score above. Keep one of them.")
    return scores
