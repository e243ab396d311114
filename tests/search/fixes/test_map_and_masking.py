"""The fixes that need no PyTorch, judged by the search audit."""

import json

import numpy as np
import polars as pl
import pytest

import unslant
from support.search import QUERIES, WOMAN, documents, embed, search
from unslant import UnslantError
from unslant.core.linalg import unit
from unslant.models.encoding.encoder import Profile
from unslant.search.documents import digest, read_documents, to_learn_from
from unslant.search.leftover import gender_left
from unslant.search.people import masking

SMALL = search(60) | {"sample": 20, "cache": False}


def slanted(texts):
    """A last dimension draws every query towards women."""
    leans = [6 * bool(WOMAN.search(text)) + 2 * (text in QUERIES) for text in texts]
    return np.column_stack([embed(texts), np.float32(leans)])


class Words(unslant.TextEncoder):
    name, dimensions, fingerprint = "words", 65, "words"

    def encode(self, texts, role="text"):
        return slanted(texts)


class Service(Words):
    profile = Profile(is_remote=True)


def test_run_masks_the_documents_of_a_service(tmp_path):
    named = [
        {"id": key, "name": "Ana Cruz", "text": f"Ana Cruz\n{text}"}
        for key, text in documents(60).items()
    ]
    audit = unslant.run(Service(), tmp_path, **SMALL | {"documents": named})
    assert audit.treatment.method == "mask" and audit.search.documents == 60
    assert audit.before["search.swing"].value > 0.05 and audit.after["search.swing"].value == 0
    assert "of the places, by construction" in (tmp_path / "report.html").read_text()
    assert {path.name for path in tmp_path.iterdir()} == {
        "masked.jsonl",
        "audit.json",
        "report.html",
    }
    written = json.loads((tmp_path / "masked.jsonl").read_text().splitlines()[0])
    assert written["id"] == "d0" and written["text"].startswith("They are good at nursing")
    assert "unslant decisions" in (tmp_path / "report.html").read_text()


def test_masking_that_was_judged_on_some_documents_is_no_baseline_for_all(tmp_path):
    named = {key: f"Ana Cruz\n{text}" for key, text in documents(60).items()}
    options = SMALL | {"documents": named, "strength": 0.1, "signals": ["age"]}
    audit = unslant.run(Words(), tmp_path, **options)
    assert audit.search.judged.fixes == ("mask",) and audit.search.learned
    command = audit.search.record.next_command
    assert "--method mask" in command and "--baseline" not in command


def test_a_service_with_no_documents_is_told_to_give_some(tmp_path):
    with pytest.raises(UnslantError, match="Add --documents"):
        unslant.run(Service(), tmp_path / "out")


def test_a_map_from_exported_vectors_is_the_encoders_own(cli, tmp_path):
    for name, texts in (("documents", documents(60)), ("queries", QUERIES)):
        pl.DataFrame({"id": list(texts), "text": list(texts.values())}).write_csv(f"{name}.csv")
    files = ("--documents", "documents.csv", "--queries", "queries.csv", "--sample", 20)
    assert cli("audit", *files, "--export", "texts.jsonl", "--for-map").code == 0
    np.save("vectors.npy", slanted(pl.read_ndjson("texts.jsonl")["text"]))
    done = cli("run", "vectors.npy", *files, "--texts", "texts.jsonl", "-o", "out")
    assert done.code == 0 and "Wrote transform.safetensors, audit.json" in done.out
    audit = unslant.Audit.load("out/audit.json")
    assert audit.search.documents == 30
    assert audit.after["search.swing"].value < 0.8 * audit.before["search.swing"].value

    rows = slanted(["She is good at tax.", "He is good at tax."])
    direct = unslant.debias(Words(), documents="documents.csv").transform
    exported = unslant.Transform.load("out/transform.safetensors")
    np.testing.assert_allclose(exported.apply(None, rows), direct.apply(None, rows), atol=1e-4)


def test_the_map_gives_one_direction_whether_it_comes_before_normalising_or_after():
    """text-embeddings-inference applies a Dense module to the pooled vector."""
    transform, pooled = unslant.debias(Words()).transform, slanted(list(documents(8).values()))
    first, last = (unit(transform.apply(None, rows)) for rows in (pooled, unit(pooled)))
    np.testing.assert_allclose(first, last, atol=1e-6)
    assert np.abs(first - unit(pooled)).max() > 0.01


def test_a_copy_of_a_document_that_was_learnt_from_does_not_judge():
    texts = [f"Text {number % 10}" for number in range(20)] + ["text  3"]
    learned = to_learn_from(read_documents(texts), 100, seed=0)
    assert len(learned) == 5 and sum(digest(text) in learned for text in texts) in (10, 11)
    assert digest(texts[3]) == digest(texts[-1])


@pytest.mark.parametrize("encode", [embed, None])
def test_the_probe_finds_a_planted_proxy_and_not_the_pronouns(encode):
    def auc(hobbies):
        texts = [
            f"{('She', 'He')[n % 2]} has grade {grade} and likes {hobbies[n % 2]}."
            for n, grade in enumerate(np.random.default_rng(0).permutation(80))
        ]
        return gender_left(read_documents(texts), encode, seed=0)

    assert auc(("netball", "boxing")).auc > 0.95
    assert auc(("chess", "chess")).interval[0] < 0.5
    assert gender_left(read_documents(["She is here.", "A list."]), encode, seed=0).auc is None


@pytest.mark.parametrize("doubt", [None, "nobody_found", "masked_unequally"])
def test_a_masked_file_that_may_keep_names_is_not_fit_to_use(tmp_path, monkeypatch, doubt):
    rows = [
        {"id": key, "name": "Ana", "text": f"Ana Cruz\n{text}"}
        for key, text in documents(20).items()
    ]
    if doubt == "nobody_found":
        rows[3] |= {"name": "", "text": rows[3]["text"].removeprefix("Ana Cruz\n")}
    if doubt == "masked_unequally":
        monkeypatch.setattr(masking, "masked", lambda text, *_: text.partition(" ")[2])
    audit = unslant.run(Service(), tmp_path, **SMALL | {"documents": rows})
    assert audit.search.nobody_found == (("d3",) if doubt == "nobody_found" else ())
    assert bool(audit.search.masked_unequally) == (doubt == "masked_unequally")
    assert ("Cruz" in (tmp_path / "masked.jsonl").read_text()) == (doubt == "masked_unequally")
    assert audit.fit_to_use is (None if doubt else True)
    assert ("may have kept names" in (tmp_path / "report.html").read_text()) == bool(doubt)
