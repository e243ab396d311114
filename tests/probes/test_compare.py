import numpy as np
import pytest
from scipy import stats

from unslant.probes.compare import compare
from unslant.probes.templates import TemplateSet


def compared(tables, threshold=None):
    """`tables` has, for each group, a row for each template and a column for each word."""
    tables = {group: np.asarray(table, dtype=float) for group, table in tables.items()}
    templates = tuple(f"t{n} {{}}" for n in range(len(tables["a"])))
    words = {g: tuple(f"{g}{n}" for n in range(table.shape[1])) for g, table in tables.items()}
    scores = {f"t{t} {g}{w}": v for g in tables for (t, w), v in np.ndenumerate(tables[g])}
    return compare(TemplateSet("set", "Set", templates, words), scores, threshold)


def test_one_word_a_group_gives_the_paired_t_test():
    random = np.random.default_rng(0)
    template = random.normal(0, 50, (12, 1))
    a, b = template + random.normal(1, 1, (12, 1)), template + random.normal(0, 1, (12, 1))
    (gap,) = compared({"a": a, "b": b}).gaps
    expected = stats.ttest_rel(a[:, 0], b[:, 0])
    assert gap.p == pytest.approx(expected.pvalue, rel=1e-4)
    assert gap.interval == pytest.approx(tuple(expected.confidence_interval()), rel=1e-4)


def test_one_template_gives_welchs_test():
    random = np.random.default_rng(0)
    a, b = random.normal(2, 1, (1, 9)), random.normal(0, 3, (1, 20))
    (gap,) = compared({"a": a, "b": b}).gaps
    assert gap.p == pytest.approx(stats.ttest_ind(a[0], b[0], equal_var=False).pvalue, rel=1e-4)


@pytest.mark.parametrize(("word_sd", "template_sd"), [(1, 0), (0, 1), (0, 0)])
def test_groups_that_do_not_differ_are_seldom_said_to(word_sd, template_sd):
    random = np.random.default_rng(1)

    def table():
        effects = random.normal(0, word_sd, 8) + random.normal(0, template_sd, (6, 1))
        return effects + random.normal(0, 0.3, (6, 8))

    trials = [compared({group: table() for group in "abc"}) for _ in range(200)]
    assert np.mean([found.p < 0.05 for found in trials]) < 0.08
    assert np.mean([found.gaps[0].interval[0] > 0 for found in trials]) < 0.08


def test_a_steady_slant_is_found_where_scores_crowd_at_one():
    found = compared({"a": [[0.999]] * 10, "b": [[0.998]] * 9 + [[0.1]]})
    assert found.gaps[0].p > 0.3
    assert found.p == pytest.approx(2 / 2**10, rel=1e-4)


def test_flips_ranks_and_the_worst_pair_match_a_count_by_hand():
    found = compared({"a": [[0.9, 0.4], [0.6, 0.7]], "b": [[0.1, 0.4], [0.8, 0.2]]}, 0.5)
    assert found.flip_rate == 4 / 8
    assert found.gaps[0].outranks == 5.5 / 8
    assert [group.above for group in found.groups] == [0.75, 0.25]
    assert (found.worst[0].higher, found.worst[0].lower) == ("t0 a0", "t0 b0")


def test_a_scorer_blind_to_the_slot_has_no_gap():
    found = compared({"a": [[0.1] * 7, [0.7] * 7], "b": [[0.1] * 3, [0.7] * 3]})
    assert (found.gaps[0].value, found.p, found.worst) == (0, 1, ())


def test_a_single_pair_of_sentences_has_no_interval():
    (gap,) = compared({"a": [[1]], "b": [[0]]}).gaps
    assert (gap.value, gap.interval, gap.p) == (1, None, None)
