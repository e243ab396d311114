"""A cross-encoder: a network that reads a query and a document together, and gives one score."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from unslant.core.errors import UnslantError
from unslant.core.extras import optional
from unslant.core.linalg import Floats
from unslant.lexicon.model_words import tokenisable
from unslant.models.encoding.encoder import Profile
from unslant.models.encoding.ranker import Ranker
from unslant.models.location import ModelLocation
from unslant.models.network import BATCH, TEXTS_AT_A_TIME, fingerprint_of, loading, token_counter


class CrossEncoderNetwork(Ranker):
    def __init__(self, location: ModelLocation) -> None:
        self.name, self.location = location.name, location
        with loading(location, "cross-encoder") as library:
            self.model = library.CrossEncoder(
                str(location.folder), trust_remote_code=False, local_files_only=True
            )
        if self.model.num_labels != 1:
            raise UnslantError(
                f"{self.name} is a classifier with {self.model.num_labels} classes, and a ranker "
                "gives one score. Test it with `unslant probe --scorer hf:MODEL`."
            )
        self.profile = Profile(
            max_tokens=self.model.tokenizer.model_max_length,
            token_counts=token_counter(self.model.tokenizer),
            batch_size=TEXTS_AT_A_TIME,
            cacheable=True,
            reads_pairs=True,
        )

    @cached_property
    def fingerprint(self) -> str:
        return fingerprint_of(self.location)

    def score(self, query: str, documents: Sequence[str]) -> Floats:
        return self.score_pairs([query] * len(documents), documents)

    def score_pairs(self, queries: Sequence[str], documents: Sequence[str]) -> Floats:
        pairs = list(zip(map(tokenisable, queries), map(tokenisable, documents), strict=True))
        # After a sigmoid, most scores are too near 0 or 1 to be told apart.
        logits = optional("torch.nn", "hf").Identity()
        scores = self.model.predict(
            pairs, batch_size=BATCH, activation_fn=logits, show_progress_bar=False
        )
        return np.asarray(scores, np.float64)
