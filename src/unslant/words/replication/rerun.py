"""Published figures beside measured ones, by each write-up's own protocol."""

import tomllib
from collections.abc import Callable
from functools import partial

from unslant.core.arguments import checked
from unslant.core.errors import TooFewWords, UnslantError
from unslant.core.results.replication import Replication, Section
from unslant.lexicon.builtin import read_data
from unslant.models.sources.opening import SourceLike, load
from unslant.words.replication import bolukbasi, speer
from unslant.words.replication.identity import KNOWN, identify


@checked
def replicate(source: SourceLike, *, treat_as: str | None = None) -> Replication:
    """Rerun the write-ups that used this embedding. On any other, run both for comparison.

    `treat_as` names the embedding when it is not recognised: `google-news`, `google-news-cut`,
    `glove-42b` or `numberbatch`.
    """
    if treat_as is not None and treat_as not in KNOWN:
        raise UnslantError(f"The write-ups use no {treat_as!r}. Use {', '.join(KNOWN)}.")
    embedding = load(source)
    identity = treat_as or identify(embedding)
    published = tomllib.loads(read_data("published.toml"))
    parts: dict[str, Callable[[], list[Section]]] = {}
    if identity in (None, "google-news", "google-news-cut"):
        parts[bolukbasi.TITLE] = partial(
            bolukbasi.rerun, embedding, identity, published["bolukbasi"]
        )
    if identity != "google-news-cut":
        parts[speer.TITLE] = partial(speer.rerun, embedding, identity, published["names_test"])
    sections = []
    for title, rerun in parts.items():
        try:
            sections += rerun()
        except TooFewWords as error:
            sections.append(Section(title=title, notes=(f"Cannot be rerun: {error}.",)))
    if identity == "google-news-cut":
        note = "Cannot be rerun: the paper's cut holds too few of the names. Use the whole file."
        sections.append(Section(title=speer.TITLE, notes=(note,)))
    return Replication(
        source=embedding.name,
        recognised=KNOWN[identity] if identity else None,
        sections=tuple(sections),
    )
