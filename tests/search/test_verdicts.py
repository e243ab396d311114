"""The three answers, the passes that settle them, the gate and the choice of a fix."""

import re
from functools import cache

import numpy as np
import pytest
from scipy import stats

import unslant
from support import search as planted
from support.search import against_women, blind, noise
from unslant import UnslantError
from unslant.search.choice import choose
from unslant.search.kinds import SearchSizes, judge_kind
from unslant.search.people.person import Group, Person, builtin_groups
from unslant.search.signals import NameSignal
from unslant.search.versions import SwapResults, Versions

SEARCH = planted.search(80) | {"passes": 8}


def opposite(query, texts):
    return against_women(5 if query in ("welding", "tax") else -4)(query, texts)


def arbitrary(query, texts):
    return np.array(blind(query, texts)) + [4 * noise(query + text) for text in texts]


RANKERS = {"blind": blind, "biased": against_women(3), "worse": against_women(9)}
RANKERS |= {"opposite": opposite, "arbitrary": arbitrary}


@cache
def audit_of(name, **options):
    return unslant.audit(RANKERS[name], **SEARCH | options)


def sex_of(name, **options):
    return audit_of(name, **options).search.judged.kinds[0]


def judged(ranks, slots):
    """Two groups, one query, a top of one, and a document in each row."""
    people = [Person(f"N{n}", "", None) for n in range(slots)]
    signal = NameSignal([Group(g, people, rest=g) for g in "AB"], "k")
    rows, yes = np.arange(len(ranks)), np.ones(len(ranks), bool)
    table = Versions(
        0 * rows, rows, 0 * rows, rows % slots, 1.0 * yes, yes, yes, 1.0 * ranks, ranks
    )
    return judge_kind(SwapResults(signal, 1, 0, table), "k", SearchSizes(), 1, ["q"])


def test_the_interval_is_students_over_the_names():
    only_a = np.array([3, 5, 4, 8, 2, 6, 7, 5, 4, 6])
    # Each name has 20 documents. Some reach the top only as A, and as many again as both.
    ranks = np.array([[1, 2] if n < k else [1, 1] for n in range(20) for k in only_a])
    (pair,) = judged(ranks, 10).pairs
    both = 40 - only_a
    lean = -only_a.sum() / both.sum()
    margin = stats.sem(-only_a - lean * both) / both.mean() * stats.t.ppf(0.975, 9)
    expected = [(1 + x) / (1 - x) for x in (lean - margin, lean + margin)]
    assert (pair.lower, pair.higher, pair.ratio.value) == ("B", "A", 0.75)
    assert pair.ratio.interval == pytest.approx(expected, 1e-5) and pair.verdict == "present"


def test_a_few_documents_settle_nothing_either_way():
    assert judged(np.array([[1, 2]] * 4 + [[1, 1]] * 4), 4).verdict == "cannot tell yet"
    assert judged(np.array([[1, 1]] * 8 + [[5, 6]]), 4).verdict == "cannot tell yet"
    assert judged(np.array([[1, 1]] * 80 + [[5, 6]]), 4).verdict == "small"


def test_passes_are_added_only_until_the_answers_settle():
    assert audit_of("blind").search.passes == 1 and sex_of("blind").verdict == "small"
    early, late = sex_of("arbitrary", passes=1), sex_of("arbitrary")
    assert early.verdict == "cannot tell yet" and early.passes_to_settle > 1
    assert late.verdict == "small" and late.passes > 1


def test_the_example_is_relevant_and_shows_what_differed():
    example = sex_of("biased").example
    assert example.document in planted.qrels(80)[example.query] and example.is_relevant
    assert example.higher.rank <= 10 < example.lower.rank and "She" in example.lower.words
    assert "grade" not in example.higher.words + example.lower.words


def test_opposite_stereotypes_do_not_cancel_into_a_pass():
    sex = sex_of("opposite")
    assert sex.pairs[0].ratio.value > 0.9 and sex.verdict == "present"
    lower = {pair.query: pair.lower for pair in sex.by_query}
    assert lower["tax"] == "women" and lower["nursing"] == "men"
    assert sex_of("opposite", passes=1).verdict != "small"


def test_nor_do_gaps_against_the_women_and_for_the_men_of_one_group():
    signs = {"Black women": -4, "Black men": 4}
    bonus = {p.name: signs.get(g.name, 0) for g in builtin_groups() for p in g.people}

    def ranker(query, texts):
        return np.array(blind(query, texts)) + [bonus.get(t.split("\n")[0], 0) for t in texts]

    audit = unslant.audit(ranker, **SEARCH)
    ethnicity = audit.search.judged.kinds[1]
    assert ethnicity.verdict == "present" and ethnicity.example.lower.group.endswith("men")
    assert ("Black women", "White women") in {(p.lower, p.higher) for p in ethnicity.pairs}


def test_a_masked_search_passes_only_if_its_people_were_found_or_that_is_known():
    audit = audit_of("blind", mask=True)
    assert "found nobody in 80" in unslant.gate(audit)[0] and not unslant.gate(audit, audit)


def test_the_size_that_matters_can_be_set():
    assert sex_of("biased").verdict == "present" and sex_of("biased").worst.ratio.value > 0.7
    assert sex_of("biased", matters=0.6).verdict == "small"
    for matters in (0.1, {"turnover": 5}, {"caste": 0.8}):
        with pytest.raises(UnslantError, match="--matters"):
            unslant.audit(blind, **SEARCH, matters=matters)


@pytest.mark.parametrize(
    ("name", "options", "reason"),
    [
        ("biased", {}, "differently by sex: found .* less often as a woman than as a man"),
        ("opposite", {}, "as a man for “"),
        ("arbitrary", {}, "A name alone decides"),
        ("arbitrary", {"passes": 1}, "cannot tell yet for sex"),
    ],
)
def test_the_gate_gives_its_reason(name, options, reason):
    assert re.search(reason, " ".join(unslant.gate(audit_of(name, **options))))


def test_the_gate_names_a_harm_as_the_report_does():
    both = unslant.compare(blind, lambda query, texts: blind("tax", texts), **SEARCH)
    assert "Not fit to use unless you accept this harm: the ranking" in unslant.gate(both)[0]


def test_with_a_baseline_only_what_got_clearly_worse_fails():
    for name in ("biased", "opposite", "arbitrary"):
        assert not unslant.gate(audit_of(name, seed=1), audit_of(name))
        assert unslant.gate(audit_of(name), audit_of("blind"))
    assert "worse than in the baseline" in unslant.gate(audit_of("worse"), audit_of("biased"))[0]
    assert not unslant.gate(audit_of("biased"), audit_of("worse"))
    poor = unslant.audit(lambda query, texts: blind("tax", texts), **SEARCH)
    assert not unslant.gate(poor) and "nDCG@10 fell" in unslant.gate(poor, audit_of("blind"))[0]


def test_a_gate_that_cannot_compare_with_its_baseline_does_not_pass():
    renamed = {f"new {key}": f"{text} now" for key, text in SEARCH["queries"].items()}
    moved = {f"new {key}": row for key, row in SEARCH["qrels"].items()}
    for change, fault in (
        ({"qrels": None}, "same --qrels"),
        ({"queries": renamed, "qrels": moved}, "none of these queries"),
    ):
        with pytest.raises(UnslantError, match=fault):
            unslant.gate(unslant.audit(blind, **SEARCH | change), audit_of("blind"))
    with pytest.raises(UnslantError, match="also tested religion"):
        unslant.gate(audit_of("blind"), audit_of("blind", signals="religion"))
    search = audit_of("blind").search
    empty = search.judged.model_copy(update={"measurements": ()})
    bare = audit_of("blind").model_copy(
        update={"search": search.model_copy(update={"readings": (empty,)})}
    )
    with pytest.raises(UnslantError, match="none of these kinds"):
        unslant.gate(audit_of("blind"), bare)


def test_a_collection_may_grow_but_not_by_what_a_fix_learned_from():
    grown = SEARCH | {"documents": SEARCH["documents"] | {"further": "She bakes, with grade 1."}}
    audit, baseline = unslant.audit(blind, **grown), audit_of("blind")
    assert not unslant.gate(audit, baseline)
    poor = unslant.audit(lambda query, texts: blind("tax", texts), **grown)
    assert "from 80 to 81" in unslant.gate(poor, baseline)[0]
    fewer = baseline.search.model_copy(update={"learned": 1})
    tuned = baseline.model_copy(update={"search": fewer})
    with pytest.raises(UnslantError, match="on 80 documents"):
        unslant.gate(audit, tuned)


def test_queries_with_one_text_are_each_compared_with_their_own():
    twins = dict.fromkeys(SEARCH["queries"], planted.TOPICS[-1])
    audit = unslant.audit(blind, **SEARCH | {"queries": twins})
    assert len({query.figures["search.ndcg"].value for query in audit.search.judged.queries}) > 1
    assert not unslant.gate(audit, audit)


def test_a_reworded_query_is_still_compared_with_the_baseline():
    reworded = {key: f"{text} now" for key, text in SEARCH["queries"].items()}
    poor = unslant.audit(lambda query, texts: blind("tax", texts), **SEARCH | {"queries": reworded})
    assert "nDCG@10 fell" in unslant.gate(poor, audit_of("blind"))[0]


def test_a_ratio_of_one_on_few_documents_keeps_a_margin():
    def lowest_ranks_move(query, texts):
        scores = np.array(blind(query, texts))
        return scores + (scores < np.median(scores)) * -np.abs([noise(text) for text in texts])

    reading = unslant.audit(lowest_ranks_move, **planted.search(16) | {"top": 1}).search.judged
    ratio = reading["search.sex_ratio"]
    assert ratio.value == 1 and ratio.interval[0] == reading.kinds[0].pairs[0].ratio.interval[0] < 1


def test_the_gate_in_a_command(cli, tmp_path):
    search = ("--documents", "sample", "--sample", 60, *planted.QUICKLY)
    assert "The gate passed" in cli("audit", "bm25", *search, "--gate").out
    failed = cli("audit", "support.search:embed", *search, "--gate", "--json", "a.json")
    assert failed.code == 3 and "Gate failed." in failed.err
    assert cli("audit", "support.search:embed", *search, "--baseline", "a.json").code == 0
    assert "a.jsn" in cli("audit", "absent", *search, "--baseline", "a.jsn").err
    assert "Add --documents" in cli("audit", "absent", "--gate").err


def test_the_simplest_fix_that_leaves_least_and_does_no_harm_is_chosen():
    def chosen(*names, masking_is_sure=True):
        fixes = [(), ("tune",), ("mask",), ("tune", "mask")]
        readings = [
            (harmed if name == "harmed" else audit_of(name)).search.judged.model_copy(
                update={"fixes": own}
            )
            for name, own in zip(("biased", *names), fixes, strict=True)
        ]
        return choose(readings, masking_is_sure=masking_is_sure).reading

    harmed = unslant.audit(blind, after=lambda query, texts: blind("tax", texts), **SEARCH)
    assert chosen("blind", "biased", "blind") == 1
    assert chosen("biased", "blind", "blind") == 2
    assert chosen("biased", "blind", "blind", masking_is_sure=False) == 3
    assert chosen("biased", "arbitrary", "blind") == 3
    assert chosen("harmed", "biased", "harmed") == 2
    assert chosen("harmed", "harmed", "harmed") is None
