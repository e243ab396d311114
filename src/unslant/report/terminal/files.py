"""Files, downloads and specs in the terminal."""

from collections.abc import Iterator, Sequence

from rich.console import RenderableType
from rich.filesize import decimal

from unslant.core.results.files import Catalogue, Conversion, Info
from unslant.core.text import listed
from unslant.lexicon.offensive import NOTICE
from unslant.lexicon.spec import Spec
from unslant.report.terminal.console import table


def info_text(info: Info) -> Iterator[RenderableType]:
    source = info.source
    order = "by frequency" if info.frequency_ordered else "not by the frequency of English words"
    lengths = f"{info.shortest_row:.3g} to {info.longest_row:.3g}, median {info.median_row:.3g}"
    facts = {
        "Source": source.name,
        "Format": source.format + (f" ({info.compression})" if info.compression else ""),
        "Rows": f"{source.rows:,}",
        "Dimensions": f"{source.dimensions:,}",
        "First tokens": ", ".join(f"'{token[:30]}'" for token in info.first_tokens),
        "Order": order,
        "Cased": "yes" if info.cased else "no",
        "Duplicate tokens": f"{info.duplicate_tokens:,}",
        "Tokens with spaces": f"{info.tokens_with_spaces:,}",
        "Tokens that share a row": f"{info.tokens_sharing_a_row:,}",
        "Zero rows": f"{info.zero_rows:,}",
        "Row lengths": lengths,
        "SHA-256": source.sha256,
    }
    made = table("", "")
    made.show_header = False
    for name, fact in facts.items():
        made.add_row(name, fact)
    yield made


def conversion_text(conversion: Conversion) -> Iterator[RenderableType]:
    yield (
        f"Wrote {' and '.join(conversion.files)}: {conversion.rows:,} rows of "
        f"{conversion.dimensions:,} dimensions, as {conversion.format}."
    )


def catalogue_text(catalogue: Catalogue) -> Iterator[RenderableType]:
    made = table("Name", "Vectors", ">Rows", ">Download", "Terms", "Sum", "Cached")
    made.columns[0].no_wrap = True
    answers = {True: "yes", False: "no", None: ""}
    for listing in catalogue.listings:
        made.add_row(
            listing.name,
            listing.title,
            f"{listing.rows:,}" if listing.rows else "",
            decimal(listing.size) if listing.size else "unknown",
            listing.terms,
            answers[listing.has_checksum],
            answers[listing.cached],
        )
    yield made
    yield ""
    yield f"Give a name as SOURCE. Downloads are kept in {catalogue.cache}."
    yield "CC BY-SA binds debiased copies too. Only minilm's address has been tried."


def specs_text(specs: Sequence[Spec]) -> Iterator[RenderableType]:
    made = table("Name", "Language", ">Fit", ">Dev", ">Test", "Groups")
    for spec in specs:
        counts = (f"{len(spec.words_in(role)):,}" for role in ("fit", "dev", "test"))
        made.add_row(spec.name, spec.language, *counts, listed(spec.groups, 7))
    yield made
    yield ""
    yield "The counts are words. `unslant spec NAME -o FILE` writes a spec out, with its sources."
    yield NOTICE
