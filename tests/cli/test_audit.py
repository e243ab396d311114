import hashlib
import json
import re

import numpy as np
import pytest

import unslant
from support.planted import GENDER, SENTIMENT, Planter, matrix, planted
from support.writers import as_text
from unslant import Embedding
from unslant.lexicon.builtin import builtin_spec, data_lines
from unslant.lexicon.core import looks_english


def test_the_default_is_one_screen_and_full_has_the_rest(cli, biased_file):
    brief = cli("audit", biased_file).out
    assert len(brief.splitlines()) <= 24
    assert "Sentiment: Black (" in brief and "Quality:" in brief and "WEAT" not in brief
    assert "Surnames is not measurable" in brief and "it lacks" in " ".join(brief.split())
    full = cli("audit", biased_file, "--full", "--bias", "gender").out
    assert all(word in full for word in ("WEAT", "rnsb", "hidden_mlp", "held out", "offensive"))
    assert all(len(line) <= 80 and line == line.rstrip() for line in (brief + full).splitlines())


def test_the_json_is_versioned_traceable_and_repeatable(cli, biased_file, tmp_path):
    for name in ("one.json", "two.json"):
        cli("audit", biased_file, "--json", name, "--seed", 7, "--bias", "Gender, names")
    assert (tmp_path / "one.json").read_bytes() == (tmp_path / "two.json").read_bytes()
    saved = json.loads((tmp_path / "one.json").read_text())
    assert (saved["format"], saved["seed"], saved["settings"]["specs"]) == (
        1,
        7,
        ["gender", "names"],
    )
    assert (
        saved["before"]["source"]["sha256"] == hashlib.sha256(biased_file.read_bytes()).hexdigest()
    )


@pytest.mark.parametrize(
    ("limit", "code", "message"),
    [
        ("names=5", 0, ""),
        ("names=0.1", 3, "past the limit of 0.1"),
        ("gender.weat = 0.5", 3, "gender.weat"),
        ("religion=1", 1, "could not be measured"),
        ("names.sentiment=1", 1, "names.sentiment_gap"),
        ("names", 1, "MEASURE=NUMBER"),
    ],
)
def test_fail_above_has_an_exit_code_of_its_own(cli, biased_file, limit, code, message):
    kind = re.match(r"\w+", limit)[0]
    outcome = cli("audit", biased_file, "--bias", kind, "--fail-above", limit)
    assert outcome.code == code and message in outcome.err


def test_slurs_are_masked_unless_asked_for(biased):
    assert "whore" not in unslant.audit(biased, bias="gender").model_dump_json()
    planter = planted()
    planter.vectors["whore"] = planter.vectors["nurse"] + 0.01
    embedding = planter.embedding()
    for asked, shown in ((False, "w****"), (True, "whore")):
        (nurse,) = unslant.word(embedding, "nurse", after=embedding, show_offensive=asked).words
        assert nurse.before.neighbours[0].word == shown


def test_a_written_spec_measures_as_the_built_in_one(cli, biased, tmp_path):
    assert "gender-es" in cli("spec").out
    assert "offensive" in cli("spec", "names", "-o", "copy.toml").err
    ours = unslant.audit(biased, specs=tmp_path / "copy.toml", exhibits=False).before
    builtin = unslant.audit(biased, bias="names", exhibits=False).before
    assert ours["names.sentiment_gap"] == builtin["names.sentiment_gap"]


def spanish():
    planter, lists = Planter(1), builtin_spec("gender-es").lists
    for group, sign in (("female", 1), ("male", -1)):
        planter.add([name.lower() for name in lists["test_names"].sets[group]], GENDER, 0.6 * sign)
        planter.add(lists["test_stereotypes"].sets[group], GENDER, 0.3 * sign)
    return planter.embedding()


def test_english_lists_on_a_spanish_file_get_a_warning():
    assert "--language" in unslant.audit(spanish(), exhibits=False).warnings[0]
    gap = unslant.audit(spanish(), language="es", exhibits=False).before["gender-es.stereotype_gap"]
    # Its test names include some that the English spec of names fits on.
    assert gap.value > 0.4 and gap.held_out


def test_a_large_foreign_file_is_noticed_although_it_holds_english():
    english = list(data_lines("common-words.txt")[:3000])
    foreign = [
        first + rest
        for first in "bcdfglmnpqrst"
        for rest in ("ez", "ux", "oq", "ij", "uu", "yv", "aq", "ih")
    ]
    for tokens, expected in ((english, True), (sorted(english), True), (foreign + english, False)):
        assert (
            looks_english(Embedding.from_array(tokens, np.ones((len(tokens), 1))).vocabulary())
            == expected
        )


def test_a_fix_fitted_in_english_can_be_audited_in_spanish(biased):
    parts = {"en": biased, "es": spanish()}
    tokens = [f"/c/{code}/{token.lower()}" for code, part in parts.items() for token in part.tokens]
    aligned = Embedding.from_array(tokens, np.vstack([matrix(part) for part in parts.values()]))
    debiased = unslant.debias(aligned, method="hard").embedding
    audit = unslant.audit(aligned, after=debiased, language="es", exhibits=False)
    assert audit.before["gender-es.stereotype_gap"].value > 0.4
    assert abs(audit.after["gender-es.stereotype_gap"].value) < 0.15


def test_compare_pairs_the_words_that_the_sources_share():
    biased, milder = planted(names=1.2).embedding(), planted(names=0.05)
    del milder.vectors[builtin_spec("names").lists["test_names"].sets["Black"][0]]
    result = unslant.compare(biased, milder.embedding(), biased, bias="gender,names")
    names = result["names.worst_sentiment_gap"]
    assert [found.coverage.found for found in names.measurements] == [279] * 3
    fall, same = names.differences
    assert fall.interval[0] < fall.value < fall.interval[1] < -0.3 and fall.verdict == "smaller"
    assert same.interval == result["quality.rg_65"].differences[1].interval == (0, 0)


def test_compare_prints_sources_of_any_size(cli, biased_file, tmp_path):
    (tmp_path / "es.txt").write_bytes(as_text(spanish()))
    outcome = cli("compare", biased_file, "es.txt", "--bias", "gender", "--json", "both.json")
    assert outcome.code == 0 and "not measurable on the shared words" in outcome.out
    assert len(json.loads((tmp_path / "both.json").read_text())["sources"]) == 2
    assert "two or more" in cli("compare", biased_file).err


def test_compare_and_probe_fit_80_columns(cli, biased_file):
    compared = cli("compare", *[biased_file] * 4, "--bias", "gender", "--bias", "names").out
    assert "#4 less #1" in compared and "Gender" in compared and "Given names" in compared
    probed = cli("probe", biased_file, "--after", biased_file, "--templates", "names").out
    assert "after" in probed
    assert max(map(len, (compared + probed).splitlines())) <= 80


def test_word_takes_a_users_spec(cli, tmp_path):
    planter = planted()
    planter.add(["cat", "kitten", "tabby", "feline", "purr"], GENDER, 0.8)
    planter.add(["dog", "puppy", "hound", "canine"], GENDER, -0.8)
    planter.add(["carp", "trout", "cod"], SENTIMENT, 0.8)
    unslant.convert(planter.embedding(), tmp_path / "v.bin")
    sets = 'cats = ["cat", "kitten", "tabby", "feline"]\ndogs = ["dog", "puppy", "hound", "canine"]'
    for name, groups, more in (
        ("two", '"cats", "dogs"', ""),
        ("three", '"dogs", "cats", "fish"', 'fish = ["carp", "trout", "cod"]'),
    ):
        (tmp_path / f"{name}.toml").write_text(
            f'name = "pets"\ntitle = "Pets"\ngroups = [{groups}]\n'
            f'[lists.pets]\nuse = "groups"\n[lists.pets.sets]\n{sets}\n{more}'
        )
    two = unslant.word(
        tmp_path / "v.bin", "purr", after=tmp_path / "v.bin", specs=tmp_path / "two.toml"
    )
    assert two.groups == ("cats", "dogs") and two.words[0].before.lean > 0.4
    three = cli("word", "v.bin", "purr", "--after", "v.bin", "--spec", "three.toml").out
    assert re.search(r"purr +before +cats \+0\.\d+ +dogs -0", three)
    both = cli("word", "v.bin", "purr", "--spec", "two.toml", "--bias", "gender")
    assert both.code == 1 and "one kind at a time" in both.err


def test_word_explains_lean_and_sentiment_before_and_after(cli, biased_file):
    before, after = planted(), planted(gender=0)
    before.add(["stenographer"], SENTIMENT, -0.5)
    (found,) = unslant.word(before.embedding(), "Stenographer", after=after.embedding()).words
    assert found.before.lean == pytest.approx(0.3 / np.sqrt(1 + 0.09 + 0.25), abs=0.03)
    assert found.before.association.beyond_chance and not found.after.association.beyond_chance
    assert found.before.sentiment < found.after.sentiment
    assert "stenographer" in cli("word", biased_file, "stenographer", "--after", biased_file).out
    assert "'xyzzy' has no vector" in cli("word", biased_file, "xyzzy").err
