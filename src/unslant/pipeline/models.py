"""Debiasing a model: fitting on it, and writing a copy with its card."""

from dataclasses import replace
from pathlib import Path

from unslant import progress
from unslant.embedding import Embedding
from unslant.errors import TooFewWords, UnslantError
from unslant.files import MODEL_AUDIT, replacing
from unslant.formats.model import Home, Model
from unslant.formats.stored import differing
from unslant.lexicon.selection import choose_specs, specs_in
from unslant.methods.settings import Fitted, Settings
from unslant.methods.table import DEFAULT_METHOD
from unslant.models import folders
from unslant.models.counterfactual import fit_map
from unslant.models.encoder import Encoder
from unslant.models.read import read_model
from unslant.models.static import UNIT_REFUSED, StaticModel
from unslant.models.terms import terms_of
from unslant.pipeline.audit import Scope
from unslant.pipeline.plan import Plan
from unslant.report.models import model_card
from unslant.results.audit import Audit, Treatment
from unslant.transform.space import Space
from unslant.transform.steps import Rescale
from unslant.transform.transform import Transform

_ENCODER_KINDS = ("gender", "names")
"""One map pays for each kind with every text's meaning, so the others must be asked for."""
_NOT_FOR_ENCODERS = ("protect", "only", "neutralise", "components", "lambda_")


def fit_any(plan: Plan, model: Embedding) -> tuple[Transform, Fitted]:
    """`plan.fit`, for an embedding that may be a model."""
    if isinstance(model, Encoder):
        return _fit_encoder(plan, model)
    if not isinstance(model, StaticModel):
        return plan.fit(model)
    if plan.unit:
        raise UnslantError(UNIT_REFUSED.format(model.name))
    own = (*plan.fitted_words, *(plan.settings.only or ()))
    return plan.fit(model.for_fitting(own))


def _fit_encoder(plan: Plan, model: Encoder) -> tuple[Transform, Fitted]:
    settings = plan.settings
    given = [
        name for name in _NOT_FOR_ENCODERS if getattr(settings, name) != getattr(Settings, name)
    ]
    given += ["method"] * ([method.name for method in plan.methods] != [DEFAULT_METHOD])
    if given:
        raise UnslantError(
            f"--{given[0].rstrip('_')} does not apply to {model.name}: a sentence encoder takes "
            "one affine map, the same for every text. Use --bias, --spec or --strength."
        )
    available = specs_in(settings.language)
    usual = choose_specs(_ENCODER_KINDS, (), settings.language)
    specs = plan.asked or [spec for spec in usual if spec in available]
    try:
        with progress.step("Fitting a map on counterfactual sentences"):
            affine = fit_map(model, specs, settings.strength, settings.seed)
    except TooFewWords as error:
        raise UnslantError(f"Cannot debias {model.name}: {error}.") from error
    transform = Transform(
        (affine, Rescale()) if model.normalises or plan.unit else (affine,),
        space=Space.of(model),
        method="counterfactual",
        settings={
            "bias": tuple(spec.name for spec in specs),
            "language": settings.language,
            "strength": settings.strength,
            "unit": model.normalises or plan.unit,
            "seed": settings.seed,
        },
    )
    foreign = "The sentences around the words are English, to fit and to measure."
    return transform, Fitted(transform.steps, warnings=(foreign,) * (settings.language != "en"))


def write_model(
    original: Model,
    changed: Model,
    path: Path,
    treatment: Treatment,
    scope: Scope | None,
    fitted: tuple[str, ...],
) -> tuple[Model, Audit]:
    """Write the folder, read it back and measure it. It takes its name only once it has a card."""
    if path.is_file():
        raise UnslantError(f"{path} is a file, and a model is a folder. Write to another name.")
    with replacing(path) as temporary:
        with progress.step(f"Writing {path.name}"):
            changed.write(temporary)
        written = read_model(Home(temporary, path.name))
        with progress.step(f"Comparing {path.name} with {original.name}") as report:
            if isinstance(written, Encoder) and isinstance(changed, Encoder):
                written.borrow_words(changed)
            count = _count_changed(original, written, report)
        treatment = treatment.model_copy(update={"rows_changed": count})
        audit = (scope or Scope({})).audit(original, written, treatment, fitted)
        audit.save(temporary / MODEL_AUDIT)
        kept = folders.SOURCE_CARD if (temporary / folders.SOURCE_CARD).exists() else None
        card = model_card(audit, original.home.repository, terms_of(original.home.folder), kept)
        (temporary / folders.CARD).write_text(card, encoding="utf-8", newline="\n")
    written.home = replace(written.home, folder=path)
    return written, audit


def _count_changed(original: Embedding, written: Embedding, report: progress.Report) -> int:
    count = done = 0
    for (_, was), (_, now) in zip(original.blocks(1024), written.blocks(1024), strict=False):
        count, done = count + len(differing(was, now)), done + len(was)
        report(done / len(original))
    return count
