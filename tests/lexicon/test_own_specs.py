import pytest

from unslant import UnslantError
from unslant.lexicon.specfile import read_spec

SETS = {"north": ("fjörd", "snow drift", "elk"), "south": ("sun", "olive")}


def spec_from(tmp_path, toml, **files):
    for name, content in files.items():
        (tmp_path / name.replace("_", ".")).write_bytes(content)
    (tmp_path / "own.toml").write_text(toml, encoding="utf-8")
    return read_spec(tmp_path / "own.toml")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("g_csv", "north,south\nfjörd,sun\nsnow drift,olive\nelk,\n"),
        (
            "g_csv",
            'My groups;\r\n;\r\nnorth;south\r\nfjörd;sun\r\n\r\n"snow drift";olive\r\nelk\r\n',
        ),
        (
            "g_tsv",
            "Word\tGroup\nfjörd\tnorth\nsnow drift\tNorth\nsun\tsouth\nelk\tnorth\nolive\tsouth",
        ),
        ("g_json", '{"north": ["fjörd", "snow drift", "elk"], "south": ["sun", "olive"]}'),
    ],
)
def test_groups_read_the_same_from_any_file(tmp_path, name, text, encoding):
    toml = f'[lists.groups]\nsets = "{name.replace("_", ".")}"'
    spec = spec_from(tmp_path, toml, **{name: text.encode(encoding)})
    assert (spec.name, spec.groups, spec.lists["groups"].sets) == ("own", ("north", "south"), SETS)


def test_lists_mix_inline_and_files_and_a_header_orders_the_pairs(tmp_path):
    toml = """
        [lists.groups]
        sets.north = "n.txt"
        sets.south = ["sun", "olive"]
        [lists.pairs]
        role = "fit"
        tuples = "p.csv"
    """
    spec = spec_from(
        tmp_path, toml, n_txt="fjörd\nsnow drift\nelk".encode(), p_csv=b"South,North\nhot,cold"
    )
    assert spec.lists["groups"].sets == SETS
    assert spec.lists["pairs"].tuples == (("cold", "hot"),)


GROUPS = '[lists.groups]\nsets = { a = ["x"], b = ["y"] }\n'


def test_keywords_may_be_in_any_case_and_licence_in_either_spelling(tmp_path):
    toml = 'language = "ES"\n' + GROUPS.replace("groups", "Groups") + 'role="Fit"\nlicense="MIT"'
    spec = spec_from(tmp_path, toml)
    assert (spec.language, spec.select("groups", "fit")[0].licence) == ("es", "MIT")


@pytest.mark.parametrize(
    ("toml", "message"),
    [
        ("[lists.groups\n", "not valid TOML.*line 1"),
        ("format = 2\n" + GROUPS, "format 2.*Upgrade"),
        (GROUPS + 'rol = "fit"', "lists.groups.rol: a spec has no such key"),
        (GROUPS + 'role = "train"', "lists.groups.role.*'fit'"),
        (GROUPS + '[lists.pairs]\ntuples = [["x"]]', "one word for each of the 2 groups"),
        (
            GROUPS + '[lists.stereotypes]\nsets = { a = ["x"], c = ["y"] }',
            "'c', but the groups are a, b",
        ),
        (GROUPS + '[lists.attributes]\ntuples = [["x", "y"]]', "needs `words`"),
        (GROUPS + '[lists.attributes]\nwords = "gone.txt"', "gone.txt"),
        (GROUPS + '[lists.attributes]\nwords = "lazy, rude"', "if these are the words"),
        (GROUPS + "[lists.attributes]\nwords = [“lazy”]", "line 4.*straight quotes"),
        (GROUPS + '[lists.terms]\nwords = "lists\\mine.txt"', "with / between"),
        ('[lists.groups]\nsets.garçon = ["x"]', "quotes around a key"),
        (GROUPS + '[lists.terms]\nword = ["x"]', "try `words`"),
        (GROUPS + 'language = "es"', "move it above"),
        (GROUPS + '[lists.mine]\nwords = ["x"]', "add `use`"),
        ('name = "my spec"\n' + GROUPS, "`title` may be any text"),
        ('groups = ["a", "a"]\n[lists.pairs]\ntuples = [["x", "y"]]', "'a' twice"),
        ('[lists.pairs]\ntuples = [["x", "y"]]', "name the groups"),
        ('headline = "attribute_gap"\n' + GROUPS, "needs `attributes`"),
        (GROUPS + '[lists.stereotypes]\nsets = { a = ["x"], A = ["y"] }', "two spellings"),
        (
            GROUPS + '[lists.stereotypes]\nsets.a = ["x"]\n'
            '[lists.more]\nuse = "stereotypes"\nsets.a = ["y"]',
            "at least two groups",
        ),
    ],
)
def test_a_mistake_is_named_with_its_place(tmp_path, toml, message):
    with pytest.raises(UnslantError, match=message):
        spec_from(tmp_path, toml)
