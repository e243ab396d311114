"""An embedding and a transform, put together and written."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from unslant.embedding import Embedding
from unslant.formats.model import Model
from unslant.formats.write import write_like
from unslant.linalg import Floats
from unslant.methods.settings import Fitted
from unslant.pipeline import interop
from unslant.pipeline.audit import Scope
from unslant.pipeline.models import write_model
from unslant.results.audit import Audit, Treatment
from unslant.transform.transform import Transform, Transformed


@dataclass(frozen=True)
class Debiased:
    embedding: Embedding
    """The debiased vectors, computed as they are read."""
    treatment: Treatment
    transform: Transform
    audit: Audit | None = None
    """For a model that was written, the figures on its card."""

    def to_numpy(self) -> Floats:
        """A new float32 matrix, in the order of `embedding.tokens`."""
        return interop.to_numpy(self.embedding)

    def to_gensim(self) -> Any:
        """New gensim `KeyedVectors`."""
        return interop.to_gensim(self.embedding)

    def to_pandas(self) -> Any:
        """A new pandas frame, indexed by token."""
        return interop.to_pandas(self.embedding)


def deliver(
    original: Embedding,
    transform: Transform,
    output: Path | None,
    fitted: Fitted,
    scope: Scope | None = None,
    fitted_words: tuple[str, ...] = (),
) -> Debiased:
    """The last two arguments are for a model, which is audited for its card."""
    treatment = Treatment(
        method=transform.method,
        settings=transform.settings,
        output=output.name if output else None,
        rows=len(original),
        rows_changed=None,
        specific_words=fitted.specific_words,
        warnings=fitted.warnings,
    )
    if isinstance(original, Model):
        model = original.changed_by(transform, fitted_words)
        treatment = treatment.model_copy(update={"warnings": treatment.warnings + model.warnings})
        if output is None:
            return Debiased(model, treatment, transform)
        model, audit = write_model(original, model, output, treatment, scope, fitted_words)
        return Debiased(model, audit.treatment or treatment, transform, audit)
    debiased = Transformed(original, transform)
    if output:
        count = write_like(original, debiased, output)
        treatment = treatment.model_copy(update={"rows_changed": count})
    return Debiased(debiased, treatment, transform)
