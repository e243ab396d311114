"""What debiasing does to a static model, on held-out names and templates.

    python benchmarks/models.py

It needs model2vec, which also runs the written model.
"""

import tempfile
from pathlib import Path

from doc_tables import write_table
from model2vec import StaticModel
from safetensors.numpy import load_file
from tokenizers import Tokenizer

import unslant
from unslant.models.sources.hub import REPOSITORY, REVISION, fetch
from unslant.models.sources.opening import open_words
from unslant.probes.templates import builtin_set
from unslant.report.summary import similarity

GAPS = {
    "names.worst_sentiment_gap": "Given names' worst sentiment gap (SD)",
    "gender.stereotype_gap": "Gender stereotype gap (cos)",
}


def main(scratch: Path) -> None:
    table = load_file(fetch(REPOSITORY, "model.safetensors", REVISION))
    tokenizer = Tokenizer.from_file(str(fetch(REPOSITORY, "tokenizer.json", REVISION)))
    tokenizer.no_padding()
    model = StaticModel(table["embeddings.word_embeddings.weight"], tokenizer, normalize=True)
    model.save_pretrained(scratch / "source")
    result = unslant.debias(scratch / "source", scratch / "debiased")
    sides = (result.audit.before, result.audit.after)
    rows = [[title, *(f"{side[name].value:.3f}" for side in sides)] for name, title in GAPS.items()]
    rows.append(["Word similarity", *(f"{similarity(side):.1f}" for side in sides)])
    write_table("static", ["Measure", "Before", "After"], rows)
    names = builtin_set("names").words
    theirs = StaticModel.from_pretrained(scratch / "debiased").encode(names)
    ours = open_words(result.embedding).encoder.encode(names)
    print(f"Largest difference from model2vec: {abs(theirs - ours).max():.0e}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder))
