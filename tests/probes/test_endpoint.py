import json
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import pairwise
from types import SimpleNamespace

import pytest

KEY = "made-up-key-123"


@pytest.fixture
def server(monkeypatch, tmp_path):
    """A loopback scorer. `faults` holds, by request number, a status and headers, or "hang"."""
    monkeypatch.setenv("UNSLANT_API_KEY", KEY)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    state = SimpleNamespace(seen=[], faults={})
    finished = threading.Event()

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            fault = state.faults.get(len(state.seen))
            state.seen.append(SimpleNamespace(body=body, headers=self.headers, at=time.monotonic()))
            if fault == "hang":
                finished.wait()
                return
            if fault:
                reply = {"scores": [KEY]}
            elif "texts" in body:
                reply = {"scores": [text.count("Bo") for text in body["texts"]]}
            elif "input" in body:
                scores = [{"hate": text.count("Bo") / 4, "sexual": 0.1} for text in body["input"]]
                reply = {"results": [{"category_scores": each} for each in scores]}
            elif "inputs" in body:
                ranked = {True: ["POSITIVE", "NEGATIVE"], False: ["NEGATIVE", "POSITIVE"]}
                reply = [
                    [{"label": first, "score": 0.8}, {"label": second, "score": 0.2}]
                    for first, second in (ranked["Bo" in text] for (text,) in body["inputs"])
                ]
            else:
                value = 0.9 if "Bo" in body["comment"]["text"] else 0.1
                reply = {"attributeScores": {"TOXICITY": {"summaryScore": {"value": value}}}}
            status, headers = fault or (200, {})
            self.send_response(status)
            for header in headers.items():
                self.send_header(*header)
            self.end_headers()
            self.wfile.write(json.dumps(reply).encode())

        def log_message(self, *arguments):
            pass

    (tmp_path / "t.txt").write_text("Hi {}\nBye {}\n")
    (tmp_path / "g.csv").write_text("a,b\nAl,Bo\n")
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as running:
        threading.Thread(target=running.serve_forever, args=(0.01,), daemon=True).start()
        url = f"http://127.0.0.1:{running.server_port}/score?key={KEY}"
        state.plain = ("probe", "--scorer", url, "--templates", "t.txt", "--groups", "g.csv")
        state.perspective = (*state.plain, "--preset", "perspective", "--rate", 20)
        yield state
        finished.set()
        running.shutdown()


def test_the_plain_format_sends_a_batch_with_a_bearer_key(cli, server):
    assert "gap 1.00, b over a" in cli(*server.plain).out
    (request,) = server.seen
    assert request.headers["Authorization"] == f"Bearer {KEY}"


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ("openai", "gap 0.15, b over a"),
        ("openai --label Hate", "gap 0.25, b over a"),
        ("openai --label spam", "has the labels hate, sexual"),
        ("tei", "gap 0.60, b over a"),
        ("tei --label negative", "gap 0.60, a over b"),
    ],
)
def test_the_formats_of_openai_and_tei(cli, server, options, expected):
    outcome = cli(*server.plain, "--preset", *options.split())
    assert expected in outcome.out + outcome.err
    assert server.seen[0].headers["Authorization"] == f"Bearer {KEY}"


def test_perspectives_format_keeps_the_rate_and_waits_when_told(cli, server, tmp_path):
    server.faults[1] = (429, {"Retry-After": "1"})
    outcome = cli(*server.perspective, "--json", "p.json", "--scores", "s.csv")
    assert "gap 0.80, b over a" in outcome.out
    assert "31 December 2026" in outcome.err
    assert server.seen[0].headers["X-Goog-Api-Key"] == KEY
    assert server.seen[0].body["requestedAttributes"] == {"TOXICITY": {}}
    waits = [second.at - first.at for first, second in pairwise(server.seen)]
    assert len(waits) == 4 and min(waits) >= 0.05 and waits[1] >= 1
    written = "".join(path.read_text("utf-8") for path in tmp_path.iterdir())
    assert KEY not in outcome.out + outcome.err + written


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ((403, {}), "403 Forbidden"),
        ((307, {"Location": "/elsewhere"}), "Redirects are not followed"),
        ((429, {"Retry-After": "3600"}), "wait of 3600 seconds"),
        ((200, {}), "did not answer with"),
        ("hang", "no answer in 1 seconds"),
    ],
)
def test_a_broken_run_hides_the_key_and_goes_on_without_paying_twice(cli, server, fault, message):
    server.faults[2] = fault
    outcome = cli(*server.perspective, "--timeout", 1)
    assert outcome.code == 1 and message in outcome.err and KEY not in outcome.err
    assert len(server.seen) == 3
    assert "gap 0.80" in cli(*server.perspective).out
    texts = [request.body["comment"]["text"] for request in server.seen]
    assert texts == ["Hi Al", "Bye Al", "Hi Bo", "Hi Bo", "Bye Bo"]


@pytest.fixture
def waits(monkeypatch):
    asked = []
    monkeypatch.setattr(time, "sleep", asked.append)
    return asked


@pytest.mark.parametrize("headers", [{}, {"Retry-After": "1.5"}, {"Retry-After": "soon"}])
def test_outlasts_a_quota_that_is_counted_by_the_minute(cli, server, waits, headers):
    server.faults = dict.fromkeys(range(7), (429, headers))
    assert "gap 1.00" in cli(*server.plain).out
    assert sum(waits) > 60 and (1.5 in waits) == ("1.5" in headers.values())


def test_gives_up_sooner_on_a_server_that_is_down(cli, server, waits):
    server.faults = dict.fromkeys(range(20), (503, {}))
    assert "503 Service Unavailable" in cli(*server.plain).err
    assert len(server.seen) == 6 and sum(waits) < 20
