"""What release e0fc3d3 offered is still offered. Never write its record again."""

import json
from operator import attrgetter
from pathlib import Path

import pytest

import unslant
from support import surface

RELEASED = json.loads((Path(__file__).with_name("data") / "surface-e0fc3d3.json").read_text())


@pytest.mark.parametrize("name", RELEASED["commands"])
def test_a_command_takes_what_it_took(name):
    was, now = RELEASED["commands"][name], surface.commands()[name]
    assert now["arguments"][: len(was["arguments"])] == was["arguments"]
    assert set(now["required"]) <= set(was["required"])
    for spelling, option in was["options"].items():
        assert now["options"][spelling]["values"] == option["values"]
        assert now["options"][spelling]["repeats"] >= option["repeats"]


@pytest.mark.parametrize("name", RELEASED["calls"])
def test_a_call_takes_what_it_took(name):
    was, now = RELEASED["calls"][name], surface.call(attrgetter(name)(unslant))
    assert now["positional"][: len(was["positional"])] == was["positional"]
    assert set(now["keywords"]) >= set(was["keywords"])
    assert set(now["required"]) <= set(was["required"])


@pytest.mark.parametrize("name", RELEASED["classes"])
def test_a_class_has_its_members(name):
    assert set(surface.members(getattr(unslant, name))) >= set(RELEASED["classes"][name])


@pytest.mark.parametrize("name", RELEASED["results"])
def test_a_result_has_its_members_and_json_fields(name):
    was, kind = RELEASED["results"][name], surface.returned(getattr(unslant, name))
    assert set(surface.members(kind)) >= set(was["members"])
    assert set(surface.fields(kind)) >= set(was["fields"])


def test_every_measure_keeps_its_id(biased):
    audit = unslant.audit(biased, after=biased, bias=RELEASED["specs"], full=True, exhibits=False)
    ids = {found.id for found in (*audit.before.measurements, *audit.damage)}
    assert ids >= set(RELEASED["measures"])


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
