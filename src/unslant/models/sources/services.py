"""A URL as a source. Its answers are kept on disk, so that none is paid for twice."""

from collections.abc import Iterable

from unslant.core.embedding import Embedding
from unslant.core.errors import UnslantError
from unslant.core.files.paths import cache_folder
from unslant.core.progress import tell
from unslant.models.encoding.cache import CachedEncoder, DiskStore, shared_store
from unslant.models.encoding.services import Endpoint, ServiceEncoder, ServiceRanker
from unslant.models.sources.rankers import RankerSource
from unslant.models.sources.source import Source
from unslant.models.sources.text_encoders import EncoderSource


def open_service(url: str) -> Source:
    """Nothing is sent yet. Opened within `caching_in`, it uses that store from then on."""
    endpoint, store = Endpoint(url), shared_store()
    if store is None:
        store = DiskStore(cache_folder())
    if endpoint.route == "rerank":
        return RankerSource(ServiceRanker(endpoint), store)
    if endpoint.route in ("embeddings", "embed"):
        return _EmbeddingService(CachedEncoder(ServiceEncoder(endpoint), store))
    raise UnslantError(
        f"{endpoint.name} does not end in /embeddings, /embed or /rerank. Give the whole address "
        "of an API, such as https://HOST/v1/embeddings#MODEL, or download the file and name that."
    )


class _EmbeddingService(EncoderSource):
    _has_warned = False

    def words(self, wanted: Iterable[str] = ()) -> Embedding:
        wanted = list(wanted)
        if not self._has_warned:
            self._has_warned = True
            count = len(self.tokens(wanted, cased=True))
            tell(f"About {count:,} short texts will be sent to {self.name}, if not cached.")
        return super().words(wanted)
