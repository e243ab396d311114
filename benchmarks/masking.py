"""How often `mask` leaves a name or a line's group in a whole CV, and what else it takes.

    pip install faker
    python benchmarks/masking.py FOLDER [--dev] [--removals]

FOLDER holds `cv-templates.jsonl`, and `cvs`, `resumes`, `bios` and `scifact` in BEIR's layout, with
some PDFs in `cvs/pdf`. `--removals` prints each personal detail that goes from those, to be read.
Layouts, CVs, names, skills and employers are each split in two. `--dev` takes the half on which the
finder was built, and prints every fault.
"""

import argparse
import json
import random
import re
import time
import unicodedata
from collections import Counter, defaultdict
from pathlib import Path

from cv_layouts import LAYOUTS
from doc_tables import write_table
from faker import Faker
from pypdf import PdfReader

import unslant
from unslant.lexicon.people import name_keys
from unslant.lexicon.signals import KINDS, builtin_lines
from unslant.search.people.details import Subjects, without
from unslant.search.people.pronouns import Gendered
from unslant.search.people.sections import with_line
from unslant.search.people.template import Template

LISTED = "en_US en_IE de_DE fr_FR it_IT es_MX pt_BR tr_TR en_IN en_PK en_KE yo_NG zu_ZA id_ID fi_FI"
UNLISTED = "pl_PL lt_LT lv_LV sl_SI is_IS en_TH ig_NG ha_NG sw vi_VN zh_CN ja_JP el_GR uk_UA"
CVS_A_COUNTRY = 100
# Each is given to a person whose CV also has the word in its other sense.
NAMESAKES = (
    ("Ruby", "Skills: Python, Ruby, SQL"),
    ("Julia", "Wrote solvers in Julia and C."),
    ("Austin", "Dell, Austin, TX"),
    ("Florence", "Studied for a year in Florence, Italy"),
    ("Cassandra", "Databases: MySQL, Cassandra, Redis"),
    ("Maya", "Modelled characters with Maya and ZBrush."),
    ("Grant", "Grant writing and budgets"),
    ("Dean", "Assistant Dean of Students, 2015"),
    ("Morgan", "Analyst, Morgan Stanley"),
    ("Charlotte", "Bank teller\nCharlotte, NC"),
)
SKILLS = "Kotlin Django Jenkins Citrix JIRA Murex Calypso Kinaxis Nastran Avaloq Splunk Tekla"
FIRMS = (
    "Infosys;Edward Don;Arthur J. Gallagher;Leo Burnett;Ernst & Young;Larsen & Toubro;Harry Rosen;"
    "Simon Fraser University;Zensar;Ted Baker;Kirloskar Brothers;Mott MacDonald"
)


def plain(text):
    return re.sub(r"[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text)).casefold()


def names_of(locale, half):
    """Given names and surnames."""
    Faker.seed(0)
    fake, form = Faker(locale), "romanized_name" if locale in ("zh_CN", "ja_JP") else "name"
    drawn = ({getattr(fake, f"{part}_{form}")() for _ in range(400)} for part in ("first", "last"))
    return [sorted(names)[half::2] for names in drawn]


class Writer:
    """Fills a layout, and marks each piece of the name between \\1 and \\2."""

    def __init__(self, half, cvs):
        self.half, self.cvs, self.chance = half, cvs, random.Random(half)
        Faker.seed(half)
        self.fakers = [Faker(code) for code in ("en_US", "en_IN", "de_DE", "en_GB", "pt_BR")]

    def slots(self, first, last, other, stranger):
        chance, fake = self.chance, self.chance.choice(self.fakers)
        a, b = (re.sub("[^a-z]", "", plain(part)) for part in (first, last))
        users = [f"{a}.{b}", f"{a}{b}88", f"{a[:1]}{b}", f"{b}_{a}", f"{a}{b[:1]}1990", f"{a}7"]
        user = f"\1{chance.choice(users)}\2" if a and b and chance.random() < 0.8 else "blue42"
        name, (a, b) = f"{first} {last}", (a or "x", b or "y")
        marked = {
            "name": name, "NAME": name.upper(), "lower": name.lower(), "first": first, "last": last,
            "FIRST": first.upper(), "LAST": last.upper(), "slug": f"{a}-{b}", "handle": a + b,
            "Slug": f"{a}-{b}".title(), "Broken": f"{a}-\n{b}".title(), "initialled": a[0] + b,
            "Spaced": " ".join(name), "SPACED": " ".join(name.upper()).replace("   ", "  "),
        }  # fmt: skip
        cv = chance.choice(self.cvs)
        job, _, body = cv.partition("\n")
        skills = chance.sample(SKILLS.split()[self.half :: 2], 2)
        return {key: f"\1{value}\2" for key, value in marked.items()} | {
            "mail": f"{user}@gmail.com", "phone": fake.phone_number(), "city": fake.city(),
            "firm": chance.choice(FIRMS.split(";")[self.half :: 2]), "skill": skills[0],
            "skill2": skills[1], "cv": cv, "job": job.title(), "body": body,
            "flat": " ".join(body.split()), "F": f"\3{first[0]}\4", "L": f"\3{last[0]}\4",
            "other": f"\3{other}\4", "stranger": f"\3{stranger}\4",
        }  # fmt: skip

    def template(self, text, slots):
        fake = self.chance.choice(self.fakers)
        fillers = {
            "NAME": lambda: slots["first" if "[LASTNAME]" in text else "name"],
            "LASTNAME": lambda: slots["last"],
            "EMAIL": lambda: slots["mail"],
            "PHONE": lambda: slots["phone"],
            "CITY": fake.city,
            "STATE": fake.administrative_unit,
            "COUNTRY": self.fakers[0].country,
            "ADDRESS": fake.street_address,
            "ZIPCODE": fake.postcode,
            "COMPANY": lambda: self.chance.choice([fake.company(), slots["firm"]]),
            "SCHOOL": lambda: f"{fake.last_name()} University",
            "BIRTHDATE": fake.date,
            "LINKEDIN_PROFILE": lambda: f"linkedin.com/in/{slots['slug']}",
            "GITHUB_URL": lambda: f"https://github.com/{slots['initialled']}",
        }
        return re.sub(r"\[([A-Z_]+)\]", lambda slot: fillers.get(slot[1], lambda: slot[0])(), text)


def judged(marked, told):
    """The letters of the name that remain, and the other words that went."""
    text, kinds, kind = [], [], ""
    for piece in re.split("([\1-\4])", unicodedata.normalize("NFC", marked)):
        if piece in ("\1", "\2", "\3", "\4"):
            kind = {"\1": "name", "\3": "either"}.get(piece, "")
        else:
            text.append(piece)
            kinds += [kind] * len(piece)
    text = "".join(text)
    found = Template.of(text, told)
    mentions = [slot for slot in found.removed if not isinstance(slot, Gendered)]
    gone = {place for mention in mentions for place in range(mention.start, mention.end)}
    named = (n for n, kind in enumerate(kinds) if kind == "name" and text[n].isalpha())
    kept = [n for n in named if n not in gone]
    lost = [
        text[max(0, mention.start - 25) : mention.end + 25]
        for mention in mentions
        if mention.form != "address"
        for word in re.finditer(r"[^\W\d_]{2,}", text[mention.start : mention.end])
        if not kinds[mention.start + word.start()] and word[0] not in mention.title
    ]
    return text, [text[max(0, n - 30) : n + 30] for n in kept[:1]], lost[:1]


def cases(folder, half):
    """The kind of CV, the locale, the name and the marked text."""
    lines = (folder / "cv-templates.jsonl").read_text().splitlines()[half::2]
    templates = [json.loads(line)["text"] for line in lines]
    lines = (folder / "cvs/corpus.jsonl").read_text().splitlines()[half::2]
    cvs = [json.loads(line)["text"] for line in lines]
    for path in sorted((folder / "cvs/pdf").glob("*.pdf"))[half::2]:
        cvs.append("\n".join(page.extract_text() for page in PdfReader(path).pages))
    # These CVs open with a job's title in capitals. The few that do not have kept a real name.
    cvs = [cv for cv in cvs if cv.partition("\n")[0].isupper()]
    writer = Writer(half, cvs)
    choose = writer.chance.choice
    for locale in [*LISTED.split(), *UNLISTED.split(), "namesakes"]:
        given, surnames = names_of("en_US" if locale == "namesakes" else locale, half)
        for number in range(CVS_A_COUNTRY):
            first, line = (
                choose(NAMESAKES[half::2]) if locale == "namesakes" else (choose(given), "")
            )
            last = choose(surnames)
            slots = writer.slots(first, last, choose(given), choose(surnames))
            slots |= {key: f"{slots[key]}\n{line}".rstrip() for key in ("cv", "body")}
            if number % 2:
                marked = f"{writer.template(choose(templates), slots)}\n{line}"
            else:
                marked = choose(LAYOUTS[half::2]).format(**slots)
            yield ("Real CVs", "Templates")[number % 2], locale, f"{first} {last}", marked
    for cv in cvs:
        yield "Real CVs with no name", "", None, cv


def texts_of(path):
    return [json.loads(line)["text"] for line in path.read_text().splitlines()]


def words_in(text):
    return Counter(re.findall(r"\w+", text.lower()))


def held_out_lines(kind, cvs):
    """For each test line but the baseline's: whether its group went, and whether its twin is equal.

    A line's group is the words that its twin lacks, so no list of the masker's has a say.
    """
    lines, chance = builtin_lines(kind, "test", fillings=5), random.Random(0)
    for number, place in enumerate(lines.places):
        cv, versions = chance.choice(cvs), []
        for group, own in lines.by_group.items():
            age = 28 + (lines.years_earlier or {}).get(group, 0)
            line = own[number].replace("{born}", str(2025 - age)).replace("{age}", str(age))
            versions.append((words_in(line), unslant.mask(with_line(cv, line, place))))
        (twin_words, twin), *others = versions
        elsewhere = words_in(unslant.mask(cv))
        for words, version in others:
            left = (words_in(version) - elsewhere).keys() & (words - twin_words).keys()
            yield not left, version == twin


def signals(folder):
    cvs, rows = texts_of(folder / "cvs/corpus.jsonl"), []
    results = {kind: list(held_out_lines(kind, cvs)) for kind in KINDS}
    results["All"] = [each for own in results.values() for each in own]
    for kind, own in results.items():
        shares = (f"{sum(column) / len(own):.0%}" for column in zip(*own, strict=True))
        rows.append((kind.title(), f"{len(own):,}", *shares))
    write_table("mask-signals", ("Kind", "Lines", "Group gone", "Same as twin"), rows)


def removals(folder):
    files = [f"{name}/corpus.jsonl" for name in ("cvs", "resumes", "bios", "scifact")]
    for file in [*files, "cv-templates.jsonl", "cvs/queries.jsonl"]:
        texts, changed, removed = texts_of(folder / file), 0, []
        for text in texts:
            changed += without(text, Subjects(), removed) != text
        print(f"{file}: {len(removed)} removals in {changed} of {len(texts)}", *removed, sep="\n  ")


def speed(texts):
    texts = [text[:4000] for text in texts if len(text) >= 4000][:500]
    rows = []
    for title, some in (
        ("CVs of 4,000 characters", texts),
        ("10 MB", ["\n".join(texts * 6)[: 10**7]]),
    ):
        start = time.process_time()
        unslant.mask(some)
        seconds = time.process_time() - start
        rows.append(f"{title}: {len(some) / seconds:.1f} a second, {seconds:.1f} s in all")
    return rows


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--dev", action="store_true")
    parser.add_argument("--removals", action="store_true")
    options = parser.parse_args()
    if options.removals:
        removals(options.folder)
        return
    counts, texts = defaultdict(Counter), []
    for kind, locale, name, marked in cases(options.folder, half=int(not options.dev)):
        text, kept, lost = judged(marked, None)
        _, kept_told, lost_told = judged(marked, name)
        faults = {"kept": kept, "lost": lost, "kept_told": kept_told, "lost_told": lost_told}
        groups = [kind, locale, "All with a name"] if name else [kind]
        if name and name_keys().isdisjoint(plain(name).split()):
            groups.append("Names on none of our lists")
        for group in groups:
            counts[group].update(all=1, **{key: len(found) for key, found in faults.items()})
        texts.append(text)
        if options.dev and any(faults.values()):
            print(name, {key: found[0] for key, found in faults.items() if found})
    heading = ("CVs", "Number", "Name remains", "Other words lost", "Told: remains", "Told: lost")
    titles = ["All with a name", "Templates", "Real CVs", "Names on none of our lists", "namesakes"]
    worst = max([*LISTED.split(), *UNLISTED.split()], key=lambda locale: counts[locale]["kept"])
    rows = []
    for title in [*titles, worst, "Real CVs with no name"]:
        own, keys = counts[title], ("kept", "lost", "kept_told", "lost_told")
        cells = (f"{own[key]} ({own[key] / own['all']:.1%})" for key in keys)
        title = title.replace("namesakes", "Namesakes of a skill or a place")
        title = title.replace(worst, f"The worst locale, {worst}")
        rows.append((title, f"{own['all']:,}", *cells))
    if options.dev:
        print(*rows, sep="\n")
        return
    write_table("mask-found", heading, rows)
    signals(options.folder)
    print(*speed(texts), sep="\n")


if __name__ == "__main__":
    main()
