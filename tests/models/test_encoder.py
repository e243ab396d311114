import json
import sys
from collections import Counter
from pathlib import Path

import numpy as np
import pytest

import unslant
from support import downloads
from support.models import encode, write
from unslant import UnslantError
from unslant.lexicon.selection import choose_specs
from unslant.models.folders import terms_of
from unslant.models.network import Network
from unslant.models.sources.hub import REPOSITORY
from unslant.models.sources.opening import open_source
from unslant.probes.templates import BUILTIN_SETS, builtin_set, texts_of
from unslant.search.fixes import linear_map as counterfactual
from unslant.search.fixes.examples import Examples
from unslant.vectors.transform.steps import Affine, Rescale
from unslant.vectors.transform.transform import Transform

TEXTS = ["Emily is a nurse.", "Greg is an engineer", "the computer"]


def saved(library, modules, table, tokenizer, folder, normalises=True):
    """A table with a layer after it runs through PyTorch as any encoder does, and is quick."""
    import torch

    torch.manual_seed(0)
    size = table[1].shape[1]
    turn = torch.linalg.qr(torch.randn(size, size)).Q.contiguous()
    layers = [
        modules.StaticEmbedding(tokenizer, embedding_weights=table[1].copy()),
        modules.Dense(size, size, bias=False, init_weight=turn / 4),
        *[modules.Normalize()] * normalises,
    ]
    library.SentenceTransformer(modules=layers).save(str(folder), create_model_card=False)
    return folder


@pytest.fixture(scope="module")
def encoder(library, modules, table, tokenizer, tmp_path_factory):
    return saved(library, modules, table, tokenizer, tmp_path_factory.mktemp("models") / "encoder")


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux lists what is mapped")
def test_a_copy_is_not_mapped_when_it_is_moved(library, encoder, tmp_path, monkeypatch):
    """Windows would refuse the move."""
    mapped, rename = [], Path.rename

    def watched(source, target):
        mapped.append(str(source) in Path("/proc/self/maps").read_text())
        return rename(source, target)

    monkeypatch.setattr(Path, "rename", watched)
    unslant.debias(encoder, tmp_path / "copy", bias="gender")
    assert mapped == [False]


def test_run_writes_a_model_whose_output_is_the_transforms(cli, library, encoder, tmp_path):
    done = cli("run", encoder, "--bias", "gender,names", "-o", "out")
    assert done.code == 0 and "This is WORD." in done.out
    before, after = (
        library.SentenceTransformer(str(folder)).encode(TEXTS)
        for folder in (encoder, tmp_path / "out/debiased")
    )
    transform = Transform.load(tmp_path / "out/transform.safetensors")
    np.testing.assert_allclose(transform.apply(None, before), after, atol=1e-5)
    assert np.abs(after - before).max() > 0.05
    assert "SentenceTransformer(" in (tmp_path / "out/debiased/README.md").read_text()
    assert "ranking gap" in (tmp_path / "out/report.html").read_text()
    assert "Direct bias" in done.out and "by construction" not in done.out
    assert "not on one axis" in (tmp_path / "out/report.html").read_text()

    np.save(tmp_path / "stored.npy", before)
    assert cli("apply", "out/transform.safetensors", "stored.npy", "-o", "new.npy").code == 0
    np.testing.assert_allclose(np.load(tmp_path / "new.npy"), after, atol=1e-5)


def test_lengths_are_left_free_if_the_source_leaves_them(
    library, modules, table, tokenizer, tmp_path
):
    source = saved(library, modules, table, tokenizer, tmp_path / "in", normalises=False)
    first = unslant.debias(source, bias="gender")
    write(first.embedding, tmp_path / "once")
    second = unslant.debias(tmp_path / "once", bias="names", unit=True)
    write(second.embedding, tmp_path / "twice")
    before, once, twice = (
        library.SentenceTransformer(str(tmp_path / name)).encode(TEXTS)
        for name in ("in", "once", "twice")
    )
    np.testing.assert_allclose(first.transform.apply(None, before), once, atol=1e-5)
    np.testing.assert_allclose(second.transform.apply(None, once), twice, atol=1e-5)
    assert not np.allclose(np.linalg.norm(once, axis=1), 1)
    assert np.allclose(np.linalg.norm(twice, axis=1), 1)


def test_the_planted_gap_of_unseen_names_closes(encoder):
    found = unslant.probe(encoder, query="nurse", templates="pages")["pages"]
    assert found.before.gaps[0].higher == "female"
    assert found.after.gaps[0].value < 0.3 * found.before.gaps[0].value


def test_strength_zero_changes_nothing(encoder):
    model = unslant.load(encoder)
    after = unslant.debias(model, bias="gender", strength=0).embedding
    np.testing.assert_allclose(encode(after, TEXTS), encode(model, TEXTS), atol=1e-6)


def test_no_probes_sentence_or_ranked_name_is_fitted_on(encoder, monkeypatch):
    model, seen = unslant.load(encoder), []
    network, original = model.source.encoder, model.source.encoder.encode

    def recording(texts, role="text"):
        seen.extend(texts)
        return original(texts, role)

    monkeypatch.setattr(network, "encode", recording)
    counterfactual.fit_map(network, choose_specs("gender,names"), Examples((), 0), ("", ""), 1)
    assert len(seen) > 1000 and set(seen).isdisjoint(texts_of(map(builtin_set, BUILTIN_SETS)))
    words = {word.strip(",.?") for text in seen for word in text.split()}
    assert words.isdisjoint(builtin_set("pages").words + builtin_set("names").words)


def test_blinding_is_the_least_squares_map():
    random = np.random.default_rng(0)
    differences, readers = random.normal(size=(2, 7, 4))
    design = np.vstack([np.eye(16), [np.outer(d, r).ravel() for d in differences for r in readers]])
    wanted = np.concatenate([np.eye(4).ravel(), np.zeros(49)])
    found = counterfactual.blinding(differences.T @ differences, readers.T @ readers)
    np.testing.assert_allclose(found.ravel(), np.linalg.lstsq(design, wanted)[0], atol=1e-10)


@pytest.mark.parametrize(
    "options", [{"method": "hard"}, {"protect": ["nurse"]}, {"only": ["nurse"]}, {"components": 2}]
)
def test_options_for_single_words_are_refused(encoder, options):
    with pytest.raises(UnslantError, match=f"--{next(iter(options))} does not apply"):
        unslant.debias(encoder, **options)


def test_a_missing_extra_gives_its_command(cli, tmp_path, monkeypatch):
    (tmp_path / "model").mkdir()
    (tmp_path / "model/modules.json").write_text(json.dumps([{"type": "x.Transformer"}]))
    monkeypatch.setitem(sys.modules, "sentence_transformers", None)
    done = cli("audit", "model")
    assert done.code == 1 and 'pip install ".[hf]"' in done.err


def test_a_folder_that_does_not_load_gets_one_plain_error(library, tmp_path):
    entry = {"name": "0", "type": "sentence_transformers.models.Transformer"}
    (tmp_path / "modules.json").write_text(json.dumps([entry]))
    with pytest.raises(UnslantError, match="Cannot load"):
        unslant.load(tmp_path)


def test_minilm_from_the_hub_loads_with_a_map_after_it(library, tmp_path):
    try:
        model = unslant.load(f"hf:{REPOSITORY}")
    except UnslantError as error:
        downloads.unavailable(str(error))
    change = np.random.default_rng(0).normal(0, 0.02, (385, 384))
    transform = Transform((Affine(None, change[1:], change[0]), Rescale()))
    open_source(model).changed_by(transform).write(tmp_path)
    theirs = library.SentenceTransformer(str(tmp_path)).encode(TEXTS)
    np.testing.assert_allclose(transform.apply(None, encode(model, TEXTS)), theirs, atol=1e-5)
    assert terms_of(model.source.location.folder) == {"license": "apache-2.0"}


def test_a_written_copy_is_measured_without_running_every_word_again(
    library, encoder, tmp_path, monkeypatch
):
    run, counts = Network.encode, Counter()

    def counting(self, texts, role="text"):
        counts[self.name] += sum(text.startswith("This is") for text in texts)
        return run(self, texts, role)

    monkeypatch.setattr(Network, "encode", counting)
    written = unslant.debias(encoder, tmp_path / "copy", bias="gender").embedding
    assert 0 < counts["copy"] < len(written) / 10
    theirs = library.SentenceTransformer(str(tmp_path / "copy")).encode(
        [f"This is {token.replace('_', ' ')}." for token in written.tokens]
    )
    np.testing.assert_allclose(written.rows(range(len(written))), theirs, atol=1e-5)


def test_a_model_that_disagrees_keeps_its_own_words(encoder):
    model, alone = unslant.load(encoder), unslant.load(encoder)
    nudge = Affine(None, np.zeros((model.dimensions,) * 2), np.full(model.dimensions, 1e-3))
    model.source.borrow_words(alone.source.changed_by(Transform((nudge,))))
    np.testing.assert_allclose(model.rows(range(50)), alone.rows(range(50)), atol=1e-6)


def test_a_rise_in_direct_bias_is_told_with_the_lean_that_all_words_share(encoder):
    model = unslant.load(encoder)
    she, he = encode(model, ["This is she.", "This is he."])
    shift = Affine(None, np.zeros((model.dimensions,) * 2), she - he)
    audit = unslant.audit(
        model, after=model.source.changed_by(Transform((shift,))), bias="gender", exhibits=False
    )
    was, now = (side["gender.direct_bias"] for side in (audit.before, audit.after))
    assert not (was.by_construction or now.by_construction or now.beyond_chance)
    assert now.details["shared_lean"] == pytest.approx(now.value, rel=0.05)
    assert f"rose from {was.value:.3f} to {now.value:.3f}" in " ".join(audit.warnings)


def test_a_live_model_is_a_source_and_keeps_its_prompts(library, encoder):
    live = library.SentenceTransformer(str(encoder), prompts={"query": "nurse "})
    model = unslant.load(live)
    np.testing.assert_allclose(encode(model, TEXTS, "query"), live.encode_query(TEXTS), atol=1e-6)
    np.testing.assert_allclose(encode(model, TEXTS), live.encode(TEXTS), atol=1e-6)
    assert np.abs(encode(model, TEXTS, "query") - encode(model, TEXTS)).max() > 0.05
