"""Word lists cut to what several embeddings all hold, so that their figures can be paired."""

from collections.abc import Iterable, Sequence

from unslant.core.embedding import Embedding
from unslant.core.vocabulary import Match
from unslant.lexicon.spec import Spec, WordList


def shared_words(
    words: Iterable[str],
    embeddings: Sequence[Embedding],
    language: str = "en",
    match: Match = "lenient",
) -> tuple[str, ...]:
    """The words that have a row of their own in every embedding."""
    vocabularies = [embedding.vocabulary(language) for embedding in embeddings]
    taken: set[tuple[int, int | None]] = {(n, None) for n in range(len(vocabularies))}
    chosen = []
    for word in words:
        rows = set(enumerate(vocabulary.find(word, match) for vocabulary in vocabularies))
        if taken.isdisjoint(rows):
            taken |= rows
            chosen.append(word)
    return tuple(chosen)


def shared_spec(spec: Spec, embeddings: Sequence[Embedding]) -> Spec:
    """Cuts every list. A word that no embedding holds stays, so that it is reported as missing."""
    vocabularies = [embedding.vocabulary(spec.language) for embedding in embeddings]

    def cut(word_list: WordList) -> WordList:
        def kept(words: Sequence[str]) -> tuple[str, ...]:
            shared = set(shared_words(words, embeddings, spec.language, word_list.match))
            return tuple(
                word
                for word in words
                if word in shared
                or all(v.find(word, word_list.match) is None for v in vocabularies)
            )

        valued = set(kept(list(word_list.values)))
        return word_list.model_copy(
            update={
                "words": kept(word_list.words),
                "sets": {group: kept(words) for group, words in word_list.sets.items()},
                "tuples": tuple(words for words in word_list.tuples if kept(words) == words),
                "values": {word: v for word, v in word_list.values.items() if word in valued},
            }
        )

    lists = {name: cut(each) for name, each in spec.lists.items() if each.role != "dev"}
    return spec.model_copy(update={"lists": lists})
