from itertools import pairwise

import pytest

import unslant
from support.planted import vector
from unslant.lexicon.builtin import builtin_spec, opinion_words, rated_pairs, words_in_specs

OPTIONS = {"method": "hard", "bias": "gender"}


@pytest.fixture(scope="module")
def graph(biased):
    """People's most similar pairs, and edges enough to change many words' neighbours."""
    similar = [(first, second) for first, second, rating in rated_pairs("rg_65") if rating > 3]
    chains = ([word for word in side if word in biased.tokens] for side in opinion_words())
    return similar + [edge for chain in chains for edge in pairwise(chain)]


@pytest.fixture(scope="module")
def done(biased_file, graph, tmp_path_factory):
    folder = tmp_path_factory.mktemp("run")
    return folder, unslant.run(biased_file, folder, graph=graph, **OPTIONS)


def test_the_audit_is_against_the_original(done, biased_file):
    folder, result = done
    plain = unslant.audit(biased_file, after=folder / "debiased.txt", bias="gender", exhibits=False)
    for ours, theirs in ((result.before, plain.before), (result.after, plain.after)):
        assert ours["quality.rg_65"].value == theirs["quality.rg_65"].value
    assert result.after["quality.rg_65"].change.value > 20
    assert result.after["gender.stereotype_gap"].change.verdict == "smaller"
    assert [each.value for each in result.damage] == [each.value for each in plain.damage]
    assert "damage.neighbours_kept" in set(plain.harms) - set(result.harms)
    assert unslant.Audit.load(folder / "audit.json").treatment.retrofitting.rows_moved > 100


def test_neighbours_that_the_graph_changed_are_shown_but_are_no_harm(done):
    folder, result = done
    before, after = folder / "retrofitted.txt", folder / "debiased.txt"
    alone = unslant.audit(before, after=after, bias="gender", exhibits=False)
    for total, part in zip(result.damage, alone.damage, strict=True):
        if total.measure in ("neighbours_kept", "cosine_change"):
            assert total.details["debiasing_alone"] == part.value != total.value
            assert (total.id in result.harms) == (part.id in alone.harms)
    page = (folder / "report.html").read_text("utf-8")
    assert "debiasing alone" in page and "on purpose" in page


def test_the_transform_repeats_the_copy_from_the_retrofitted_file(done, tmp_path):
    folder, _ = done
    unslant.apply(folder / "transform.safetensors", folder / "retrofitted.txt", tmp_path / "a.txt")
    assert (tmp_path / "a.txt").read_bytes() == (folder / "debiased.txt").read_bytes()


def test_the_transform_refuses_the_original_however_few_words_moved(cli, biased, tmp_path):
    wanted = {"gem", "jewel", *words_in_specs([builtin_spec("gender")])}
    rows = [row for row, token in enumerate(biased.tokens) if token in wanted]
    small = unslant.Embedding.from_array([biased.tokens[n] for n in rows], biased.rows(rows))
    unslant.convert(small, "small.txt")
    (tmp_path / "e.csv").write_text("gem,jewel\n")
    (tmp_path / "keep.txt").write_text("jewel\n")
    options = ("--method", "hard", "--bias", "gender", "--protect", "keep.txt")
    outcome = cli("run", "small.txt", "--graph", "e.csv", "-o", "out", *options)
    assert "moved 1 of" in outcome.out and "Wrote retrofitted.txt, debiased.txt" in outcome.out
    old, new = unslant.load("small.txt"), unslant.load("out/debiased.txt")
    assert (vector(old, "jewel") == vector(new, "jewel")).all()
    refusal = cli("apply", "out/transform.safetensors", "small.txt", "-o", "a.txt").err
    assert "does not retrofit" in refusal and "Apply it to retrofitted.txt" in refusal


def test_a_model_of_texts_and_relations_without_a_graph_are_refused(biased, graph, tmp_path):
    class Model:
        def encode(self, texts):
            return [[len(text), 1.0] for text in texts]

    with pytest.raises(unslant.UnslantError, match="only word vectors"):
        unslant.run(Model(), tmp_path / "out", graph=graph)
    with pytest.raises(unslant.UnslantError, match="Add --graph"):
        unslant.run(biased, tmp_path / "out", relations="IsA")
    assert not (tmp_path / "out").exists()
