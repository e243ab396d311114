"""Each kind of network is tuned as it is deployed."""

import json
import re
import shutil

import numpy as np
import pytest
from safetensors.numpy import load_file, save_file

import unslant
from support.models import encode
from support.networks import QUICK, TEXTS
from unslant import UnslantError
from unslant.models.sources.opening import open_source
from unslant.vectors.transform.steps import Affine, Rescale
from unslant.vectors.transform.transform import Transform


def altered(source, folder, name, **settings):
    shutil.copytree(source, folder)
    path = folder / name
    path.write_text(json.dumps((json.loads(path.read_text()) if path.exists() else {}) | settings))
    return folder


def student_of(model):
    from unslant.search.fixes.tune.student import Student

    return Student(open_source(model).network, ("", ""))


def test_a_dot_product_model_is_tuned_on_its_lengths_too(library, encoder):
    def loss_of_longer_vectors(similarity):
        layers = list(library.SentenceTransformer(str(encoder)))[:2]
        live = library.SentenceTransformer(modules=layers, similarity_fn_name=similarity)
        student = student_of(live)
        last = student._model.transformers_model.encoder.layer[-1].output.LayerNorm
        last.weight.data *= 1.5
        ours, theirs = (student._run(m, TEXTS, "query") for m in (student._model, student._teacher))
        return float((ours - theirs).detach().norm(dim=1).mean())

    assert loss_of_longer_vectors("cosine") < 1e-5 and loss_of_longer_vectors("dot") > 0.3


@pytest.mark.parametrize("kind", ["encoder", "cross_encoder"])
def test_a_model_that_would_have_random_weights_is_refused(library, request, kind, tmp_path):
    own_code = {"auto_map": {"AutoModel": "modeling.Own"}}
    with pytest.raises(UnslantError, match="asks for its own code"):
        open_source(
            altered(request.getfixturevalue(kind), tmp_path / "own", "config.json", **own_code)
        )
    folder = altered(request.getfixturevalue(kind), tmp_path / "m", "config.json")
    weights = load_file(folder / "model.safetensors")

    def without(part):
        kept = {name: rows.copy() for name, rows in weights.items() if part not in name}
        (folder / "model.safetensors").unlink()
        save_file(kept, folder / "model.safetensors")
        return folder

    with pytest.raises(UnslantError, match="they would be random"):
        open_source(without("layer.1.intermediate"))
    if kind == "encoder":  # Only a cross-encoder's score passes through the pooler.
        expected = encode(request.getfixturevalue(kind), TEXTS)
        np.testing.assert_array_equal(encode(without("pooler"), TEXTS), expected)
    else:
        with pytest.raises(UnslantError, match="they would be random"):
            open_source(without("pooler"))


@pytest.mark.parametrize("form", ["plain", "matryoshka"])
def test_other_encoders_take_a_map_and_tuning(library, encoder, form, tmp_path):
    source, size = encoder.parent / "bare", 16
    if form == "matryoshka":
        settings = "config_sentence_transformers.json"
        source, size = altered(encoder, tmp_path / "cut", settings, truncate_dim=6), 6

    def deployed(folder):
        return library.SentenceTransformer(str(folder)).encode(TEXTS)

    np.testing.assert_allclose(encode(source, TEXTS), deployed(source), atol=1e-6)
    assert not open_source(source).normalises
    change = np.random.default_rng(0).normal(0, 0.3, (size, size))
    transform = Transform((Affine(None, change), Rescale()))
    open_source(source).changed_by(transform).write(tmp_path / "map")
    expected = transform.apply(None, deployed(source))
    np.testing.assert_allclose(deployed(tmp_path / "map"), expected, atol=1e-5)
    # These are the only names that text-embeddings-inference knows.
    known = r"sentence_transformers\.models\.(Transformer|Pooling|Dense|Normalize)"
    modules = json.loads((tmp_path / "map/modules.json").read_text())
    assert all(re.fullmatch(known, module["type"]) for module in modules)

    unslant.debias(source, tmp_path / "tuned", **QUICK, audit=False)
    tuned = deployed(tmp_path / "tuned")
    assert tuned.shape == (3, size) and np.abs(tuned - deployed(source)).max() > 1e-5


@pytest.mark.parametrize("kind", ["bert", "LlamaForCausalLM", "LlamaForSequenceClassification"])
def test_a_reranker_is_audited_and_tuned_as_it_is_deployed(library, cross_encoder, kind, tmp_path):
    import torch
    import transformers

    folder = shutil.copytree(cross_encoder, tmp_path / "source")
    if kind != "bert":
        tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
        tokenizer.add_tokens(["yes", "no"])
        tokenizer.save_pretrained(folder)
        sizes = {"hidden_size": 16, "intermediate_size": 16, "num_attention_heads": 2}
        sizes |= {"vocab_size": len(tokenizer), "num_hidden_layers": 2, "num_labels": 1}
        config = transformers.LlamaConfig(pad_token_id=0, initializer_range=0.2, **sizes)
        getattr(transformers, kind)(config).save_pretrained(folder)
    pairs = [("a nurse", text) for text in TEXTS]

    def deployed(model):
        return model.predict(pairs, activation_fn=torch.nn.Identity())

    bare = deployed(library.CrossEncoder(str(folder)))
    assert open_source(folder).ranker.score("a nurse", TEXTS) == pytest.approx(bare, abs=1e-5)
    live = library.CrossEncoder(str(folder), prompts={"p": "find the "}, default_prompt_name="p")
    live.save(str(tmp_path / "prompted"), create_model_card=False)
    expected = pytest.approx(deployed(live), abs=1e-5)
    assert bare != expected == open_source(tmp_path / "prompted").ranker.score("a nurse", TEXTS)
    student = student_of(tmp_path / "prompted")
    taught = student._documents(student._teacher, pairs).numpy()
    assert taught[:, 0] == expected and np.abs(taught[0, 1:] - taught[1, 1:]).max() > 0.01

    unslant.debias(tmp_path / "prompted", tmp_path / "tuned", steps=3, audit=False)
    assert deployed(library.CrossEncoder(str(tmp_path / "tuned"))) != expected


def test_a_model_in_half_precision_is_tuned(library, encoder):
    live = library.SentenceTransformer(str(encoder)).half()
    tuned = unslant.debias(live, **QUICK).transform.weights.tensors
    assert all(np.isfinite(rows).all() for rows in tuned.values())
