"""An HTTP endpoint as a scorer.

No message quotes the URL's query, a reply or a library's error, since any of them may hold the key.
"""

import os
import time
from collections.abc import Callable
from dataclasses import dataclass
from http.client import responses
from typing import Any
from urllib.parse import urlsplit

import requests
from requests.adapters import HTTPAdapter
from urllib3 import BaseHTTPResponse, Retry

from unslant.errors import UnslantError
from unslant.probes.scorer import Scorer

KEY_VARIABLE = "UNSLANT_API_KEY"
RETRIES = 5
LONGEST_WAIT = 120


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
    client = _Client(url, form, (label or form.label).upper(), rate or form.rate, timeout)
    return Scorer(
        client.name,
        client.score,
        scale=client.label or "score",
        threshold=form.threshold,
        batch=form.batch,
        # Each read has its own limit. This one ends a reply that trickles in for ever.
        timeout=timeout and (RETRIES + 1) * (timeout + LONGEST_WAIT),
        identity=f"{url} {client.label}",
    )


class _Retry(Retry):
    def get_retry_after(self, response: BaseHTTPResponse) -> float | None:
        seconds = super().get_retry_after(response)
        if seconds and seconds > LONGEST_WAIT:
            raise UnslantError(f"The server asks for a wait of {seconds:.0f} seconds. Try later.")
        return seconds


class _Client:
    def __init__(
        self, url: str, form: Preset, label: str, rate: float | None, timeout: float
    ) -> None:
        self.url, self.form, self.label, self.timeout = url, form, label, timeout
        self.pause = 1 / rate if rate else 0.0
        self.next_request = 0.0
        self.key = os.environ.get(KEY_VARIABLE, "").strip()
        if not (self.key.isascii() and self.key.isprintable()):
            raise UnslantError(f"{KEY_VARIABLE} has a character that no key has. Set it again.")
        try:
            parts = urlsplit(url)
        except ValueError:
            raise UnslantError("The scorer's URL is malformed. Check it.") from None
        shown = f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path}"
        self.name = shown.replace(self.key, "KEY") if self.key else shown
        # A request whose reply was lost may have been charged, so it is not sent again unasked.
        retry = _Retry(
            total=RETRIES,
            connect=1,
            read=False,
            status_forcelist=(429, 500, 502, 503, 504),
            allowed_methods=None,
            backoff_factor=0.5,
            raise_on_status=False,
        )
        self.session = requests.Session()
        self.session.mount(f"{parts.scheme}://", HTTPAdapter(max_retries=retry))

    def score(self, texts: list[str]) -> list[float]:
        response = self._post(self.form.request(texts, self.label))
        if not 200 <= response.status_code < 300:
            status = response.status_code
            raise UnslantError(
                f"{self.name} answered {status} {responses.get(status, '')}. {_remedy(status)}"
            )
        try:
            scores = list(self.form.scores(response.json(), self.label))
            if all(type(score) in (int, float) for score in scores):
                return scores
        except (ValueError, LookupError, TypeError):
            pass
        raise UnslantError(
            f"{self.name} did not answer with {self.form.reply_shape}. Check the URL and --preset."
        )

    def _post(self, body: Any) -> requests.Response:
        time.sleep(max(0.0, self.next_request - time.monotonic()))
        try:
            return self.session.post(
                self.url,
                json=body,
                auth=self._sign if self.key else None,
                timeout=self.timeout or None,
                allow_redirects=False,
            )
        except requests.Timeout:
            raise UnslantError(
                f"{self.name} gave no answer in {self.timeout:g} seconds. "
                "If it is only slow, raise --timeout."
            ) from None
        except (requests.RequestException, ValueError) as error:
            raise UnslantError(
                f"The request to {self.name} failed ({type(error).__name__}). "
                "Check the URL and the connection."
            ) from None
        finally:
            # Counted from the reply, so that the pause also follows a request that was retried.
            self.next_request = time.monotonic() + self.pause

    def _sign(self, request: requests.PreparedRequest) -> requests.PreparedRequest:
        request.headers[self.form.key_header] = self.form.key_prefix + self.key
        return request


def _remedy(status: int) -> str:
    if status < 400:
        return "Redirects are not followed, lest the key go elsewhere. Give the final URL."
    if status == 429:
        return "Lower --rate, or try later."
    if status < 500:
        return f"Check the URL, --preset and the key in {KEY_VARIABLE}."
    return "Try later."
