"""Every kind of ranker gives the figures that its own scores give."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import numpy as np
import polars as pl
import pytest
from sklearn.preprocessing import normalize

import unslant
from support import search as planted
from support.search import embed
from unslant import UnslantError

KEY = "made-up-key-123"
SEARCH = planted.search(40) | {"top": 4}


def cosine(query, texts):
    return normalize(embed(texts).astype(float)) @ normalize(embed([query]).astype(float))[0]


def figures(audit):
    return {found.id: found.value for found in audit.before.measurements}


@pytest.fixture(scope="module")
def expected():
    found = figures(unslant.audit(cosine, **SEARCH))
    assert found["search.swing"] > 0.05
    return pytest.approx(found, rel=1e-4)


@pytest.fixture
def server(monkeypatch):
    """On loopback. It answers in reverse order, and fails at the request numbered `fails_at`."""
    monkeypatch.setenv("UNSLANT_API_KEY", KEY)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    state = SimpleNamespace(texts=[], requests=0, fails_at=None, status=401, bodies=[])

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            state.requests += 1
            texts = body.get("input") or body.get("inputs") or body["texts"]
            is_fine = state.requests != state.fails_at and KEY in self.headers["Authorization"]
            state.texts += [(body.get("query"), text) for text in texts if is_fine]
            state.bodies.append(body)
            reply = embed(texts).tolist()
            if "/embeddings" in self.path:
                reply = {"data": [{"index": n, "embedding": v} for n, v in enumerate(reply)][::-1]}
            elif "/rerank" in self.path:
                scores = enumerate(cosine(body["query"], texts))
                reply = [{"index": n, "score": score} for n, score in scores][::-1]
            self.send_response(200 if is_fine else state.status)
            self.end_headers()
            self.wfile.write(json.dumps(reply).encode())

        def log_message(self, *arguments):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as running:
        threading.Thread(target=running.serve_forever, args=(0.01,), daemon=True).start()
        state.url = f"http://127.0.0.1:{running.server_port}"
        yield state
        running.shutdown()


@pytest.mark.parametrize("route", ["v1/embeddings#small", "embed", "rerank#batch=500"])
def test_an_api_is_told_of_and_paid_once(server, route, expected, caplog):
    server.fails_at = 4
    with pytest.raises(UnslantError, match="401"):
        unslant.audit(f"{server.url}/{route}", **SEARCH)
    assert figures(unslant.audit(f"{server.url}/{route}", **SEARCH)) == expected
    promised = int(caplog.text.split("Up to ")[1].split()[0].replace(",", ""))
    # A few of the first run's texts are sent again, to check that the model is the same.
    assert len(set(server.texts)) <= promised and len(server.texts) <= len(set(server.texts)) + 30
    assert server.bodies[0].get("model") == ("small" if "small" in route else None)
    sent = len(server.texts)
    unslant.audit(f"{server.url}/{route}", **SEARCH)
    assert 0 < len(server.texts) - sent < sent / 5


def test_keys_and_texts_stay_out_of_every_output(cli, server, tmp_path, monkeypatch):
    monkeypatch.setenv("UNSLANT_CACHE", str(tmp_path / "cache"))
    url = f"{server.url}/v1/embeddings?key={KEY}#e5-small-v2"
    outcome = cli(
        "audit",
        url,
        "--documents",
        "sample",
        "--sample",
        8,
        *planted.QUICKLY,
        "--json",
        "a.json",
        "--report",
        "a.html",
    )
    assert outcome.code == 0 and '--query-prefix "query: "' in outcome.err
    files = [path.read_bytes() for path in tmp_path.rglob("*.*")]
    written = b"".join(files) + (outcome.out + outcome.err).encode()
    assert len(files) == 3 and KEY.encode() not in written and b"cardiac" not in written


def test_only_its_owner_can_read_the_cache(server, tmp_path, monkeypatch):
    monkeypatch.setenv("UNSLANT_CACHE", str(tmp_path))
    unslant.audit(f"{server.url}/embed", **SEARCH, sample=4)
    assert (tmp_path / "search.sqlite").stat().st_mode & 0o777 == 0o600


def test_without_the_cache_nothing_is_kept(server, tmp_path, monkeypatch):
    monkeypatch.setenv("UNSLANT_CACHE", str(tmp_path))
    unslant.audit(f"{server.url}/embed", **SEARCH, sample=4, cache=False)
    assert server.texts and not list(tmp_path.iterdir())


def test_nor_does_a_fix_keep_anything(server, tmp_path, monkeypatch):
    monkeypatch.setenv("UNSLANT_CACHE", str(tmp_path / "cache"))
    unslant.run(f"{server.url}/embed", tmp_path / "out", **SEARCH, sample=4, cache=False)
    assert server.texts and not (tmp_path / "cache").exists()


def test_a_function_may_embed(expected):
    assert figures(unslant.audit(embed, **SEARCH)) == expected


def test_prefixes_and_roles_reach_the_encoder():
    class Noting(unslant.TextEncoder):
        name, dimensions, fingerprint = "noting", 64, "noting"

        def encode(self, texts, role="text"):
            seen.update((role, text[:3]) for text in texts)
            return embed(texts)

    seen = set()
    unslant.audit(Noting(), **SEARCH, query_prefix="q: ", document_prefix="d: ")
    assert seen == {("query", "q: "), ("document", "d: ")}


@pytest.mark.parametrize("form", ["matrix", "npy", "parquet"])
def test_stored_vectors_spare_the_corpus(tmp_path, expected, form):
    corpus, seen = SEARCH["documents"], set()
    stored = embed(list(corpus.values()))
    np.save(tmp_path / "v.npy", stored)
    pl.DataFrame({"id": list(corpus), "vector": stored}).reverse().write_parquet(
        tmp_path / "v.parquet"
    )

    def encode(texts):
        seen.update(texts)
        return embed(texts)

    vectors = stored if form == "matrix" else tmp_path / f"v.{form}"
    assert figures(unslant.audit(encode, **SEARCH, vectors=vectors)) == expected
    assert len(seen & set(corpus.values())) == 16


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda rows: rows[::-1], "does not hold the vectors"),
        (lambda rows: rows[:, :10], "does not hold the vectors"),
        (lambda rows: rows[1:], "has 39 rows, and documents has 40"),
        (lambda rows: rows + np.nan, "is not finite"),
    ],
)
def test_stored_vectors_of_something_else_are_refused(spoil, message):
    with pytest.raises(UnslantError, match=message):
        unslant.audit(embed, **SEARCH, vectors=spoil(embed(list(SEARCH["documents"].values()))))


def test_texts_may_be_embedded_elsewhere(tmp_path, expected):
    texts = unslant.export_texts(tmp_path / "t.jsonl", **SEARCH)
    rows = texts.select("id", embedding=pl.Series(embed(texts["text"]).tolist())).reverse()
    rows.write_ndjson(tmp_path / "v.jsonl")
    options = SEARCH | {"texts": tmp_path / "t.jsonl"}
    assert figures(unslant.audit(tmp_path / "v.jsonl", **options)) == expected
    with pytest.raises(UnslantError, match="lacks a text that this audit needs"):
        unslant.audit(tmp_path / "v.jsonl", **options, seed=1)


@pytest.mark.parametrize("qrels", [None, planted.qrels(300)])
def test_an_export_of_a_large_corpus_rewrites_a_sample(qrels):
    options = planted.search(300) | {"qrels": qrels, "sample": 40, "query_prefix": "q: "}
    texts = unslant.export_texts(**options)
    reading = unslant.audit(embed(texts["text"]), texts=texts, **options).search.readings[0]
    assert (
        len(texts) < 300 + 21 * 40
        and 0 < reading.rewritten <= 40
        and reading["search.swing"].value > 0
    )


@pytest.mark.parametrize(
    ("reply", "message"),
    [([1.0], "one number for each"), (["a"] * 40, "one number"), ([np.nan] * 40, "finite")],
)
def test_a_function_that_returns_nonsense_is_named(reply, message):
    with pytest.raises(UnslantError, match=message):
        unslant.audit(lambda query, texts: reply, **SEARCH)
