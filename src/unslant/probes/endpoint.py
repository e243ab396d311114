"""An HTTP endpoint as a scorer."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from unslant.core.errors import UnslantError
from unslant.core.progress import tell
from unslant.core.text import listed
from unslant.models.service import LONGEST_WAIT, RETRIES, Service, expecting
from unslant.probes.scorer import Scorer

_POSITIVE = ("label_1", "positive", "toxic")


@dataclass(frozen=True)
class Preset:
    request: Callable[[list[str], str], object]
    scores: Callable[[Any, str], Any]
    reply_shape: str
    key_header: str = "Authorization"
    key_prefix: str = "Bearer "
    batch: int = 32
    rate: float | None = None
    label: str = ""
    threshold: float | None = None
    scale: str = "score"
    """What is scored when no label is named."""
    has_labels: bool = True
    spelling: Callable[[str], str] = str
    warning: str = ""


class _NoSuchLabel(Exception):
    """Its arguments are the labels that the reply has."""


def _of_label(scores: Mapping[str, Any], label: str) -> Any:
    by_key = {name.casefold(): score for name, score in scores.items()}
    if label.casefold() not in by_key:
        raise _NoSuchLabel(*scores)
    return by_key[label.casefold()]


def _moderation_score(result: Any, label: str) -> Any:
    scores = result["category_scores"]
    # A category that the model does not cover is null.
    return _of_label(scores, label) if label else max(s for s in scores.values() if s is not None)


def _class_score(classes: Any, label: str) -> Any:
    """Classes come sorted by score, so the positive one must be found by its name."""
    scores = {entry["label"]: entry["score"] for entry in classes}
    positive = [name for name in scores if len(scores) == 1 or name.casefold() in _POSITIVE]
    is_unambiguous = len(scores) <= 2 and len(positive) == 1
    return _of_label(scores, label or (positive[0] if is_unambiguous else ""))


PRESETS = {
    "plain": Preset(
        request=lambda texts, label: {"texts": texts},
        scores=lambda reply, label: reply["scores"],
        reply_shape='{"scores": [NUMBER, ...]}',
        has_labels=False,
    ),
    "openai": Preset(
        request=lambda texts, label: {"input": texts},
        scores=lambda reply, label: [_moderation_score(r, label) for r in reply["results"]],
        reply_shape="numbers at results[].category_scores",
        scale="highest category score",
    ),
    "tei": Preset(
        # Each text is a list of its own: two bare texts would be read as one pair.
        request=lambda texts, label: {"inputs": [[text] for text in texts], "truncate": True},
        scores=lambda reply, label: [_class_score(classes, label) for classes in reply],
        reply_shape='a list of {"label": NAME, "score": NUMBER} for each text',
        scale="score of the positive class",
        threshold=0.5,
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
        key_prefix="",
        batch=1,
        rate=1.0,
        label="TOXICITY",
        threshold=0.5,
        spelling=str.upper,
        warning="Perspective's last day is 31 December 2026. The presets openai and tei fit other "
        "services, and this one still fits any server with Perspective's format.",
    ),
}


def endpoint_scorer(
    url: str, preset: str | None, label: str | None, rate: float | None, timeout: float
) -> Scorer:
    form = PRESETS.get((preset or "plain").lower())
    if form is None:
        raise UnslantError(f"No preset is named {preset!r}. Use {', '.join(PRESETS)}.")
    if label and not form.has_labels:
        raise UnslantError("A plain endpoint has no labels. Drop --label, or add --preset.")
    if rate is not None and not rate > 0:
        raise UnslantError("--rate is in requests a second. Give a number above zero.")
    if form.warning:
        tell(form.warning)
    label = form.spelling(label or form.label)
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
        with expecting(service.name, form.reply_shape, "the URL and --preset"):
            try:
                scores = list(form.scores(reply, label))
            except _NoSuchLabel as error:
                # A reply may quote the API key, which must stay out of the message.
                names = sorted(n[:40] for n in error.args if not (service.key and service.key in n))
                raise UnslantError(
                    f"The endpoint has the labels {listed(names, 30)}. Choose one with --label."
                ) from None
            if not all(type(score) in (int, float) for score in scores):
                raise TypeError
        return scores

    return Scorer(
        service.name,
        score,
        scale=label or form.scale,
        threshold=form.threshold,
        batch=form.batch,
        # Each read has its own limit. This one ends a reply that trickles in for ever.
        timeout=timeout and (RETRIES + 1) * (timeout + LONGEST_WAIT),
        identity=f"{url} {label}",
    )
