"""Running one function on many inputs, on a Dask cluster."""

from collections.abc import Callable, Generator, Sequence
from concurrent.futures import CancelledError
from typing import TypeVar

from unslant.core.errors import UnslantError
from unslant.core.extras import optional
from unslant.core.progress import tell

CONNECT_SECONDS = 10

Input = TypeVar("Input")
Result = TypeVar("Result")


def run_on_cluster(
    address: str, work: Callable[[Input], Result], inputs: Sequence[Input]
) -> Generator[tuple[Input, Result], None, None]:
    """One result for each input, as they finish. `work` may run twice if its worker dies."""
    dask = optional("distributed", "dask", "--scheduler")
    try:
        # A client that is given a malformed address hangs when it is collected.
        dask.comm.get_address_host_port(address)
        client = dask.Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise UnslantError(
            f"No Dask scheduler answers at {address} ({error}). "
            "Give the address that `dask scheduler` prints, such as tcp://HOST:8786."
        ) from error
    with client:
        try:
            if not client.nthreads():
                tell(f"The cluster at {address} has no workers. Waiting for one.")
            pending = dict(zip(client.map(work, inputs, pure=False), inputs, strict=True))
            for future in dask.as_completed(pending, loop=client.loop):
                yield pending.pop(future), future.result()
                # While a result is wanted, Dask computes it again if its worker dies.
                future.release()
        except (dask.KilledWorker, CancelledError, ImportError, OSError, RuntimeError) as error:
            raise UnslantError(
                f"The cluster at {address} did not finish, and nothing was written ({error}). "
                "Check its logs, and that the scheduler and workers have this release of "
                "`unslant[dask]`."
            ) from error
