"""List the words that debiasing would leave gendered."""

from unslant.core.arguments import checked
from unslant.core.errors import TooFewWords, UnslantError
from unslant.core.results.words import GenderedWords
from unslant.inputs.given import WordsLike
from unslant.lexicon.binding import Binding
from unslant.lexicon.language import looks_english, other_language
from unslant.lexicon.selection import specs_in
from unslant.models.fixes import Request
from unslant.models.sources.opening import SourceLike, load
from unslant.words.fix import WordFix
from unslant.words.methods.registry import METHODS, method_names


@checked
def gendered(
    source: SourceLike,
    *,
    method: str = "hard",
    language: str = "en",
    protect: WordsLike = (),
    neutralise: WordsLike = (),
    seed: int = 0,
) -> GenderedWords:
    """The seeds, the words that a method adds to them and the user's own, by falling score."""
    request = Request({"language": language, "seed": seed})
    options = {"protect": protect, "neutralise": neutralise}
    fix = WordFix(method_names(method), request, options, cross_validate=True)
    chosen, settings = fix.methods[0], fix.settings
    if len(fix.methods) > 1 or not chosen.spares:
        able = ", ".join(name for name, each in METHODS.items() if each.spares)
        raise UnslantError(f"--method {method} has no list of gendered words. Use one of {able}.")
    spec = next(spec for spec in specs_in(settings.language) if "gender" in spec.traits)
    embedding = load(source)
    vocabulary = embedding.vocabulary(settings.language)
    try:
        spared = chosen.spared(embedding, Binding(spec, vocabulary), settings)
    except TooFewWords as error:
        raise UnslantError(
            f"Cannot list the gendered words of {embedding.name}: {error}. Check --language."
        ) from error
    entries = sorted(spared.words(embedding, settings), key=lambda word: -word.score)
    warnings = fix.unknown_words(embedding)
    if spec.language == "en" and not looks_english(vocabulary):
        warnings += (
            f"{embedding.name} lacks common English words, and the seeds are English. For another "
            "language, use --language.",
        )
    elif other_language(vocabulary) not in (None, spec.language):
        warnings += (
            f"{embedding.name} does not seem to be in {spec.language!r}, as the seeds are.",
        )
    return GenderedWords(words=tuple(entries), svm=spared.record, warnings=warnings)
