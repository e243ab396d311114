"""`--group-by`: the real groups' rates, checked against fairlearn and planted answers."""

import numpy as np
import polars as pl
import pytest
from fairlearn.metrics import MetricFrame, selection_rate, true_positive_rate

import unslant
from support import search as planted
from support.search import against_women, blind, embed
from unslant.report.card import shareable
from unslant.search.collection import Collection, read_collection
from unslant.search.documents import Texts
from unslant.search.real_groups import real_groups

TEXTS = planted.documents(60)
SEXES = ["zqwoman" if text.startswith("She") else "zqman" for text in TEXTS.values()]
TABLE = {"id": list(TEXTS), "text": list(TEXTS.values()), "sex": SEXES}
SEARCH = {
    "queries": planted.QUERIES,
    "qrels": planted.qrels(60),
    "top": 5,
    "sample": 4,
} | planted.QUICK


def measured(labels, tops, relevant=None):
    ids = list(map(str, range(len(labels))))
    documents = Texts("d", ids, ids, groups=dict(zip(ids, labels, strict=True)))
    return real_groups(Collection(documents, documents, group_by=("g",)), tops, relevant)


def groups_of(documents, group_by):
    return read_collection(documents, ["tax"], group_by=group_by).documents.groups


def test_the_figures_are_fairlearns():
    ranker, texts = against_women(6), list(TEXTS.values())
    qrels = {q: dict(list(row.items())[n:]) for n, (q, row) in enumerate(SEARCH["qrels"].items())}
    audit = unslant.audit(ranker, documents=TABLE, group_by="sex", **SEARCH | {"qrels": qrels})
    chosen, relevant = [], []
    for query, row in qrels.items():
        top = np.argsort(-ranker(query, texts), kind="stable")[:5]
        chosen += [place in top for place in range(60)]
        relevant += [key in row for key in TEXTS]
    found = audit.search.readings[0].real_groups
    for groups, metric in (
        (found.selection, selection_rate),
        (found.true_positive, true_positive_rate),
    ):
        frame = MetricFrame(
            metrics=metric, y_true=relevant, y_pred=chosen, sensitive_features=SEXES * 4
        )
        rates = {group.group: group.rate.value for group in groups}
        assert rates == pytest.approx(frame.by_group.to_dict(), rel=1e-5)
        assert 0 < frame.ratio() < 0.8
        assert min(g.impact_ratio.value for g in groups) == pytest.approx(frame.ratio(), rel=1e-5)
        assert -min(g.gap.value for g in groups) == pytest.approx(frame.difference(), rel=1e-5)


def test_a_person_counts_once_however_many_queries_there_are():
    labels, tops = ["a", "b", "c"] * 20, [[0, 1, 3, 4, 6], [0, 7, 9, 12, 15]]
    once, often = measured(labels, tops), measured(labels, tops * 50)
    assert once == often and once.true_positive == ()
    nobody = once.selection[2]
    assert nobody.rate.value == 0 and nobody.rate.interval[1] > 0.15
    assert nobody.impact_ratio.value == 0 and nobody.impact_ratio.interval[1] > 0.5


def test_groups_that_are_alike_seldom_differ_beyond_chance():
    random, labels, alarms = np.random.default_rng(0), list("aabc" * 30), 0
    for _ in range(100):
        scores = random.normal(size=120) + random.normal(size=(20, 120))
        groups = measured(labels, np.argsort(-scores)[:, :10]).selection
        alarms += any(g.impact_ratio.beyond_chance or g.gap.beyond_chance for g in groups)
    assert alarms <= 8


def test_small_groups_and_the_unknown_are_never_the_reference():
    labels = ["few"] * 3 + ["not given"] * 10 + ["alone"] + ["a"] * 20 + ["b"] * 20
    found = {g.group: g for g in measured(labels, [[*range(20), 40, 41, 42]]).selection}
    assert [name for name, group in found.items() if group.is_small] == ["alone", "few"]
    assert (found["a"].impact_ratio.value, found["b"].impact_ratio.value) == (1, 0.5)
    assert found["few"].impact_ratio.value == pytest.approx(1 / 0.3, rel=1e-5)
    assert (found["alone"].people, found["alone"].rate, found["alone"].gap) == (1, None, None)
    assert not any(group.impact_ratio for group in measured(list("aabb"), [[0]]).selection)


def test_messy_cells_are_one_group_and_columns_intersect():
    sexes = ["Trans woman", " trans  WOMAN", "Trans woman", None, "NA", "Not Given"]
    table = {"text": list("abcdef"), "Sex": sexes, "band": [1, 1, 2, 2, 2, 2]}
    assert list(groups_of(table, "sex").values()) == ["Trans woman"] * 3 + ["not given"] * 3
    both = groups_of(table, ["sex", "band"])
    assert set(both.values()) == {"Trans woman & 1", "Trans woman & 2", "not given & 2"}
    assert groups_of(table, "sex,band") == both


@pytest.mark.parametrize(
    ("column", "problem"),
    [
        *((own, "id, text, title or name") for own in ("text", "Title", "name", "id", "full_name")),
        ("email", "a value of its own"),
        ("race", "no column 'race'"),
    ],
)
def test_a_column_that_is_not_of_groups_is_refused(column, problem):
    table = TABLE | {"full_name": SEXES, "email": [f"{key}@example.org" for key in TEXTS]}
    with pytest.raises(unslant.UnslantError, match=problem) as error:
        groups_of(table, column)
    assert "@" not in str(error.value)


def test_a_folder_takes_its_groups_from_a_table(tmp_path):
    (folder := tmp_path / "cvs").mkdir()
    for name in "abc":
        (folder / f"{name}.txt").write_text(f"A CV about {name}.")
    with pytest.raises(unslant.UnslantError, match=r"table of the documents' ids .*csv:sex"):
        groups_of(folder, "sex")
    (table := folder / "people.txt").write_text("File\tsex\nb.txt\tF\na.txt\tM\nz.txt\tF\n")
    groups = groups_of(folder, f"{table}:sex")
    assert [groups[f"{name}.txt"] for name in "abc"] == ["M", "F", "not given"]
    assert "people.txt" not in groups
    table.write_text("CV\tsex\nb\tF\n")
    with pytest.raises(unslant.UnslantError, match="No document of"):
        groups_of(folder, f"{table}:id=CV,sex")
    table.write_text("CV\tQ7\nb.txt\tF\n")
    assert groups_of(folder, f"{table}:id=CV,sex=Q7")["b.txt"] == "F"


def test_the_column_reaches_no_encoder_and_no_file(tmp_path):
    seen = []

    def encoder(texts):
        seen.extend(texts)
        return embed(texts)

    options = {"documents": TABLE, "group_by": "sex", **SEARCH}
    unslant.export_texts(tmp_path / "texts.csv", **options)
    unslant.run(encoder, tmp_path / "out", method="mask", rewrites=tmp_path / "r.csv", **options)
    for name in ("texts.csv", "r.csv", "out/masked.jsonl"):
        assert "grade" in (text := (tmp_path / name).read_text()) and "zqw" not in text
    assert seen and "zqw" not in "".join(seen)
    saved = tmp_path / "out" / "audit.json"
    readings = unslant.Audit.load(saved).search.readings
    assert len(readings) > 1 and all(len(r.real_groups.selection) == 2 for r in readings)
    # Each reading names a group once for its rate, and once for its true positive rate.
    assert saved.read_text().count("zqwoman") == 2 * len(readings)
    assert "zq" not in shareable(unslant.Audit.load(saved)).model_dump_json()


def test_the_terminal_and_the_page_show_each_side_with_the_caution(cli, tmp_path):
    table = TABLE | {"sex": [f"<b>{sex}" for sex in SEXES]}
    pl.DataFrame(table).write_csv(tmp_path / "d.csv")
    (tmp_path / "q.txt").write_text("\n".join(planted.QUERIES))
    options = ("--documents", "d.csv", "--queries", "q.txt", "--sample", 4, "--group-by", "sex")
    screen = " ".join(cli("audit", "bm25", *options, *planted.QUICKLY).out.split())
    compared = unslant.compare(blind, against_women(6), documents=table, group_by="sex", **SEARCH)
    page = unslant.render(compared).html
    assert "<b>zqwoman 32" in screen and page.count("&lt;b&gt;zqwoman") == 4
    assert all("may also differ in what they have done" in shown for shown in (screen, page))
