import json
from xml.etree import ElementTree

import pytest

import unslant


@pytest.mark.parametrize("command", ["audit", "compare"])
def test_the_json_alone_gives_the_same_page(cli, command, biased_file, tmp_path):
    sources = [biased_file] * (2 if command == "compare" else 1)
    first = cli(command, *sources, "--bias", "gender", "--json", "r.json", "--report", "one.html")
    assert first.code == 0 and "Wrote r.json and one.html" in first.out
    assert cli("report", "r.json").code == 0
    assert (tmp_path / "r.html").read_bytes() == (tmp_path / "one.html").read_bytes()


def test_figures_are_saved_as_svg_and_png(cli, biased_file, tmp_path):
    assert cli("audit", biased_file, "--bias", "names", "--figures", "a/b").code == 0
    for name in ("overview", "names-words", "names-means", "quality"):
        assert (tmp_path / f"a/b/{name}.png").read_bytes().startswith(b"\x89PNG")
    drawing = ElementTree.parse(tmp_path / "a/b/names-means.svg").getroot()
    assert "Hispanic" in drawing.itertext()


def test_a_figures_name_cannot_leave_its_folder(biased, tmp_path):
    text = unslant.audit(biased, bias="names").model_dump_json().replace('"names.', '"x/y.')
    (tmp_path / "r.json").write_text(text, "utf-8")
    unslant.render(tmp_path / "r.json", figures=tmp_path / "figures")
    assert (tmp_path / "figures/x_y-words.svg").exists()


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_json_that_an_editor_saved_again_opens(marked_up, tmp_path, encoding):
    (tmp_path / "r.json").write_text(marked_up.model_dump_json(indent=2), encoding, newline="\r\n")
    assert unslant.render(tmp_path / "r.json") == unslant.render(marked_up)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "is not JSON"),
        (b"2 3\n\xff\xfe\x00", "is not JSON"),
        (b"[1]", "holds no result"),
        (b'{"kind": []}', "holds no result"),
        (b'{"kind": "comparison"}', "not a whole comparison (at version"),
        (json.dumps({"kind": "audit", "format": 2}).encode(), "upgrade Unslant"),
    ],
)
def test_a_file_that_is_no_result_gets_one_message(cli, tmp_path, content, message):
    (tmp_path / "r.json").write_bytes(content)
    outcome = cli("report", "r.json")
    assert outcome.code == 1 and "r.json" in outcome.err and message in outcome.err
    assert not (tmp_path / "r.html").exists()


def test_nothing_is_overwritten_by_mistake(cli, marked_up, biased_file, tmp_path):
    marked_up.save(tmp_path / "r.json")
    (tmp_path / "r.html").write_text("mine")
    assert "--force" in cli("report", "r.json").err
    assert "also an input" in cli("report", "r.json", "-o", "r.json", "--force").err
    assert "also an input" in cli("audit", biased_file, "--report", biased_file).err
    assert "two outputs" in cli("audit", biased_file, "--json", "x", "--report", "./x").err
    assert "in the way" in cli("audit", biased_file, "--figures", "r.html").err
    assert "Cannot read" in cli("report", "absent.json").err
    assert (tmp_path / "r.html").read_text() == "mine"


def test_a_probe_writes_a_page_that_its_json_gives_again(cli, biased_file, tmp_path):
    flags = "--templates names --json p.json --report one.html --figures f"
    assert cli("probe", biased_file, *flags.split()).code == 0
    assert cli("report", "p.json").code == 0
    assert (tmp_path / "p.html").read_bytes() == (tmp_path / "one.html").read_bytes()
    assert (tmp_path / "f/names-words-after.png").exists()


def test_run_saves_the_figures_of_both_sides(cli, biased_file, tmp_path):
    assert (
        cli("run", biased_file, "--method", "hard", "--bias", "gender", "--figures", "f").code == 0
    )
    saved = {path.name for path in (tmp_path / "f").iterdir()}
    assert {"word-map-before.svg", "word-map-after.png", "moved.svg"} <= saved
