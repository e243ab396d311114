"""Tuning, on tiny random transformers. benchmarks/search_fixes.py has the real models' figures."""

import numpy as np
import pytest
from safetensors.numpy import load_file

import unslant
from support.networks import QUICK
from unslant import UnslantError
from unslant.api.choosing import FixChoice
from unslant.models.fixes import Request
from unslant.models.sources.opening import open_source
from unslant.search.fixes.examples import TrainingPair
from unslant.search.fixes.fix import Tuning
from unslant.search.fixes.tune.batches import Batch


def tensors(source, **options):
    return unslant.debias(source, **(QUICK | options)).transform.weights.tensors


def are_same(one, other):
    return all(np.array_equal(one[name], other[name]) for name in one)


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
    (checkpoint,) = cache.iterdir()
    assert checkpoint.stat().st_mode & 0o777 == 0o600
    checkpoint.chmod(0o644)
    monkeypatch.setattr("unslant.models.fixes.delete_when_written", lambda path: None)
    assert are_same(tensors(encoder), whole) and len(taken) == 3 + 2
    assert checkpoint.stat().st_mode & 0o777 == 0o600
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


def test_the_device_is_chosen_and_a_lack_of_memory_is_explained(cli, library, encoder, monkeypatch):
    import torch

    done = cli("debias", encoder, "-o", "copy", "--device", "cuda:99")
    assert done.code == 1 and "cannot use the device 'cuda:99'" in done.err

    def full(*arguments):
        raise torch.OutOfMemoryError("CUDA out of memory. Tried to allocate 2.00 GiB")

    monkeypatch.setattr("unslant.search.fixes.tune.training._take_step", full)
    done = cli("debias", encoder, "-o", "copy", "--method", "tune", "--device", "cpu")
    assert done.code == 1 and "ran out of memory" in done.err and "--device cpu" in done.err


def test_an_encoder_is_tuned_unless_only_a_map_can_do_what_is_asked(encoder):
    source = open_source(encoder)
    assert FixChoice({}).fix_for(source).name == "tune"
    for options in ({"bias": "religion"}, {"unit": True}, {"method": "counterfactual"}):
        assert FixChoice(options).fix_for(source).name == "counterfactual"


def test_the_signals_are_recorded_and_a_change_of_them_is_no_resumption(encoder):
    transform = unslant.debias(encoder, steps=1, signals="age,religion").transform
    assert tuple(transform.settings["signals"]) == ("religion", "age")
    network = open_source(encoder).network
    keys = {Tuning(Request({}), {"signals": s})._key(network) for s in ("age", "age", "none")}
    assert len(keys) == 2


def test_twins_agree_unless_their_work_differs(encoder):
    """The student starts as the teacher, so only twins that should be alike have a loss."""
    from unslant.search.fixes.tune.student import Student

    student, texts = Student(open_source(encoder).network, ("", "")), ("a cook", "the pilot")
    alike, apart = (
        student.loss(Batch([TrainingPair(texts, texts, "", are_alike)], [("", "rain")], [])).item()
        for are_alike in (True, False)
    )
    assert apart < 0.1 < 0.5 < alike
