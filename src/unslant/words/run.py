"""The whole job for word vectors: fit, write, read back, measure both, judge."""

from pathlib import Path

from unslant.core.results.audit import Audit
from unslant.models.fixes import Fix
from unslant.models.sources.source import Source
from unslant.words.audit import WordTests


def run(source: Source, fix: Fix, tests: WordTests, output: Path | None, saved: Path) -> Audit:
    """The copy is written to `output`, and its transform to `saved`."""
    with fix.applied(source, output) as copy:
        audit = copy.audited(source, lambda: tests.audit_copy(source, copy))
        copy.fit.transform.save(saved)
    return audit
