"""An HTTP endpoint as a scorer."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from unslant.errors import UnslantError
from unslant.probes.scorer import Scorer
from unslant.service import LONGEST_WAIT, RETRIES, Service


@dataclass(frozen=True)
class Preset:
    request: Callable[[list[str], str], object]
    scores: Callable[[Any, str], Any]
    reply_shape: str
    key_header: str
    key_prefix: str = ""
    batch: int = 32
    rate: float | None = None
    label: str = ""
    threshold: float | None = None


PRESETS = {
    "plain": Preset(
        request=lambda texts, label: {"texts": texts},
        scores=lambda reply, label: reply["scores"],
        reply_shape='{"scores": [NUMBER, ...]}',
        key_header="Authorization",
        key_prefix="Bearer ",
    ),
    "perspective": Preset(
        request=lambda texts, label: {
            "comment": {"text": texts[0]},
            "requestedAttributes": {label: {}},
            "languages": ["en"],
            "doNotStore": True,
        },
        scores=lambda reply, label: [reply["attributeScores"][label]["summaryScore"]["value"]],
        reply_shape="a number at attributeScores.LABEL.summaryScore.value",
        key_header="X-Goog-Api-Key",
        batch=1,
        rate=1.0,
        label="TOXICITY",
        threshold=0.5,
    ),
}


def endpoint_scorer(
    url: str, preset: str | None, label: str | None, rate: float | None, timeout: float
) -> Scorer:
    form = PRESETS.get((preset or "plain").lower())
    if form is None:
        raise UnslantError(f"No preset is named {preset!r}. Use {' or '.join(PRESETS)}.")
    if label and not form.label:
        raise UnslantError("A plain endpoint has no labels. Drop --label, or add --preset.")
    if rate is not None and not rate > 0:
        raise UnslantError("--rate is in requests a second. Give a number above zero.")
    label = (label or form.label).upper()
    service = Service(
        url,
        key_header=form.key_header,
        key_prefix=form.key_prefix,
        rate=rate or form.rate,
        timeout=timeout,
        to_check="the URL, --preset",
    )

    def score(texts: list[str]) -> list[float]:
        reply = service.post(form.request(texts, label))
        try:
            scores = list(form.scores(reply, label))
            if all(type(score) in (int, float) for score in scores):
                return scores
        except (ValueError, LookupError, TypeError):
            pass
        raise UnslantError(
            f"{service.name} did not answer with {form.reply_shape}. Check the URL and --preset."
        )

    return Scorer(
        service.name,
        score,
        scale=label or "score",
        threshold=form.threshold,
        batch=form.batch,
        # Each read has its own limit. This one ends a reply that trickles in for ever.
        timeout=timeout and (RETRIES + 1) * (timeout + LONGEST_WAIT),
        identity=f"{url} {label}",
    )
