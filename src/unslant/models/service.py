"""The one HTTP client, for scorers, encoders and rankers.

No message quotes the URL's query, a reply or a library's error, since any of them may hold the key.
"""

import os
import re
import time
from collections.abc import Iterator
from contextlib import contextmanager
from http.client import responses
from typing import Any
from urllib.parse import parse_qs, unquote, urlsplit

import requests
from requests.adapters import HTTPAdapter
from urllib3 import BaseHTTPResponse, Retry
from urllib3.exceptions import InvalidHeader

from unslant.core.arguments import HOSTS
from unslant.core.errors import UnslantError

KEY_VARIABLE = "UNSLANT_API_KEY"
RETRIES = 8
"""Their waits add up to two minutes, which outlasts a quota that is counted by the minute."""
LONGEST_WAIT = 120
_RETRIES_OF_A_FAILURE = 5


class WrongShape(UnslantError):
    """The service refuses what a request holds, or its reply is not of the kind that was wanted."""


def settings_after_hash(url: str) -> dict[str, str]:
    """From `#MODEL&NAME=VALUE`. The model is under `model`."""
    settings = {}
    for part in filter(None, url.partition("#")[2].split("&")):
        name, _, value = (part if "=" in part else f"model={part}").partition("=")
        if not re.fullmatch(r"(query\.|document\.)?\w+", name):
            raise UnslantError("After its #, a URL takes MODEL&NAME=VALUE&NAME=VALUE. Check it.")
        settings[name] = unquote(value)
    return settings


def _key_for(url: str) -> tuple[str, str]:
    """The key, and how to advise on it. With several hosts, only the user knows whose it is."""
    named = settings_after_hash(url).get("key")
    if named is None and len(HOSTS.get()) > 1:
        return "", "the key: with several hosts, one is sent only with key=VARIABLE after the #"
    # What was written may be the key itself, so it is not quoted.
    if named is not None and named not in os.environ:
        raise UnslantError("The URL's key= must name an environment variable that is set. Set it.")
    variable = named or KEY_VARIABLE
    key = os.environ.get(variable, "").strip()
    if not (key.isascii() and key.isprintable()):
        raise UnslantError(f"{variable} has a character that no key has. Set it again.")
    return key, f"the key in {variable}"


class Service:
    def __init__(
        self,
        url: str,
        *,
        key_header: str = "Authorization",
        key_prefix: str = "Bearer ",
        rate: float | None = None,
        timeout: float = 60,
        to_check: str = "the URL",
        option: str = "--{}",
    ) -> None:
        """`rate` is in requests a second. The last two arguments word the errors.

        `to_check` is what to check after a refusal, and `option` is how the user writes the
        options `rate` and `timeout`.
        """
        self._url, self._timeout, self._option = url.partition("#")[0], timeout, option.format
        self._pause, self._next_request = 1 / rate if rate else 0.0, 0.0
        self.key, about_key = _key_for(url)
        self._to_check = f"{to_check} and {about_key}"
        try:
            parts = urlsplit(url)
        except ValueError:
            raise UnslantError("The URL is malformed. Check it.") from None
        # Azure takes a key in a header of its own, and an Entra token, which is a JWT, as usual.
        if "api-version" in parse_qs(parts.query) and not self.key.startswith("eyJ"):
            key_header, key_prefix = "api-key", ""
        self._signature = {key_header: key_prefix + self.key} if self.key else {}
        shown = f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path}"
        self.name = shown.replace(self.key, "KEY") if self.key else shown
        # A request whose reply was lost may have been charged, so it is never retried.
        retry = _Retry(
            total=RETRIES,
            connect=1,
            read=False,
            status_forcelist=(429, 500, 502, 503, 504),
            allowed_methods=None,
            backoff_factor=0.5,
            raise_on_status=False,
        )
        self._session = requests.Session()
        self._session.mount(f"{parts.scheme}://", HTTPAdapter(max_retries=retry))

    def post(self, body: Any) -> Any:
        """The reply's JSON, or None if it is not JSON."""
        response = self._send(body)
        if not 200 <= (status := response.status_code) < 300:
            answer = f"{status} {responses.get(status, '')}"
            kind = WrongShape if status in (400, 413, 422) else UnslantError
            raise kind(f"{self.name} answered {answer}. {self._remedy(status)}")
        try:
            return response.json()
        except ValueError:
            return None

    def _send(self, body: Any) -> requests.Response:
        time.sleep(max(0.0, self._next_request - time.monotonic()))
        try:
            return self._session.post(
                self._url,
                json=body,
                auth=self._sign if self._signature else None,
                timeout=self._timeout or None,
                allow_redirects=False,
            )
        except requests.Timeout:
            raise UnslantError(
                f"{self.name} gave no answer in {self._timeout:g} seconds. "
                f"If it is only slow, raise {self._option('timeout')}."
            ) from None
        except (requests.RequestException, ValueError) as error:
            raise UnslantError(
                f"The request to {self.name} failed ({type(error).__name__}). "
                "Check the URL and the connection."
            ) from None
        finally:
            # Counted from the reply, so that the pause also follows a request that was retried.
            self._next_request = time.monotonic() + self._pause

    def _sign(self, request: requests.PreparedRequest) -> requests.PreparedRequest:
        request.headers.update(self._signature)
        return request

    def _remedy(self, status: int) -> str:
        if status < 400:
            return (
                "Redirects are not followed, so that the key goes nowhere else. Give the final URL."
            )
        if status == 429:
            return f"Lower {self._option('rate')}, or try later."
        return f"Check {self._to_check}." if status < 500 else "Try later."


@contextmanager
def expecting(name: str, wanted: str, to_check: str = "the URL") -> Iterator[None]:
    """Around the code that takes a reply apart. A reply of another shape gets one error."""
    try:
        yield
    except (ValueError, LookupError, TypeError, AttributeError):
        raise WrongShape(f"{name} did not answer with {wanted}. Check {to_check}.") from None


class _Retry(Retry):
    def parse_retry_after(self, retry_after: str) -> float:
        """The standard allows only whole seconds or a date, but servers send fractions too."""
        if re.fullmatch(r"\s*\d+\.\d*\s*", retry_after):
            return float(retry_after)
        try:
            return super().parse_retry_after(retry_after)
        except InvalidHeader:
            return 0

    def get_retry_after(self, response: BaseHTTPResponse) -> float | None:
        seconds = super().get_retry_after(response)
        if seconds and seconds > LONGEST_WAIT:
            raise UnslantError(f"The server asks for a wait of {seconds:.0f} seconds. Try later.")
        return seconds

    def sleep(self, response: BaseHTTPResponse | None = None) -> None:
        """A server that keeps asking for short waits must not use up the tries in a few seconds."""
        asked = self.get_retry_after(response) if response else None
        time.sleep(max(asked or 0, self.get_backoff_time()))

    def is_exhausted(self) -> bool:
        """Only a 429 gets all the retries. A server that is down is given 15 seconds."""
        failures = sum(attempt.status != 429 for attempt in self.history)
        return failures > _RETRIES_OF_A_FAILURE or super().is_exhausted()
