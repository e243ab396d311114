"""The folder that tuning writes, and its audit."""

import json
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from safetensors.numpy import load_file

import unslant
from support.models import encode
from support.networks import QUICK, TEXTS
from unslant import UnslantError
from unslant.lexicon.builtin import common_words
from unslant.search.beir import SAMPLE_FOLDER
from unslant.search.documents import digest, read_documents


def pronoun_gap(model):
    """On sentences that no training text has, in units of a change of topic."""
    model, words = unslant.load(model), common_words()[200:300]
    women, men = (
        encode(model, [f"{who} has the {word}" for word in words]) for who in ("she", "he")
    )
    return np.linalg.norm(women - men) / np.linalg.norm(women - women[::-1])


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
