"""The main job: audit, debias, write, read back, audit again, report."""

from importlib.metadata import version
from pathlib import Path
from typing import Unpack

from unslant import progress
from unslant.errors import UnslantError
from unslant.files import PathLike, check_output, write_text
from unslant.formats.write import usual_suffix
from unslant.pipeline.audit import take_reading
from unslant.pipeline.debiased import deliver
from unslant.pipeline.interop import Vectors, open_source
from unslant.pipeline.plan import Options, Plan
from unslant.pipeline.sources import DEFAULT_SOURCE, files_of, load
from unslant.pipeline.word_map import word_map
from unslant.report.page import render_page
from unslant.results.audit import Audit

DEFAULT_FOLDER = "unslant-out"
TRANSFORM_FILE = "transform.safetensors"


def run(
    source: Vectors = DEFAULT_SOURCE,
    output: PathLike = DEFAULT_FOLDER,
    *,
    force: bool = False,
    **options: Unpack[Options],
) -> Audit:
    """Fill the folder `output` with `debiased.<ext>`, its transform, an audit and a report.

    "After" is measured on the written file, read back. The options are those of `debias`.
    """
    plan = Plan(options, cross_validate=True)
    settings = plan.settings
    embedding = open_source(source)
    folder = Path(output).expanduser()
    vectors = folder / f"debiased{usual_suffix(embedding)}"
    outputs = (vectors, folder / "audit.json", folder / "report.html", folder / TRANSFORM_FILE)
    if folder.is_dir():
        for path in outputs:
            check_output(path, inputs=files_of(embedding), replace=force)

    transform, fitted = plan.fit(embedding)
    _make_folder(folder)
    treatment = deliver(embedding, transform, vectors, fitted).treatment
    transform.save(outputs[3])
    written = load(vectors)
    named = plan.fitted_words
    if fitted.gate and settings.language == "en":
        points = word_map(embedding, written, fitted.gate, settings.seed)
        treatment = treatment.model_copy(update={"word_map": points})
    result = Audit(
        version=version("unslant"),
        seed=settings.seed,
        before=take_reading(embedding, settings.seed, named),
        after=take_reading(written, settings.seed, named),
        treatment=treatment,
        warnings=treatment.warnings,
    )
    result.save(outputs[1])
    with progress.step("Drawing the report"):
        write_text(outputs[2], render_page(result))
    return result


def _make_folder(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise UnslantError(
            f"Cannot make the folder {folder}: {error.strerror}. Choose another with -o."
        ) from error
