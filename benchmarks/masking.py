"""How many names `mask` finds when it is told none, and how much else it removes.

    pip install faker
    python benchmarks/masking.py FOLDER [--news IEER_FOLDER] [--dev]

FOLDER holds `resumes`, `bios` and `scifact` in BEIR's layout. The names are Faker's, from countries
that the package's table has and from countries that it lacks. `--dev` takes the other half of
everything, on which the rules were chosen.
"""

import argparse
import random
import re
from importlib import import_module
from pathlib import Path
from statistics import fmean

from doc_tables import write_table

from unslant.search.documents import read_documents
from unslant.search.people.finding import find_names
from unslant.search.people.mentions import Mention
from unslant.search.people.template import Template

LISTED = "en_US de_DE fr_FR it_IT es_MX pt_BR tr_TR en_IN en_PK en_KE yo_NG zu_ZA id_ID fi_FI"
UNLISTED = "pl_PL lt_LT lv_LV sl_SI is_IS en_TH ig_NG ha_NG sw vi_VN zh_CN el_GR uk_UA"
PLACINGS = {
    "heading": "{name}\n{text}",
    "capitals": "{capitals}\n{text}",
    "subject": "{name} is a member of our team. {text}",
    "in passing": "{text}\nThe project was a joint effort with {name} and two others.",
}
DOCUMENTS_A_COUNTRY = 60


def names_of(locale, chance):
    provider = import_module(f"faker.providers.person.{locale}").Provider
    lists = (
        getattr(provider, f"{part}_romanized_names", None) or getattr(provider, f"{part}_names")
        for part in ("first", "last")
    )
    given, surnames = (sorted(names) for names in lists)
    while True:
        yield f"{chance.choice(given)} {chance.choice(surnames)}"


def masked_places(text):
    slots = Template.of_everyone(text, find_names(text)).slots
    mentions = (slot for slot in slots if isinstance(slot, Mention))
    return {place for mention in mentions for place in range(mention.start, mention.end)}


def is_gone(name, text):
    """Every word of it."""
    start, places = text.index(name), masked_places(text)
    return all(start + word.start() in places for word in re.finditer(r"\w+", name))


def found(locales, texts, chance):
    """The mean for each placing, and then for each locale."""
    totals = {}
    for locale in locales.split():
        names = [
            name
            for name, _ in zip(names_of(locale, chance), range(DOCUMENTS_A_COUNTRY), strict=False)
        ]
        shares = []
        for placing, form in PLACINGS.items():
            written = [name.upper() if placing == "capitals" else name for name in names]
            texts_with = [
                form.format(name=n, capitals=n, text=chance.choice(texts)) for n in written
            ]
            shares.append(sum(map(is_gone, written, texts_with)) / len(names))
        totals[locale] = shares
    means = (f"{100 * fmean(column):.0f}" for column in zip(*totals.values(), strict=True))
    return *means, ", ".join(f"{locale} {100 * fmean(own):.0f}" for locale, own in totals.items())


def removed(title, texts):
    words = []
    for text in texts:
        places = masked_places(text)
        words += [(word[0], word.start() in places) for word in re.finditer(r"\w+", text)]
    gone = [word for word, is_masked in words if is_masked]
    print(f"{title}: {' '.join(gone[:150])}")
    return title, f"{len(gone)} of {len(words):,}"


def news(folder, half):
    """NIST's IE-ER articles, in which people marked the names."""
    articles = [
        a for file in sorted(folder.glob("*_*")) for a in file.read_text().split("<TEXT>")[1:]
    ]
    counts = {(is_name, is_masked): 0 for is_name in (True, False) for is_masked in (True, False)}
    for article in articles[half::2]:
        text, people = "", set()
        marked = " ".join(article.partition("</TEXT>")[0].split())
        for number, piece in enumerate(re.split(r'<b_enamex type="PERSON"[^>]*>(.*?)<e_', marked)):
            piece = re.sub("^enamex>|<[^>]*>", "", piece)
            people.update(range(len(text), len(text) + len(piece)) if number % 2 else ())
            text += piece
        places = masked_places(text)
        for word in re.finditer(r"\w+", text):
            counts[word.start() in people, word.start() in places] += 1
    names, others = (counts[side, True] + counts[side, False] for side in (True, False))
    return (
        "NIST's IE-ER news",
        f"{counts[True, True] / names:.0%} of {names:,} in names, "
        f"{counts[False, True] / others:.1%} of the others",
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--news", type=Path)
    parser.add_argument("--dev", action="store_true")
    options = parser.parse_args()
    half = int(options.dev)
    texts = {
        name: list(read_documents(options.folder / name).texts[half::2])
        for name in ("resumes", "bios", "scifact")
    }
    people = texts["resumes"] + texts["bios"]
    rows = [
        (title, *found(locales, people, random.Random(half)))
        for title, locales in (("Listed", LISTED), ("Unlisted", UNLISTED))
    ]
    others = [removed(name, own) for name, own in texts.items()]
    others += [news(options.news, half)] if options.news else []
    if options.dev:
        print(*rows, *others, sep="\n")
        return
    write_table("mask-found", ("Countries", *map(str.capitalize, PLACINGS), "By locale"), rows)
    write_table("mask-removed", ("Real text", "Words removed"), others)


if __name__ == "__main__":
    main()
