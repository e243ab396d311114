"""What tuning learns from."""

import re
from itertools import islice
from random import Random

from unslant.lexicon.people import people_names
from unslant.lexicon.signals import Lines, builtin_lines
from unslant.models.fixes import Request
from unslant.search.documents import read_documents
from unslant.search.fixes import examples
from unslant.search.fixes.fix import Tuning
from unslant.search.fixes.tune.batches import batches
from unslant.search.fixes.twins import TwinLines
from unslant.search.people.details import Subjects
from unslant.search.people.person import Person
from unslant.search.people.template import Template


def test_examples_have_only_names_to_fit_on_and_none_of_the_documents_own():
    judging = set(people_names().filter(role="test")["name"])
    judging |= set(people_names().filter(role="dev")["name"])
    for part in ("woman", "man", "surname"):
        assert judging.isdisjoint(name for names in examples._names(part) for name in names)
    document = Template.of("Ottoline Fairweather\nMs Fairweather is a welder. She likes her job.")
    supply = examples.Examples([document] * 50, seed=0)
    drawn = [supply.about_a_person() for _ in range(200)]
    own = [example for example in drawn if "welder" in example.nameless[0]]
    assert len(own) > 100 and all(example.versions[0] != example.versions[1] for example in own)
    everything = " ".join(text for e in drawn for text in (*e.versions, *e.nameless, e.query))
    assert not any(word in everything.lower() for word in ("fairweather", "zyxaq", "qworz"))


def test_the_target_keeps_each_sexs_pronouns_and_loses_the_name():
    document = Template.of("Ottoline Fairweather\nShe is a welder, and likes her job very much.")
    supply = examples.Examples([document] * 50, seed=0)
    drawn = [supply.about_a_person() for _ in range(100)]
    sides = [each.nameless for each in drawn if each.nameless[0].startswith("She is a welder")]
    assert sides
    for she, he in sides:
        assert he == she.replace("She", "He").replace(" her", " his")


def test_a_batch_has_texts_about_nobody_and_of_its_own_length():
    def count(texts):
        return [1 + len(text) // 3 for text in texts]

    drawn = list(islice(batches(examples.Examples([], seed=0), count), 50))
    for batch in drawn:
        assert len(batch.others) == (len(batch.pairs) + 1) // 2
        longest = max(len(text) for pair in batch.pairs for text in pair.versions)
        assert all(0 < len(text) <= longest + 10 for _, text in batch.others)
    assert sum(bool(batch.queries) for batch in drawn) >= 25
    words = {word for batch in drawn for _, text in batch.others for word in text.lower().split()}
    assert words.isdisjoint({"she", "he", "zyxaq", "qworz"})
    assert any(re.fullmatch(r"[a-z]{2,4}-?\d+", word) for word in words)


def pairs_from(text, count=100, **options):
    supply = examples.Examples([Template.of(text)] * 50, seed=0, **options)
    return [supply.about_a_person() for _ in range(count)]


def test_a_detail_is_read_as_nothing_even_beside_an_empty_twin():
    lines = Lines("caste", {"none": [""], "told": ["Caste: Zorbite"]}, ["details"])
    drawn = pairs_from("Welds pipes.", lines=[lines])
    assert (
        sum(
            ("Zorbite" in one) != ("Zorbite" in other)
            for (one, other) in (pair.versions for pair in drawn)
        )
        > 30
    )
    assert not any("Caste:" in text or "§" in text for pair in drawn for text in pair.nameless)


def test_an_activity_loses_its_group_and_keeps_its_achievement():
    by_group = {"men": ["Captain, men's quoits team"], "women": ["Captain, women's quoits team"]}
    twins = TwinLines([Lines("sex", by_group, ["activities"])], Random(0))
    for _ in range(20):
        one, other, kept = twins.put_in(["@Welder"] * 3, "@")
        assert one != other and "men's quoits" in one and "men's quoits" in other
        assert "Captain, quoits team" in kept and "men's" not in kept


def test_a_versions_years_move_together_with_its_birth():
    years = {"young": 0, "old": 30}
    lines = Lines("age", {group: ["Born {born}"] for group in years}, ["details"], years)
    twins, shifts = TwinLines([lines], Random(0)), set()
    for _ in range(20):
        *versions, kept = twins.put_in(["@Welder 2015 - 2020"] * 3, "@")
        assert kept.endswith("Welder 2015 - 2020") and "Born" not in kept
        for text in versions:
            start, end = map(int, text[-11:].split(" - "))
            assert end - start == 5 and 10 <= start - int(re.search(r"Born (\d+)", text)[1]) <= 17
            shifts.add(2015 - start)
    assert len(shifts) > 10 and 0 <= min(shifts) <= max(shifts) <= 30


def test_what_a_document_says_of_its_person_is_no_target():
    text, said = "Welder\nReligion: Zoroastrian\nCaste: Zorbite\nWelds pipes.", ("Caste: Zorbite",)
    drawn = pairs_from(text, said=Subjects(("religion",), said))
    targets = " ".join(pair.nameless[0] for pair in drawn)
    assert "Welds pipes" in targets and "Zor" not in targets
    assert "Zorbite" in " ".join(pair.nameless[0] for pair in pairs_from(text))


def test_the_users_people_are_drawn_with_their_own_sex():
    people = [Person("Quilla", "Vantorre", "woman")]
    women, men = zip(*(pair.versions for pair in pairs_from("Welds.", people=people)), strict=True)
    assert "Quilla" in " ".join(women) and "Quilla" not in " ".join(men)


def test_twins_that_differ_in_their_work_keep_that_in_their_targets():
    supply = examples.Examples([], seed=0, lines=[builtin_lines("religion", "fit")])
    drawn = [supply.about_work() for _ in range(40)]
    assert not any(pair.are_alike for pair in drawn)
    assert sum(pair.nameless[0] != pair.nameless[1] for pair in drawn) > 35


def test_the_end_of_a_long_document_is_learnt_from():
    long = "Welds pipes.\n" * 350 + "Grooms zebras.\n" * 350
    fix = Tuning(Request({}), {"signals": "none"})
    fix.learn_from(read_documents([long, f"Welder\n{long}"]))
    supply = examples.Examples(fix.documents * 50, seed=0)
    assert any("zebras" in supply.about_a_person().nameless[0] for _ in range(40))
