"""An embedding and a transform, put together and written."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from unslant.embedding import Embedding
from unslant.formats.write import write_like
from unslant.linalg import Floats
from unslant.methods.settings import Fitted
from unslant.pipeline import interop
from unslant.results.audit import Treatment
from unslant.transform.transform import Transform, Transformed


@dataclass(frozen=True)
class Debiased:
    embedding: Embedding
    """The debiased vectors, computed as they are read."""
    treatment: Treatment
    transform: Transform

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
    original: Embedding, transform: Transform, output: Path | None, fitted: Fitted
) -> Debiased:
    debiased = Transformed(original, transform)
    treatment = Treatment(
        method=transform.method,
        settings=transform.settings,
        output=output.name if output else None,
        rows=len(original),
        rows_changed=write_like(original, debiased, output) if output else None,
        specific_words=fitted.specific_words,
        warnings=fitted.warnings,
    )
    return Debiased(debiased, treatment, transform)
