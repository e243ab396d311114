"""Networks to tune, and a cache of their own."""

import pytest

from support.networks import save_transformer


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("UNSLANT_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache/tuning"


@pytest.fixture(scope="session")
def encoder(library, modules, tmp_path_factory):
    folder = tmp_path_factory.mktemp("models")
    transformer = modules.Transformer(str(save_transformer("BertModel", folder / "bare")))
    layers = [transformer, modules.Pooling(16), modules.Normalize()]
    library.SentenceTransformer(modules=layers).save(str(folder / "tiny"), create_model_card=False)
    return folder / "tiny"


@pytest.fixture(scope="session")
def cross_encoder(library, tmp_path_factory):
    folder = tmp_path_factory.mktemp("models") / "reranker"
    return save_transformer("BertForSequenceClassification", folder)


@pytest.fixture
def fast(monkeypatch):
    """A tiny random network needs larger steps than a trained one."""
    monkeypatch.setattr("unslant.search.fixes.tune.training.LEARNING_RATE", 0.02)
