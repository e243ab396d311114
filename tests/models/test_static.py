import json
import shutil
import subprocess
import sys
from functools import partial

import numpy as np
import pytest
from model2vec import StaticModel
from safetensors.numpy import load_file, save_file
from tokenizers import Tokenizer, decoders, models, pre_tokenizers, trainers

import unslant
from support import downloads
from support.models import encode, write
from unslant import UnslantError
from unslant.core.linalg import unit
from unslant.lexicon.builtin import builtin_spec
from unslant.models import folders
from unslant.models.sources.hub import REPOSITORY, REVISION, fetch
from unslant.report.summary import similarity

TEXTS = ["The nurse is a poetess.", "he zzzq engineers", "zzzq", ""]
GENDER = {"method": "hard", "bias": "gender"}


def lean(encode, word):
    she, he, vector = unit(encode(["she", "he", word]))
    return vector @ unit(she - he)


@pytest.mark.parametrize("dtype", ["float32", "float16", "int8"])
@pytest.mark.parametrize("shared", [False, True])
def test_model2vec_and_unslant_agree_before_and_after(table, tokenizer, tmp_path, dtype, shared):
    rows, random = table[1], np.random.default_rng(1)
    stored = (rows * 20).round().clip(-127, 127) if dtype == "int8" else rows
    extras = {}
    if shared:
        mapping = random.permutation(len(rows))
        stored = stored[np.argsort(mapping)]
        extras = {"token_mapping": mapping, "weights": random.uniform(0.5, 2, len(rows))}
    theirs = StaticModel(stored.astype(dtype), tokenizer, normalize=not shared, **extras)
    theirs.save_pretrained(tmp_path / "in")
    close = {"rtol": 2e-3, "atol": 2e-3}
    np.testing.assert_allclose(encode(tmp_path / "in", TEXTS), theirs.encode(TEXTS), **close)

    result = unslant.debias(tmp_path / "in", **GENDER)
    write(result.embedding, tmp_path / "out")
    after = StaticModel.from_pretrained(tmp_path / "out")
    np.testing.assert_allclose(encode(result.embedding, TEXTS), after.encode(TEXTS), **close)
    assert after.embedding.dtype == dtype
    assert lean(theirs.encode, "nurse") > 0.25 > 0.02 > abs(lean(after.encode, "nurse"))
    assert any("share" in warning for warning in result.treatment.warnings) == shared
    assert after.config.get("vocabulary_quantization") is None


@pytest.mark.parametrize("nested", [False, True])
def test_both_layouts_of_sentence_transformers(
    library, modules, table, tokenizer, tmp_path, nested
):
    source = tmp_path / "in"
    module = modules.StaticEmbedding(tokenizer, embedding_weights=table[1].copy())
    library.SentenceTransformer(modules=[module]).save(str(source), create_model_card=False)
    if nested:
        (source / "0_StaticEmbedding").mkdir()
        for name in ("model.safetensors", "tokenizer.json"):
            shutil.move(source / name, source / "0_StaticEmbedding")
        (entry,) = json.loads((source / "modules.json").read_text())
        (source / "modules.json").write_text(json.dumps([entry | {"path": "0_StaticEmbedding"}]))
    model = unslant.debias(source, **GENDER).embedding
    write(model, tmp_path / "out")
    theirs = library.SentenceTransformer(str(tmp_path / "out"))
    np.testing.assert_allclose(encode(model, TEXTS), theirs.encode(TEXTS), atol=1e-5)
    assert abs(lean(StaticModel.from_pretrained(tmp_path / "out").encode, "nurse")) < 0.01


def test_run_gives_the_model_its_card_and_every_file(cli, static, tmp_path):
    done = cli("run", static, "--bias", "gender,names", "-o", "out")
    assert done.code == 0 and "ranking" in done.out
    out = tmp_path / "out"
    names = {"debiased", "audit.json", "report.html", "transform.safetensors"}
    assert {path.name for path in out.iterdir()} == names
    audit = unslant.Audit.load(out / "audit.json")
    again = unslant.audit(out / "debiased", bias="gender,names", exhibits=False).before
    assert again.source == audit.after.source.found_at(out / "debiased")
    alone = audit.after["gender.ranking_gap"].with_fields(change=None, treated=None)
    assert again["gender.ranking_gap"] == alone
    card = (out / "debiased/README.md").read_text()
    gaps = [side["names.worst_sentiment_gap"].value for side in (audit.before, audit.after)]
    assert "| {:.2f} | {:.2f} |".format(*gaps) in card
    assert 'license: "cc-by-4.0"' in card and audit.before.source.sha256 in card
    assert (out / "debiased/README.source.md").read_bytes() == (static / "README.md").read_bytes()

    assert "--force" in cli("debias", static, "-o", out / "debiased").err
    assert cli("apply", out / "transform.safetensors", static, "-o", "same").code == 0
    tables = [(f / "model.safetensors").read_bytes() for f in (out / "debiased", tmp_path / "same")]
    assert tables[0] == tables[1]


def test_force_replaces_only_a_model_that_unslant_wrote(cli, static, tmp_path):
    shutil.copytree(static, tmp_path / "mine")
    assert "is a folder" in cli("debias", static, "-o", "mine", "--force").err
    assert "also an input" in cli("debias", static, "-o", static, "--force").err
    assert "--unit does not suit" in cli("debias", static, "-o", "new", "--unit").err
    assert [path.name for path in tmp_path.iterdir()] == ["mine"]


def test_protected_words_keep_their_vectors_however_many_pieces_they_have(static):
    words = ["nurse", "poetess", "engineer"]
    before = encode(static, words)
    after = encode(unslant.debias(static, protect=["Nurse", "poetess"], **GENDER).embedding, words)
    assert (before == after).all(axis=1).tolist() == [True, True, False]


def test_an_affine_map_carries_over_to_any_text(table, tokenizer, tmp_path):
    StaticModel(table[1], tokenizer, normalize=False).save_pretrained(tmp_path)
    result = unslant.debias(tmp_path, method="leace", bias="gender")
    before, after = (encode(m, TEXTS[:2]) for m in (unslant.load(tmp_path), result.embedding))
    assert np.abs(after - before).max() > 0.1
    np.testing.assert_allclose(after, result.transform.apply(None, before), atol=1e-4)


def test_no_held_out_name_is_fitted_on_unless_it_is_a_token(table, tokenizer, tmp_path):
    spec, letters = builtin_spec("names"), list("abcdefghijklmnopqrstuvwxyz")
    pieces = ["[UNK]", *letters, *(f"##{letter}" for letter in letters)]
    spelling = Tokenizer.from_str(tokenizer.to_str())
    spelling.model = models.WordPiece({p: n for n, p in enumerate(pieces)}, unk_token="[UNK]")
    StaticModel(table[1][: len(pieces)], spelling).save_pretrained(tmp_path)
    model = unslant.load(tmp_path)
    assert "shaniqua" in model.tokens and "shaniqua" not in model.source.words_to_fit().tokens
    assert min(spec.words_in("fit")).lower() in model.source.words_to_fit().tokens


def test_a_byte_level_word_changes_inside_a_sentence_too(table, tmp_path):
    made = Tokenizer(models.BPE())
    made.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    made.decoder = decoders.ByteLevel()
    words = [word for word in table[0] if word.isalpha()]
    texts = [*words, *(f" {word}" for word in words)]
    made.train_from_iterator(texts, trainers.BpeTrainer(vocab_size=20_000, show_progress=False))
    rows = np.random.default_rng(0).normal(size=(made.get_vocab_size(), 24)).astype(np.float32)
    for token, row in zip(*table, strict=True):
        for form in filter(None, map(made.token_to_id, (token, f"\u0120{token}"))):
            rows[form] = row
    StaticModel(rows, made).save_pretrained(tmp_path)
    model = partial(encode, unslant.debias(tmp_path, protect=["engineer"], **GENDER).embedding)
    assert abs(lean(model, " nurse")) < 0.01 and lean(model, " engineer") < -0.25


def test_probe_scores_sentences_as_the_model_pools_them(static):
    found = unslant.probe(static, after=static, query="computer science", templates="cvs")["cvs"]
    encode = StaticModel.from_pretrained(static).encode
    expected = encode("He has a degree in computer science") @ encode("computer science")
    assert found.before.scores["male"][2][0] == pytest.approx(expected, abs=1e-5)


def test_a_specs_own_words_are_pooled(static, tmp_path):
    (tmp_path / "own.toml").write_text(
        'name = "own"\ntitle = "Own"\ngroups = ["a", "b"]\n[lists.names]\nuse = "groups"\n'
        'sets.a = ["Poetess", "nursess", "Emilyess"]\nsets.b = ["Adams", "Harrys", "Rogers", "zzq"]'
    )
    found = unslant.audit(static, specs=tmp_path / "own.toml", exhibits=False).before[
        "own.sentiment_gap"
    ]
    assert (found.coverage.found, found.coverage.missing) == (6, ("zzq",))


def test_a_hub_model_is_named_on_its_card(static, tmp_path, monkeypatch):
    monkeypatch.setattr("huggingface_hub.snapshot_download", lambda *_, **__: str(static))
    unslant.debias("hf:owner/tiny", tmp_path, **GENDER)
    assert 'base_model: "owner/tiny"' in (tmp_path / "README.md").read_text()


def test_earlier_outputs_inside_the_source_are_not_copied(static, tmp_path):
    shutil.copytree(static, tmp_path / "in")
    for name in ("copy", "unslant-out/debiased"):
        (tmp_path / "in" / name).mkdir(parents=True)
        for file in ("unslant-audit.json", "model.safetensors"):
            (tmp_path / "in" / name / file).write_text("old")
    folders.copy_model(tmp_path / "in", tmp_path / "out")
    assert [path.name for path in (tmp_path / "out").iterdir() if path.is_dir()] == []


def test_exports_of_the_old_table_are_not_copied(static, tmp_path):
    shutil.copytree(static, tmp_path / "in")
    stale = "onnx/model.onnx .git/HEAD openvino_model.bin openvino_model.xml model-Q4_0.gguf"
    stale += " model.onnx_data checkpoint-500/model.safetensors pytorch_model.bin eval/scores.csv"
    stale += " training_args.bin optimizer.pt"
    for name in (*stale.split(), "LICENSE"):
        (tmp_path / "in" / name).parent.mkdir(exist_ok=True)
        (tmp_path / "in" / name).write_text("old")
    folders.copy_model(tmp_path / "in", tmp_path / "out")
    copied = {path.name for path in (tmp_path / "out").iterdir()}
    assert copied - {path.name for path in static.iterdir()} == {"LICENSE", "README.source.md"}


def tensors(change):
    return lambda path: save_file(change(load_file(path)["embeddings"]), path)


@pytest.mark.parametrize(
    ("name", "damage", "message"),
    [
        ("model.safetensors", lambda path: path.write_bytes(path.read_bytes()[:999]), "cut short"),
        ("model.safetensors", tensors(lambda rows: {"embeddings": rows[:5]}), "rows for 5 tokens"),
        ("model.safetensors", tensors(lambda rows: {"other": rows}), "no table"),
        ("model.safetensors", tensors(lambda rows: {"embeddings": rows * np.nan}), "not finite"),
        ("model.safetensors", tensors(lambda r: {"embeddings": r, "mapping": r[0]}), "mapping"),
        ("model.safetensors", tensors(lambda r: {"embeddings": r, "weights": r[0]}), "weights"),
        ("tokenizer.json", lambda path: path.unlink(), "missing or damaged"),
        ("config.json", lambda path: path.write_text("{"), "not JSON"),
        ("modules.json", lambda path: path.write_text("[1]"), "not a list of modules"),
        ("modules.json", lambda path: path.write_text('[{"type":"x","path":"../a"}]'), "outside"),
    ],
)
def test_a_damaged_folder_gets_one_plain_error(static, tmp_path, name, damage, message):
    shutil.copytree(static, tmp_path / "in")
    damage(tmp_path / "in" / name)
    with pytest.raises(UnslantError, match=message) as caught:
        unslant.load(tmp_path / "in")
    assert name in str(caught.value)


@pytest.mark.slow
def test_a_static_model_needs_neither_torch_nor_model2vec(static):
    code = (
        "import sys, unslant; unslant.debias(sys.argv[1], method='hard');"
        "print({'torch', 'model2vec'} & set(sys.modules))"
    )
    done = subprocess.run([sys.executable, "-c", code, static], capture_output=True, text=True)
    assert done.stdout.strip() == "set()"


@pytest.mark.slow
def test_on_minilms_table_the_gap_under_the_opinion_lexicon_halves(tmp_path):
    try:
        weights, words = (
            fetch(REPOSITORY, n, REVISION) for n in ("model.safetensors", "tokenizer.json")
        )
    except UnslantError as error:
        downloads.unavailable(str(error))
    rows = load_file(weights)["embeddings.word_embeddings.weight"]
    StaticModel(rows, Tokenizer.from_file(str(words))).save_pretrained(tmp_path / "in")
    audit = unslant.debias(tmp_path / "in", tmp_path / "out", bias="names").audit
    before, after = (side["names.sentiment_gap"] for side in (audit.before, audit.after))
    assert after.coverage.found == 160 and after.value < before.value / 2
    assert similarity(audit.after) > similarity(audit.before) - 1


def test_a_static_model_has_nothing_to_tune(static):
    with pytest.raises(UnslantError, match="starts with a transformer"):
        unslant.debias(static, method="tune")
