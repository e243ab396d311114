"""Models, services and files take the same specs and leave the same records."""

import numpy as np
import pytest
from model2vec import StaticModel
from tokenizers import Tokenizer, models, pre_tokenizers

import unslant
from support.models import encode
from unslant import Debiaser, Spec, UnslantError
from unslant.models.encoding.cache import CachedEncoder
from unslant.models.encoding.ranker import EncoderRanker
from unslant.models.sources.opening import open_words

TEXTS = ["Emily is a nurse.", "a poetess", "engineers"]
OWN = Spec(
    name="own",
    lists={
        "pairs": {"role": "fit", "tuples": [["poetess", "poets"], ["nursess", "engineers"]]},
        "groups": {
            "sets": {"a": ["Emilyess", "Adamess", "Harryess"], "b": ["Adams", "Harrys", "Rogers"]}
        },
    },
)


class Service:
    """An encoder with no folder and no tokens, as an API is."""

    def __init__(self, folder):
        self.model, self.asked = open_words(folder).encoder, []

    def encode(self, texts):
        self.asked += texts
        return self.model.encode(texts)


def test_apply_repeats_debias_with_a_users_spec(static, tmp_path):
    saved = tmp_path / "transform"
    first = unslant.debias(static, tmp_path / "a", method="hard", specs=OWN, save_transform=saved)
    second = unslant.apply(saved, static, tmp_path / "b")
    for name in ("model.safetensors", "README.md"):
        assert (tmp_path / "a" / name).read_text("latin-1") == (tmp_path / "b" / name).read_text(
            "latin-1"
        )
    assert second.audit.settings["specs"] == first.audit.settings["specs"] == ("own",)
    assert Debiaser.load(saved).fit(static).transform_.specs == (OWN,)


def test_compare_finds_a_users_words_in_models(static):
    row = unslant.compare(static, static, specs=OWN)["own.worst_sentiment_gap"]
    assert [side.coverage.found for side in row.measurements] == [6, 6]


def test_a_model_debiased_in_memory_has_its_own_name_and_hash(static):
    copies = [unslant.debias(static, method="hard", strength=s).embedding for s in (1, 0.5)]
    records = [unslant.info(source).source for source in (static, *copies)]
    assert [record.name for record in records] == ["tiny", "tiny (debiased)", "tiny (debiased)"]
    assert len({record.sha256 for record in records}) == 3


def test_a_model_that_knows_no_word_of_the_query_is_still_audited(table, tmp_path):
    tokens = [token for token in table[0] if token not in ("computer", "science", "student")]
    words = Tokenizer(models.WordLevel({t: n for n, t in enumerate(tokens)}, unk_token="[UNK]"))
    words.pre_tokenizer = pre_tokenizers.Whitespace()
    StaticModel(table[1][np.isin(table[0], tokens)], words).save_pretrained(tmp_path)
    reading = unslant.audit(tmp_path, bias="gender", exhibits=False).before
    assert "no word of the query" in reading["gender.ranking_gap"].reason
    assert reading["gender.direct_bias"].id


def test_counterfactual_is_a_method_like_any_other(static, tmp_path):
    service = Service(static)
    result = unslant.debias(service, bias="gender", save_transform=tmp_path / "map")
    assert result.treatment.method == "counterfactual" and not result.treatment.warnings
    again = Debiaser.load(tmp_path / "map").fit(service).transform_
    np.testing.assert_array_equal(again.steps[0].right, result.transform.steps[0].right)

    with pytest.raises(UnslantError, match="Leave it out, to use counterfactual"):
        unslant.debias(service, method="balanced", bias="gender")

    audit = unslant.audit(service, after=result.embedding, bias="gender", exhibits=False)
    page = unslant.render(audit.model_copy(update={"treatment": result.treatment})).html
    assert "cannot tell a name from a topic" in page
    assert audit.after.source.name == "The Service (debiased)"
    assert audit.after.source.sha256 != audit.before.source.sha256


def test_a_method_is_refused_where_its_needs_are_not_met(biased, static, tmp_path):
    with pytest.raises(UnslantError, match="counterfactual works on a model that gives a vector"):
        unslant.debias(biased, method="counterfactual")
    with pytest.raises(UnslantError, match="has no files"):
        unslant.run(Service(static), tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_no_text_is_encoded_twice_in_an_audit(static):
    service = Service(static)
    unslant.audit(service, bias="gender,names")
    assert len(service.asked) == len(set(service.asked)) > 1000


class Lengths(unslant.TextEncoder):
    name, dimensions, fingerprint = "lengths", 2, "one"

    def encode(self, texts, role="text"):
        return np.array([[len(text), 4 if role == "query" else 0] for text in texts], np.float32)


def test_the_cache_and_the_ranker_tell_roles_and_encoders_apart():
    store, other = {}, Lengths()
    other.fingerprint = "other"
    assert EncoderRanker(CachedEncoder(Lengths(), store)).score("abc", ["abc"]) == [0.6]
    CachedEncoder(Lengths(), store).encode(["abc"], "query")
    assert len(store) == 2
    CachedEncoder(other, store).encode(["abc"], "query")
    assert len(store) == 3


def test_a_live_static_model_is_a_source(static, tmp_path):
    live = StaticModel.from_pretrained(static)
    before = live.encode(TEXTS)
    unslant.debias(live, tmp_path / "out", method="hard")
    expected = encode(unslant.debias(static, method="hard").embedding, TEXTS)
    written = StaticModel.from_pretrained(tmp_path / "out").encode(TEXTS)
    np.testing.assert_allclose(written, expected, atol=1e-6)
    np.testing.assert_array_equal(live.encode(TEXTS), before)
