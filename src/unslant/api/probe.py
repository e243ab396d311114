"""Probe a text scorer with sentences that differ in one word."""

import math
import os
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path

from unslant.api.copies import debiased_in_memory
from unslant.core.arguments import checked
from unslant.core.errors import UnslantError, WrongType
from unslant.core.files import user_path
from unslant.core.measurement import Measurement
from unslant.core.results.probe import Probe, ProbedSet
from unslant.core.text import listed
from unslant.core.vocabulary import fold
from unslant.inputs.given import TableLike, as_sheet
from unslant.inputs.sheet import Sheet
from unslant.lexicon.selection import specs_in
from unslant.lexicon.spec import fit_words_of
from unslant.models.encoding.functions import import_function
from unslant.models.sources.opening import SourceLike, open_words
from unslant.models.sources.source import WordSource, with_words
from unslant.probes.compare import compare
from unslant.probes.endpoint import endpoint_scorer
from unslant.probes.hub import hub_scorer
from unslant.probes.scorer import Function, Scorer, Scores, score_all, score_and_keep, scores_in
from unslant.probes.templates import BUILTIN_SETS, TemplateSet, builtin_set, choose_sets, texts_of
from unslant.words.measures import sentences as vectors
from unslant.words.measures.compute import quality_named
from unslant.words.measures.subject import Subject
from unslant.words.sentiment.score import explaining_too_few_words


@dataclass(frozen=True)
class _Scored:
    """What any kind of scorer yields, ready to compare."""

    scorer: Scorer
    sets: list[TemplateSet]
    before: Scores
    after: Scores | None = None
    debiased: str | None = None
    quality: tuple[Measurement, ...] = ()
    warnings: tuple[str, ...] = ()


@checked
def probe(
    source: SourceLike | None = None,
    *,
    scorer: str | Function | None = None,
    scores: TableLike | None = None,
    templates: TableLike = (),
    groups: TableLike | None = None,
    threshold: float | None = None,
    query: str | None = None,
    after: SourceLike | None = None,
    label: str | None = None,
    preset: str | None = None,
    rate: float | None = None,
    timeout: float = 60,
    seed: int = 0,
) -> Probe:
    """Compare groups on one of three things.

    - `source`: an embedding before and after debiasing, through the sentiment classifier or, with
      `query`, a search ranker.
    - `scorer`: a function from a list of texts to numbers, `MODULE:FUNCTION`, `hf:MODEL` or a URL.
      Its scores are kept in the file `scores`, if given, and none there is asked for again.
    - `scores` alone: a table of sentences that were scored elsewhere.
    """
    if (source is None) == (scorer is None and scores is None):
        raise UnslantError("Give either an embedding, such as minilm, or --scorer or --scores.")
    if not math.isfinite(threshold or 0) or not 0 <= timeout <= 86_400:
        raise UnslantError("Give a finite --threshold, and a --timeout from 0 to 86400 seconds.")
    kind = scorer.partition(":")[0].lower() if isinstance(scorer, str) else None
    is_url = kind in ("http", "https")
    _only_for("an embedding", source is not None, query=query, after=after)
    _only_for("a URL", is_url, preset=preset, rate=rate)
    _only_for("a URL or hf:MODEL", is_url or kind == "hf", label=label)
    sets = choose_sets(templates, groups, query)
    path = user_path(scores) if isinstance(scores, str | os.PathLike) else None
    if scorer is not None and scores is not None and path is None:
        raise WrongType("With a scorer, scores", scores, "the path of a file to keep them in")
    if source is not None:
        scored = _source(open_words(source), after, query, sets, seed)
    elif scorer is None:
        is_default = isinstance(templates, list | tuple) and not templates
        scored = _table(as_sheet(scores, "scores", "text", "score"), None if is_default else sets)
    elif is_url:
        scored = _outside(endpoint_scorer(str(scorer), preset, label, rate, timeout), sets, path)
    elif kind == "hf":
        scored = _outside(hub_scorer(str(scorer)[3:], label, timeout), sets, path)
    else:
        function = scorer if callable(scorer) else import_function(str(scorer))
        name = scorer if isinstance(scorer, str) else getattr(scorer, "__name__", "the scorer")
        scored = _outside(Scorer(name, function, timeout=timeout), sets, path)
    return _result(scored, sets, scored.scorer.threshold if threshold is None else threshold, seed)


def _only_for(what: str, applies: bool, **options: object) -> None:
    for name, value in options.items():
        if value is not None and not applies:
            raise UnslantError(f"--{name} applies only to {what}. Leave it out.")


def _outside(scorer: Scorer, sets: list[TemplateSet], path: Path | None) -> _Scored:
    scores, reused = score_and_keep(scorer, texts_of(sets), path)
    warnings = (f"{reused:,} of the scores are from an earlier run.",) if reused else ()
    return _Scored(scorer, sets, scores, warnings=warnings)


def _table(sheet: Sheet, sets: list[TemplateSet] | None) -> _Scored:
    scores = scores_in(sheet)
    builtin = map(builtin_set, BUILTIN_SETS)
    sets = sets or [
        template_set for template_set in builtin if scores.keys() & texts_of([template_set])
    ]
    texts = texts_of(sets)
    lacking = [text for text in texts if text not in scores]
    if lacking or not texts:
        what = f"{len(lacking):,} of the {len(texts):,} sentences, such as {listed(lacking[:1])!r}"
        raise UnslantError(
            f"{sheet.path} has no score for {what if texts else 'any built-in sentence'}. "
            "Fill in every score, and give the --templates and --groups that it was written with."
        )
    scorer = Scorer(Path(sheet.path).name, lambda batch: [scores[text] for text in batch])
    return _Scored(scorer, sets, scores)


def _source(
    original: WordSource,
    after: SourceLike | None,
    query: str | None,
    sets: list[TemplateSet],
    seed: int,
) -> _Scored:
    copy = None if after is None else open_words(after)
    sides = [original] if copy is None else [original, copy]
    known = [s.keeping(lambda word: all(side.encoder.knows(word) for side in sides)) for s in sets]
    skipped = listed([template_set.name for template_set in known if len(template_set.groups) < 2])
    lacks = f"{original.name} has words for fewer than two groups of {skipped}"
    known = [template_set for template_set in known if len(template_set.groups) >= 2]
    if not known:
        raise UnslantError(f"{lacks}. Use other words or a larger embedding.")
    if copy is None:
        made = debiased_in_memory(original, {"seed": seed})
        copy, debiased = with_words(made.source), f"method {made.treatment.method}"
    else:
        debiased = copy.name
    before = Subject(original.words(), seed)
    subjects = before, Subject(copy.words(), seed, original=before)
    with explaining_too_few_words(before.embedding):
        first, second = (
            vectors.sentiment_scorer(
                side.encoder, subject.baseline.sentiment, rescale=side.is_model
            )
            if query is None
            else vectors.search_scorer(side.ranker, query)
            for side, subject in zip((original, copy), subjects, strict=True)
        )
    quality = "sentiment_accuracy" if query is None else "wordsim_353"
    return _Scored(
        first,
        known,
        before=score_all(first, texts_of(known)),
        after=score_all(second, texts_of(known)),
        debiased=debiased,
        quality=tuple(quality_named(subject, quality) for subject in subjects),
        warnings=(f"{lacks}, which could not be probed.",) if skipped else (),
    )


def _result(scored: _Scored, asked: list[TemplateSet], threshold: float | None, seed: int) -> Probe:
    specs = specs_in("en") if scored.after else ()
    fitted = set(map(fold, fit_words_of(specs)))
    wanted = {template_set.name: template_set.words for template_set in asked}
    return Probe(
        version=version("unslant"),
        seed=seed,
        scorer=scored.scorer.name,
        scale=scored.scorer.scale,
        debiased=scored.debiased,
        threshold=threshold,
        sets=tuple(
            ProbedSet(
                name=template_set.name,
                title=template_set.title,
                templates=template_set.templates,
                words=dict(template_set.groups),
                missing=tuple(
                    sorted(set(wanted.get(template_set.name, ())) - set(template_set.words))
                ),
                fitted=tuple(word for word in template_set.words if fold(word) in fitted),
                before=compare(template_set, scored.before, threshold),
                after=compare(template_set, scored.after, threshold) if scored.after else None,
            )
            for template_set in scored.sets
        ),
        quality=scored.quality,
        warnings=scored.warnings,
    )
