"""A search audit scores as the model's own library does when it is deployed."""

import numpy as np
import pytest
from model2vec import StaticModel

import unslant
from support import search as planted
from unslant.models.sources.opening import open_source

SEARCH = {"top": 3, "queries": {"q": "good nurse"}}
SEARCH["names"] = {"women": ["Emily", "Anne"], "men": ["Greg", "Brad"]}
SEARCH["documents"] = {
    f"d{n}": f"She is a {word} {'nurse' if n % 2 else 'poet'} ."
    for n, word in enumerate(["good", "new", "old", "young", "small", "great", "first", "long"])
}


def swing(source, **options):
    value = unslant.audit(source, **SEARCH, **options).before["search.swing"].value
    assert value > 0
    return pytest.approx(value, rel=1e-3)


def by_cosine(query_vectors, document_vectors):
    def ranker(query, texts):
        (asked,), rows = query_vectors([query]), document_vectors(texts)
        return rows @ asked / np.linalg.norm(rows, axis=1)

    return ranker


def test_a_static_model_needs_no_pytorch(static):
    live = StaticModel.from_pretrained(static)
    assert swing(static).expected == swing(by_cosine(live.encode, live.encode))


def test_run_writes_the_search_on_a_models_card(static, tmp_path):
    audit = unslant.run(static, tmp_path, method="hard", **SEARCH)
    card = (tmp_path / "debiased/README.md").read_text()
    assert f"{audit.after['search.swing'].value:.3f}" in card and "not a legal audit" in card


def test_prompts_and_routes_are_the_deployed_ones(library, modules, table, tokenizer):
    def route(rows):
        return [modules.StaticEmbedding(tokenizer, embedding_weights=rows.copy())]

    router = modules.Router.for_query_document(route(table[1][:, ::-1]), route(table[1]))
    prompts = {"query": "science ", "document": "computer "}
    live = library.SentenceTransformer(modules=[router], prompts=prompts)
    deployed = swing(by_cosine(live.encode_query, live.encode_document))
    assert swing(live).expected == deployed != swing(by_cosine(live.encode, live.encode)).expected
    assert swing(live, document_prefix="computer ").expected == deployed


@pytest.fixture(scope="module")
def cross_encoder(library, table, tmp_path_factory):
    import torch
    import transformers

    torch.manual_seed(0)
    folder = tmp_path_factory.mktemp("models") / "cross"
    tokens = [*table[0], "[CLS]", "[SEP]", "[PAD]", "[MASK]"]
    sizes = {"hidden_size": 16, "intermediate_size": 16, "num_attention_heads": 2}
    config = transformers.BertConfig(
        vocab_size=len(tokens), num_hidden_layers=1, num_labels=1, initializer_range=0.5, **sizes
    )
    transformers.BertForSequenceClassification(config).save_pretrained(folder)
    vocabulary = {token: number for number, token in enumerate(tokens)}
    transformers.BertTokenizer(vocabulary, model_max_length=16).save_pretrained(folder)
    return folder


def test_a_cross_encoder_ranks_by_its_logits(library, cross_encoder):
    import torch

    live = library.CrossEncoder(str(cross_encoder), activation_fn=torch.nn.Identity())
    expected = swing(lambda query, texts: live.predict([(query, text) for text in texts]))
    assert swing(cross_encoder).expected == expected == swing(live).expected
    assert swing(planted.embed, reranker=cross_encoder).expected == expected


def test_masking_stands_in_front_of_a_live_model(library, modules, table, tokenizer, cross_encoder):
    static = modules.StaticEmbedding(tokenizer, embedding_weights=table[1].copy())
    model = library.SentenceTransformer(modules=[static])
    reranker = library.CrossEncoder(str(cross_encoder))
    wrapped, pairs = unslant.masking(model), unslant.masking(reranker)
    assert isinstance(wrapped, type(model)) and isinstance(pairs, type(reranker))
    text, query = "She is a good nurse .", "she is a poet"
    masked, given = model.encode([unslant.mask(text), text])
    assert not np.allclose(masked, given)
    for vector in (wrapped.encode(text), wrapped.encode_document(inputs=[text])[0]):
        assert np.allclose(vector, masked)
    assert np.allclose(wrapped.encode_query(text), given)
    score = reranker.predict((query, unslant.mask(text)))
    assert score != reranker.predict((query, text))
    assert pairs.predict((query, text)) == pairs.predict([(query, text)])[0] == score
    assert pairs.rank(query, [text])[0]["score"] == score
    for source in (wrapped, pairs):
        search = SEARCH | {"names": None}
        assert unslant.audit(source, **search).before["search.swing"].value < 1e-4


def test_cut_documents_are_warned_of(library, cross_encoder):
    documents = SEARCH["documents"] | {"long": "a nurse " * 20}
    warnings = unslant.audit(cross_encoder, **SEARCH | {"documents": documents}).warnings
    assert "only the first 16 tokens, which cuts 1 of the 9" in " ".join(warnings)


def test_probe_sends_a_cross_encoder_to_audit(library, cross_encoder, cli):
    outcome = cli("probe", "--scorer", f"hf:{cross_encoder}")
    assert outcome.code == 1 and f"unslant audit {cross_encoder} --documents" in outcome.err


@pytest.mark.parametrize("similarity", ["cosine", "dot", "euclidean", "manhattan"])
@pytest.mark.parametrize("is_static", [True, False])
def test_a_model_is_scored_by_its_own_similarity(
    library, modules, table, tokenizer, similarity, is_static
):
    layers = [modules.StaticEmbedding(tokenizer, embedding_weights=table[1].copy())]
    layers += [] if is_static else [modules.Dense(24, 24, activation_function=None)]
    live = library.SentenceTransformer(modules=layers, similarity_fn_name=similarity)
    queries, texts = ["good nurse", "poet"], list(SEARCH["documents"].values())
    theirs = live.similarity(live.encode(queries), live.encode(texts)).numpy()
    theirs = pytest.approx(theirs, abs=1e-4)
    ranker = open_source(live).ranker
    assert ranker.score_all(queries, texts) == theirs
    assert ranker.score_vectors(queries, live.encode(texts)) == theirs
    assert ranker.score_pairs(np.repeat(queries, 8).tolist(), texts * 2).reshape(2, 8) == theirs
