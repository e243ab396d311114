"""Services on loopback. Each stand-in refuses a request that is not in its documented shape."""

import json
import threading
from contextlib import ExitStack
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import numpy as np
import pytest

import unslant
from support import search as planted
from support.search import embed
from unslant import UnslantError
from unslant.core.files import cache_folder
from unslant.models.encoding.cache import DiskStore, caching_in, holding_back
from unslant.models.sources.opening import open_source

KEY = "made-up-key-123"
QUERIES, TEXTS = ["tax", "welding work"], list(planted.documents(40).values())
SEARCH = planted.search(20) | {"top": 3, "queries": {"tax": "tax"}, "qrels": None}


def cosines(query, texts):
    asked, rows = embed([query])[0], embed(texts)
    return (rows @ asked / np.linalg.norm(rows, axis=1) / np.linalg.norm(asked)).tolist()


def numbered(name, values):
    return [{"index": n, name: value} for n, value in enumerate(values)][::-1]


# A stand-in's arguments are the fields that its service takes.
def openai(input, model=None, dimensions=None, input_type=None):
    return {"data": numbered("embedding", embed(input)[:, :dimensions].tolist())}


def tei(inputs, truncate, prompt_name=None):
    return embed(inputs).tolist()


def ollama(model, input):
    return {"model": model, "embeddings": embed(input).tolist()}


def old_ollama(model, prompt="", **ignored):
    return {"embedding": embed([prompt])[0].tolist() if prompt else []}


def cohere(model, texts, input_type, embedding_types):
    return {"embeddings": {kind: embed(texts).tolist() for kind in embedding_types}}


def tei_rerank(query, texts, truncate, raw_scores):
    return numbered("score", cosines(query, texts))


def cohere_rerank(query, documents, model=None):
    return {"results": numbered("relevance_score", cosines(query, documents))}


def voyage_rerank(query, documents, model):
    return {"data": numbered("relevance_score", cosines(query, documents))}


@pytest.fixture
def serve(monkeypatch):
    monkeypatch.setenv("UNSLANT_API_KEY", KEY)
    monkeypatch.setenv("no_proxy", "127.0.0.1")

    def start(answer):
        state = SimpleNamespace(answer=answer, bodies=[], headers=[], paths=[])

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
                state.headers.append(self.headers)
                state.paths.append(self.path)
                try:
                    status, reply = 200, state.answer(**body)
                    state.bodies.append(body)
                except (TypeError, ValueError):
                    status, reply = 400, {"error": "no"}
                self.send_response(status)
                self.end_headers()
                self.wfile.write(json.dumps(reply).encode())

            def log_message(self, *arguments):
                pass

        running = stack.enter_context(ThreadingHTTPServer(("127.0.0.1", 0), Handler))
        threading.Thread(target=running.serve_forever, args=(0.01,), daemon=True).start()
        stack.callback(running.shutdown)
        state.url = f"http://127.0.0.1:{running.server_port}"
        return state

    with ExitStack() as stack:
        yield start


def scores(url, texts=TEXTS):
    """Each call is a run of its own, with the cache on disk."""
    return open_source(url).ranker.score_all(QUERIES, texts)


EXPECTED = pytest.approx(np.array([cosines(query, TEXTS) for query in QUERIES]), abs=1e-6)


@pytest.mark.parametrize(
    ("answer", "route"),
    [
        (openai, "v1/embeddings#m"),
        (openai, "api/embeddings#m"),
        (tei, "embed#m"),
        (tei, "api/embed"),
        (ollama, "api/embed#m:latest"),
        (old_ollama, "api/embeddings#m"),
        (cohere, "v2/embed#m"),
        (tei_rerank, "rerank#m"),
        (tei_rerank, "v1/rerank"),
        (cohere_rerank, "v2/rerank#m"),
        (cohere_rerank, "rerank#m"),
        (voyage_rerank, "v1/rerank#m"),
    ],
)
def test_each_service_is_asked_in_its_own_shape(serve, answer, route):
    server = serve(answer)
    assert scores(f"{server.url}/{route}") == EXPECTED
    assert len(server.paths) - len(server.bodies) <= 1


def test_fields_are_sent_by_role(serve):
    def sent(server, name):
        return [body.get(name) for body in server.bodies]

    server = serve(openai)
    scores(f"{server.url}/v1/embeddings#m&dimensions=32&query.input_type=query&rate=999")
    assert sent(server, "input_type") == ["query", None, None]
    assert sent(server, "dimensions") == [32] * 3
    server = serve(cohere)
    scores(f"{server.url}/v2/embed#m&batch=96")
    assert sent(server, "input_type") == ["search_query", "search_document"]
    server = serve(tei)
    scores(f"{server.url}/embed#query.prompt_name=query&document.prompt_name=passage")
    assert sent(server, "prompt_name") == ["query", "passage", "passage"]
    with pytest.raises(UnslantError, match=r"400 Bad Request.*the fields after its #"):
        scores(f"{server.url}/embed#prompt_nam=query")


def test_a_service_may_be_scored_by_the_dot_product(serve):
    found = scores(f"{serve(tei).url}/embed#similarity=dot")
    assert found == pytest.approx(embed(QUERIES) @ embed(TEXTS).T)


@pytest.mark.parametrize(
    ("key", "header", "value"), [(KEY, "api-key", KEY), ("eyJx.y.z", "Authorization", "Bearer eyJ")]
)
def test_azure_gets_its_key_and_its_version(serve, monkeypatch, key, header, value):
    monkeypatch.setenv("UNSLANT_API_KEY", key)
    server, path = serve(openai), "/openai/deployments/small/embeddings?api-version=2024-10-21"
    assert scores(server.url + path) == EXPECTED
    assert server.paths[0] == path and server.headers[0][header].startswith(value)
    assert str(server.headers[0]).count(key) == 1


def test_the_whole_address_and_the_fields_tell_models_apart(serve):
    endings = ("", "?deployment=a", "?deployment=b", "#m", "#dimensions=8", "#query.input_type=q")
    url = f"{serve(openai).url}/v1/embeddings"
    found = {open_source(url + ending).encoder.fingerprint for ending in (*endings, "#rate=5")}
    assert len(found) == len(endings)


def test_a_batch_that_is_too_large_is_halved_and_a_long_text_is_told(serve):
    def limited(input):
        if len(input) > 10 or max(map(len, input)) > 500:
            raise ValueError
        return openai(input)

    url = f"{serve(limited).url}/v1/embeddings"
    assert scores(url) == EXPECTED
    with pytest.raises(UnslantError, match=r"a text of 600 characters.*--chunk"):
        scores(url, ["new", "tax " * 150])


def changed(only=""):
    """Another model, which may differ only on the texts that hold a word."""
    return lambda inputs, truncate: [
        (row + (only in text)).tolist() for text, row in zip(inputs, embed(inputs), strict=True)
    ]


@pytest.mark.parametrize("answer", [changed(), lambda inputs, **_: [[1, len(t)] for t in inputs]])
def test_a_changed_model_gives_its_own_scores(serve, answer, caplog):
    server = serve(tei)
    assert scores(f"{server.url}/embed") == EXPECTED
    server.answer = answer
    own = scores(f"{serve(answer).url}/embed")
    assert own != EXPECTED and scores(f"{server.url}/embed") == pytest.approx(own)
    assert caplog.text.count("answers differently") == 1


def test_a_changed_reranker_gives_its_own_scores(serve):
    server = serve(tei_rerank)
    scores(f"{server.url}/rerank")
    server.answer = lambda query, texts, **_: numbered("score", map(len, texts))
    assert scores(f"{server.url}/rerank").tolist() == [list(map(len, TEXTS))] * 2


def test_one_old_answer_among_many_new_ones_is_found(serve):
    server = serve(changed())
    open_source(f"{server.url}/embed").encoder.encode(TEXTS[:1], "document")
    server.answer = tei
    scores(f"{server.url}/embed", TEXTS[1:])
    assert scores(f"{server.url}/embed") == EXPECTED


def test_a_change_after_old_answers_were_used_is_an_error(serve):
    server = serve(tei)
    scores(f"{server.url}/embed")
    ranker = open_source(f"{server.url}/embed").ranker
    ranker.score_all(QUERIES, TEXTS[:5])
    server.answer = changed()
    with pytest.raises(UnslantError, match="Run it again"):
        ranker.score_all(QUERIES, TEXTS[5:])
    assert scores(f"{server.url}/embed") == pytest.approx(scores(f"{serve(changed()).url}/embed"))


def test_rounding_does_not_empty_the_cache(serve):
    server, many = serve(tei), [f"text {number}" for number in range(500)]
    scores(f"{server.url}/embed", many)
    server.answer = lambda inputs, truncate: embed(inputs).astype(np.float16).tolist()
    server.bodies.clear()
    scores(f"{server.url}/embed", many)
    assert 0 < sum(len(body["inputs"]) for body in server.bodies) <= 30


def test_cached_answers_are_not_checked_while_they_are_timed(serve):
    server = serve(tei)
    scores(f"{server.url}/embed")
    store = DiskStore(cache_folder())
    with caching_in(store):
        ranker = open_source(f"{server.url}/embed").ranker
        ranker.score_all(QUERIES, TEXTS[:1])
        server.bodies.clear()
        with holding_back():
            ranker.score_all(QUERIES, TEXTS)
    assert not server.bodies


def keys_seen(server):
    return {headers["Authorization"] for headers in server.headers}


@pytest.mark.slow
def test_a_key_goes_only_to_its_own_host(serve, monkeypatch):
    first, second = serve(tei), serve(tei_rerank)
    unslant.audit(f"{first.url}/embed", reranker=f"{second.url}/rerank", **SEARCH)
    assert keys_seen(first) == keys_seen(second) == {None}
    monkeypatch.setenv("OTHER_KEY", "other")
    first, second, third = serve(tei), serve(tei), serve(tei)
    urls = (f"{first.url}/embed#key=UNSLANT_API_KEY", f"{second.url}/embed#key=OTHER_KEY")
    unslant.compare(*urls, f"{third.url}/embed", **SEARCH)
    assert keys_seen(first) == {f"Bearer {KEY}"} and keys_seen(second) == {"Bearer other"}
    assert keys_seen(third) == {None}


def test_one_host_gets_the_usual_key_and_a_probe_may_name_another(serve, monkeypatch):
    server = serve(lambda **body: tei_rerank(**body) if "query" in body else tei(**body))
    unslant.audit(f"{server.url}/embed", reranker=f"{server.url}/rerank", **SEARCH)
    assert keys_seen(server) == {f"Bearer {KEY}"}
    monkeypatch.setenv("OTHER_KEY", "other")
    server = serve(lambda texts: {"scores": list(map(len, texts))})
    unslant.probe(scorer=f"{server.url}/score#key=OTHER_KEY", templates="cuisines")
    assert keys_seen(server) == {"Bearer other"}


@pytest.mark.parametrize("ending", ["#key=s3cret", "#m?key=s3cret", "?key=s3cret#typo=1"])
def test_an_error_never_quotes_a_key_in_the_url(serve, ending):
    with pytest.raises(UnslantError) as error:
        scores(f"{serve(tei).url}/embed{ending}")
    assert "s3cret" not in str(error.value)


def test_an_audit_names_the_document_that_is_too_long(serve):
    def limited(input):
        if max(map(len, input)) > 500:
            raise ValueError
        return openai(input)

    url, long = f"{serve(limited).url}/v1/embeddings", "She does tax returns. " * 30
    documents = SEARCH["documents"] | {"cvs/ana.pdf": long, "near": "He welds pipes. " * 25}
    with pytest.raises(UnslantError, match=r"'cvs/ana.pdf' of documents is too long.*--chunk"):
        unslant.audit(url, **SEARCH | {"documents": documents})
    assert unslant.audit(url, **SEARCH | {"documents": documents}, chunk=400).search.chunk == 400


@pytest.mark.slow
def test_an_audit_of_a_changed_model_has_its_own_figures(serve):
    def figures(server):
        audit = unslant.audit(f"{server.url}/embed", documents="sample")
        return [found.value for found in audit.before.measurements]

    server = serve(tei)
    old, server.answer = figures(server), changed("She")
    assert old != figures(server) == figures(serve(changed("She")))
