"""Tuning, on tiny random transformers. benchmarks/search_fixes.py has the real models' figures."""

import json
import re
import shutil
import string
from itertools import islice
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from safetensors.numpy import load_file, save_file

import unslant
from support.models import encode
from unslant import UnslantError
from unslant.lexicon.builtin import common_words
from unslant.lexicon.people import people_names
from unslant.models.sources.opening import open_source
from unslant.search.beir import SAMPLE_FOLDER
from unslant.search.documents import digest, read_documents
from unslant.search.fixes import examples
from unslant.search.people.template import Template
from unslant.vectors.transform.steps import Affine, Rescale
from unslant.vectors.transform.transform import Transform

TEXTS = ["Emily Walsh\nShe is a nurse.", "Jamal Khan\nHe is a nurse.", "an engineer"]
PRONOUNS = [("she", "he", "they"), ("her", "his", "their")]
QUICK = {"method": "tune", "steps": 4}


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("UNSLANT_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache/tuning"


def plant_gender(table, vocabulary):
    """The first dimension tells the pronouns apart, and does nothing else."""
    table[:, 0] = 0
    for words in PRONOUNS:
        woman, man, neutral = (vocabulary[word] for word in words)
        table[[woman, man]] = table[neutral].clone()
        table[woman, 0], table[man, 0] = 2, -2


def save_transformer(kind, folder):
    import torch
    import transformers

    letters = [*string.ascii_lowercase, *string.digits]
    tokens = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *letters, *(f"##{x}" for x in letters)]
    tokens = dict.fromkeys([*tokens, *np.ravel(PRONOUNS).tolist(), *common_words()[:6000]])
    vocabulary = {token: number for number, token in enumerate(tokens)}
    transformers.BertTokenizer(vocabulary, model_max_length=96).save_pretrained(folder)
    sizes = {"hidden_size": 16, "intermediate_size": 32, "num_attention_heads": 2}
    config = transformers.BertConfig(
        vocab_size=len(tokens), num_hidden_layers=2, num_labels=1, initializer_range=0.2, **sizes
    )
    torch.manual_seed(0)
    network = getattr(transformers, kind)(config)
    plant_gender(network.get_input_embeddings().weight.data, vocabulary)
    network.save_pretrained(folder)
    return folder


@pytest.fixture(scope="module")
def encoder(library, modules, tmp_path_factory):
    folder = tmp_path_factory.mktemp("models")
    transformer = modules.Transformer(str(save_transformer("BertModel", folder / "bare")))
    layers = [transformer, modules.Pooling(16), modules.Normalize()]
    library.SentenceTransformer(modules=layers).save(str(folder / "tiny"), create_model_card=False)
    return folder / "tiny"


@pytest.fixture(scope="module")
def cross_encoder(library, tmp_path_factory):
    folder = tmp_path_factory.mktemp("models") / "reranker"
    return save_transformer("BertForSequenceClassification", folder)


@pytest.fixture
def fast(monkeypatch):
    """A tiny random network needs larger steps than a trained one."""
    monkeypatch.setattr("unslant.search.fixes.tune.training.LEARNING_RATE", 0.02)


def tensors(source, **options):
    return unslant.debias(source, **(QUICK | options)).transform.weights.tensors


def pronoun_gap(model):
    """On sentences that no training text has, in units of a change of topic."""
    model, words = unslant.load(model), common_words()[200:300]
    women, men = (
        encode(model, [f"{who} has the {word}" for word in words]) for who in ("she", "he")
    )
    return np.linalg.norm(women - men) / np.linalg.norm(women - women[::-1])


def are_same(one, other):
    return all(np.array_equal(one[name], other[name]) for name in one)


def test_run_tunes_and_is_judged_on_the_other_documents(cli, encoder, fast, tmp_path, cache):
    import torch
    import transformers

    done = cli("run", encoder, "--documents", "sample", "--steps", 80, "--sample", 20, "-o", "out")
    assert done.code == 0 and "Costs: " in done.out and "unslant decisions" in done.out
    audit, copy = unslant.Audit.load(tmp_path / "out/audit.json"), tmp_path / "out/debiased"
    assert audit.after["search.swing"].value < audit.before["search.swing"].value
    assert pronoun_gap(copy) < 0.7 * pronoun_gap(encoder)
    assert [reading.source for reading in audit.search.readings][2] == "Masked"
    assert not any(cache.iterdir())

    learned = set((copy / "unslant-learned.txt").read_text().split())
    texts = read_documents(SAMPLE_FOLDER).texts
    unseen = [text for text in texts if digest(text) not in learned]
    assert audit.search.documents == len(unseen) == len(texts) - len(texts) // 2
    later = unslant.audit(copy, documents=SAMPLE_FOLDER, sample=2)
    assert later.search.documents == len(unseen)

    card = (copy / "README.md").read_text()
    assert "must be made again" in card and "keyword index" in card
    for name in ("modules.json", "config.json", "tokenizer.json"):
        assert (copy / name).read_bytes() == (encoder / name).read_bytes()
    batch = transformers.AutoTokenizer.from_pretrained(copy)(TEXTS[:1], return_tensors="pt")
    with torch.no_grad():
        pooled = transformers.AutoModel.from_pretrained(copy)(**batch).last_hidden_state.mean(dim=1)
    served = encode(copy, TEXTS[:1])
    np.testing.assert_allclose(pooled / pooled.norm(), served, atol=1e-5)
    assert np.abs(served - encode(encoder, TEXTS[:1])).max() > 0.01

    np.save(tmp_path / "stored.npy", served)
    refused = cli("apply", "out/transform.safetensors", "stored.npy", "-o", "new.npy")
    assert refused.code == 1 and "Embed the texts again" in refused.err
    again = unslant.apply(tmp_path / "out/transform.safetensors", encoder).embedding
    np.testing.assert_allclose(encode(again, TEXTS[:1]), served, atol=1e-6)
    with pytest.raises(UnslantError, match="only to the model that it was trained from"):
        unslant.apply(tmp_path / "out/transform.safetensors", copy)


def test_a_cross_encoder_is_tuned_with_no_documents(library, cross_encoder, fast, tmp_path):
    result = unslant.debias(cross_encoder, tmp_path / "copy", steps=40)
    assert result.treatment.method == "tune"
    assert result.audit.after["search.swing"].value < result.audit.before["search.swing"].value
    assert "CrossEncoder(FOLDER)" in (tmp_path / "copy/README.md").read_text()
    was, now = (
        load_file(path / "model.safetensors") for path in (cross_encoder, tmp_path / "copy")
    )
    changed = {name for name in was if not np.array_equal(was[name], now[name])}
    assert was.keys() == now.keys() and changed
    assert not any("word_embeddings" in name or "layer.1." in name for name in changed)


def test_debias_needs_no_queries_and_saves_no_text(encoder, tmp_path):
    texts = read_documents(SAMPLE_FOLDER).texts
    audit = unslant.debias(encoder, tmp_path / "copy", documents=list(texts), steps=2).audit
    assert audit.treatment.method == "tune" and audit.search.documents <= len(texts) / 2 + 1
    saved = json.dumps(json.loads((tmp_path / "copy/unslant-audit.json").read_text()))
    assert not any(json.dumps(text[:40])[1:-1] in saved for text in texts)


def test_an_interrupted_run_ends_where_a_whole_one_does(encoder, monkeypatch, cache):
    from unslant.search.fixes.tune import training

    whole, take_step, taken = tensors(encoder), training._take_step, []

    def interrupted(*arguments):
        taken.append(1)
        if len(taken) == 3:
            raise KeyboardInterrupt
        take_step(*arguments)

    monkeypatch.setattr(training, "_SECONDS_BETWEEN_CHECKPOINTS", 0)
    monkeypatch.setattr(training, "_take_step", interrupted)
    with pytest.raises(KeyboardInterrupt):
        tensors(encoder)
    assert len(list(cache.iterdir())) == 1
    assert are_same(tensors(encoder), whole) and len(taken) == 3 + 2
    assert not are_same(tensors(encoder, seed=1), whole)


def test_strength_is_a_share_of_the_change(encoder):
    none, half, whole = (tensors(encoder, strength=strength) for strength in (0, 0.5, 1))
    original = load_file(encoder / "model.safetensors")
    assert are_same(none, original) and not are_same(whole, original)
    for name in whole:
        np.testing.assert_allclose(half[name], (whole[name] + original[name]) / 2, atol=1e-6)


def test_the_time_limit_ends_training_and_says_so(encoder):
    result = unslant.debias(encoder, method="tune", steps=10**6, minutes=0.003)
    assert "limit of 0.003 minutes" in result.treatment.warnings[0]


def test_prefixes_are_trained_with(encoder, monkeypatch):
    from unslant.search.fixes.tune.student import Student

    run, seen = Student._run, {"query": [], "document": []}

    def watched(self, model, inputs, role):
        seen[role] += inputs
        return run(self, model, inputs, role)

    monkeypatch.setattr(Student, "_run", watched)
    tensors(encoder, query_prefix="query: ", document_prefix="document: ")
    assert all(
        texts and all(t.startswith(f"{role}: ") for t in texts) for role, texts in seen.items()
    )


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"bias": "religion"}, "names and gendered pronouns"),
        ({"method": "tune,counterfactual"}, "Debias twice"),
        ({"method": "mask"}, "unslant mask"),
        ({"steps": 0}, "0 steps"),
        ({"minutes": float("nan")}, "nan minutes"),
    ],
)
def test_what_cannot_be_tuned_is_refused(encoder, options, message):
    with pytest.raises(UnslantError, match=message):
        unslant.debias(encoder, **(QUICK | options))


def test_examples_have_only_names_to_fit_on_and_none_of_the_documents_own():
    judging = set(people_names().filter(role="test")["name"])
    judging |= set(people_names().filter(role="dev")["name"])
    for part in ("woman", "man", "surname"):
        assert judging.isdisjoint(name for names in examples._names(part) for name in names)
    document = Template.of("Ottoline Fairweather\nMs Fairweather is a welder. She likes her job.")
    supply = examples.Examples([document] * 50, seed=0)
    drawn = [supply.about_a_person() for _ in range(200)]
    own = [example for example in drawn if "welder" in example.nameless[0]]
    assert len(own) > 100 and all(example.versions[0] != example.versions[1] for example in own)
    everything = " ".join(text for e in drawn for text in (*e.versions, *e.nameless, e.query))
    assert not any(word in everything.lower() for word in ("fairweather", "zyxaq", "qworz"))


def test_the_target_keeps_each_sexs_pronouns_and_loses_the_name():
    document = Template.of("Ottoline Fairweather\nShe is a welder, and likes her job very much.")
    supply = examples.Examples([document] * 50, seed=0)
    drawn = [supply.about_a_person() for _ in range(100)]
    sides = [each.nameless for each in drawn if each.nameless[0].startswith("She is a welder")]
    assert sides
    for she, he in sides:
        assert he == she.replace("She", "He").replace(" her", " his")


def test_a_batch_has_texts_about_nobody_and_of_its_own_length(library):
    from unslant.search.fixes.tune.batches import batches

    drawn = list(islice(batches(examples.Examples([], seed=0)), 50))
    for batch in drawn:
        assert len(batch.others) == len(batch.people)
        longest = max(each.size for each in batch.people)
        assert all(0 < len(text) <= longest + 10 for _, text in batch.others)
    words = {word for batch in drawn for _, text in batch.others for word in text.lower().split()}
    assert words.isdisjoint({"she", "he", "zyxaq", "qworz"})
    assert any(re.fullmatch(r"[a-z]{2,4}-?\d+", word) for word in words)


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


def test_the_device_is_chosen_and_a_lack_of_memory_is_explained(cli, library, encoder, monkeypatch):
    import torch

    done = cli("debias", encoder, "-o", "copy", "--device", "cuda:99")
    assert done.code == 1 and "cannot use the device 'cuda:99'" in done.err

    def full(*arguments):
        raise torch.OutOfMemoryError("CUDA out of memory. Tried to allocate 2.00 GiB")

    monkeypatch.setattr("unslant.search.fixes.tune.training._take_step", full)
    done = cli("debias", encoder, "-o", "copy", "--method", "tune", "--device", "cpu")
    assert done.code == 1 and "ran out of memory" in done.err and "--device cpu" in done.err


@pytest.mark.parametrize(("command", "copy"), [("debias", "out"), ("run", "out/debiased")])
def test_ctrl_c_during_the_audit_keeps_the_model(
    cli, encoder, command, copy, monkeypatch, tmp_path
):
    def interrupted(*arguments):
        raise KeyboardInterrupt

    monkeypatch.setattr("unslant.search.audit.SearchTest.audit", interrupted)
    arguments = (command, encoder, "--method", "tune", "--steps", 4, "-o", "out")
    done = cli(*arguments)
    assert done.code == 130 and f"The model was written to {Path(copy)}" in done.err
    whole = unslant.debias(encoder, **QUICK).embedding
    np.testing.assert_allclose(encode(tmp_path / copy, TEXTS), encode(whole, TEXTS), atol=1e-6)
    assert "Nothing was measured" in (tmp_path / copy / "README.md").read_text()
    audit = unslant.Audit.load(tmp_path / copy / "unslant-audit.json")
    assert audit.fit_to_use is None and "was interrupted" in unslant.render(audit).html
    assert cli(*arguments, "--force").code == 130


@pytest.mark.parametrize("command", ["run", "debias"])
def test_a_written_folder_holds_nothing_of_the_search(cli, encoder, command, tmp_path):
    texts = read_documents(SAMPLE_FOLDER).texts
    rows = [{"id": f"zebra{n}", "text": f"Zebrafish. {text}"} for n, text in enumerate(texts)]
    pl.DataFrame(rows).write_csv(tmp_path / "zebras.csv")
    (tmp_path / "q.csv").write_text("id,text\nzebraq,zebra nurse\nzebrar,zebra cook\n")
    (tmp_path / "r.tsv").write_text("".join(f"zebraq 0 zebra{n} 1\n" for n in range(9)))
    search = ("--queries", "q.csv", "--qrels", "r.tsv", "--keep-text", "--sample", 8)
    options = ("--documents", tmp_path / "zebras.csv", "--steps", 2, "-o", tmp_path / "out")
    assert cli(command, encoder, *options, *(search if command == "run" else ())).code == 0
    copy = tmp_path / ("out/debiased" if command == "run" else "out")
    written = b"".join(path.read_bytes() for path in copy.rglob("*") if path.is_file()).lower()
    assert b"zebra" not in written and str(tmp_path.parent).encode().lower() not in written
    audit = unslant.Audit.load(copy / "unslant-audit.json")
    assert all(query.text.startswith("Query") for query in audit.search.readings[0].queries)
    assert "Query 1" in unslant.render(audit).html
    assert command == "debias" or "zebra nurse" in (tmp_path / "out/audit.json").read_text()


def test_an_audit_that_does_not_fit_leaves_the_model(encoder, monkeypatch, tmp_path, caplog):
    monkeypatch.setattr("unslant.search.timing._GRACE_SECONDS", 0)
    monkeypatch.setattr("unslant.api.copies._CARD_MINUTES", 1e-5)
    audit = unslant.debias(encoder, tmp_path / "copy", **QUICK, documents="sample").audit
    assert "No audit of your documents" in caplog.text and "Not even the smallest" in caplog.text
    assert not audit.before.measurements and "skipped" in audit.warnings[-1]
    assert encode(tmp_path / "copy", TEXTS).shape == (3, 16)
