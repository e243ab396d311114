"""What the manual of release ab726d5 shows is still offered. Never write its record again."""

import json
from operator import attrgetter
from pathlib import Path

import pytest

import unslant
from support import search, surface

RELEASED = json.loads((Path(__file__).with_name("data") / "surface-ab726d5.json").read_text())


def test_every_name_can_be_imported():
    assert [name for name in RELEASED["names"] if not hasattr(unslant, name)] == []


def test_each_command_takes_what_it_took():
    commands = surface.commands()
    for name, was in RELEASED["commands"].items():
        now = commands[name]
        assert len(now["arguments"]) >= was["arguments"], name
        assert {own for own in now["required"] if own.startswith("-")} <= set(was["required"]), name
        for spelling, values in was["options"].items():
            assert now["options"][spelling]["values"] == values, (name, spelling)
            assert now["options"][spelling]["repeats"] or spelling not in was["repeatable"]


@pytest.mark.parametrize("name", RELEASED["calls"])
def test_a_call_takes_what_it_took(name):
    was, now = RELEASED["calls"][name], surface.call(attrgetter(name)(unslant))
    assert now["positional"][: len(was["positional"])] == was["positional"]
    assert set(now["keywords"]) >= set(was["keywords"])
    assert set(now["required"]) <= set(was["required"])


@pytest.mark.parametrize("name", RELEASED["members"])
def test_a_class_has_its_members(name):
    assert set(surface.members(getattr(unslant, name))) >= set(RELEASED["members"][name])


def test_every_measure_of_words_keeps_its_id(biased):
    audit = unslant.audit(biased, after=biased, bias=RELEASED["specs"], full=True, exhibits=False)
    ids = {found.id for found in (*audit.before.measurements, *audit.damage)}
    assert ids >= set(RELEASED["measures"])
    assert {name.partition(".")[0] for name in ids} >= set(RELEASED["specs"])
    assert {name.partition(".")[2] for name in ids} >= set(RELEASED["bias_measures"])


def test_every_measure_of_a_search_keeps_its_id():
    audit = unslant.audit(search.blind, after=search.blind, **search.search(48))
    assert {found.id for found in audit.after.measurements} >= set(RELEASED["search_measures"])


@pytest.mark.parametrize("measure", RELEASED["model_measures"])
def test_a_limit_can_be_set_on_a_models_measure(cli, measure):
    assert "There is no file" in cli("audit", "absent", "--fail-above", f"{measure}=1").err


@pytest.mark.parametrize("method", RELEASED["methods"])
def test_every_method_keeps_its_name(cli, method):
    assert "There is no file" in cli("debias", "absent", "-o", "out", "--method", method).err


def test_exit_codes(cli, biased_file, monkeypatch):
    audit = ("audit", biased_file, "--bias", "gender")
    assert cli(*audit).code == 0
    assert cli("audit", "absent.txt").code == 1
    assert cli(*audit, "--no-such-option").code == 2
    assert cli(*audit, "--fail-above", "gender=0").code == 3

    def interrupt(*_, **__):
        raise KeyboardInterrupt

    monkeypatch.setattr(unslant, "audit", interrupt)
    assert cli(*audit).code == 130
