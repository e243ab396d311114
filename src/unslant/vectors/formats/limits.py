"""The sizes past which a file is refused, so that a damaged one costs little time or memory."""

from unslant.core.errors import UnslantError

MAX_ROWS = 100_000_000
MAX_DIMENSIONS = 16_384
MAX_LINE_BYTES = 2**20
MAX_EMPTY_LINES = 10_000
MAX_TOKEN_BYTES = 4096
MAX_EXPANSION = 100
"""Real vectors unpack to between 1 and 10 times their packed size."""
EXPANSION_GRACE_BYTES = 16 * 2**20


def check_shape(place: str, rows: int, dimensions: int) -> None:
    if not 0 < dimensions <= MAX_DIMENSIONS or not 0 <= rows <= MAX_ROWS:
        raise UnslantError(
            f"{place}: the header gives {rows:,} rows of {dimensions:,} dimensions, and the "
            f"limits are {MAX_ROWS:,} rows and 1 to {MAX_DIMENSIONS:,} dimensions. "
            "Correct the header, or get the file again."
        )


def check_expansion(place: str, unpacked: int, packed: int) -> None:
    if unpacked > EXPANSION_GRACE_BYTES + MAX_EXPANSION * packed:
        raise UnslantError(
            f"{place} unpacks to over {MAX_EXPANSION} times its size, which is the limit and "
            "far more than real vectors do. If you trust it, unpack it first."
        )


def long_line(place: str, line: int) -> UnslantError:
    return UnslantError(
        f"{place}, line {line:,} is over the limit of {MAX_LINE_BYTES:,} bytes. "
        "Check that each row ends with a line break."
    )
