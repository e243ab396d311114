"""What sources and scorers from the Hugging Face hub share: revisions, and why a download fails."""

from collections.abc import Iterator
from contextlib import contextmanager
from urllib.parse import unquote

from huggingface_hub.errors import GatedRepoError, RevisionNotFoundError

from unslant.core.errors import UnslantError


def split_revision(name: str) -> tuple[str, str | None]:
    """`OWNER/REPO@REVISION` names a branch, a tag or a commit. A `/` in it is written `%2F`."""
    repository, _, revision = name.partition("@")
    return repository, unquote(revision) or None


@contextmanager
def explained(what: str, remedy: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # Releases of the client use different HTTP libraries.
        causes = (error, error.__cause__)
        if any(isinstance(cause, GatedRepoError) for cause in causes):
            remedy = "It is gated: accept its terms on its page, then run `hf auth login`."
        elif any(isinstance(cause, RevisionNotFoundError) for cause in causes):
            remedy = "It has no such revision. Check what follows the @."
        else:
            remedy = f"Check the name, the connection and any proxy, or {remedy}."
        # The error's own text may quote a proxy's password.
        raise UnslantError(
            f"Cannot download {what} from the Hugging Face hub ({type(error).__name__}). {remedy}"
        ) from error
