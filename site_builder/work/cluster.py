"""Workers of a Dask cluster. They get bytes and give bytes, so they need no shared disk."""

from collections.abc import Callable, Generator, Iterable
from itertools import islice
from typing import Any, TypeVar

from site_builder.problems import ContentError, MachineError, UsageError
from site_builder.sandbox import confinement
from site_builder.version import PYTHON, __version__
from site_builder.work.keys import builder_fingerprint, libraries

Item = TypeVar("Item")
Value = TypeVar("Value")
CONNECT_SECONDS = 30
WAIT_SECONDS = 60


def identity() -> str:
    guards = "+".join(sorted(confinement.protections())) or "no sandbox"
    builder = f"builder {__version__} ({builder_fingerprint()[:12]})"
    renderers = [name for name in libraries() if not name.startswith("pagefind")]  # it runs here
    return ", ".join([f"Python {PYTHON}", builder, guards, *renderers])


def _refusal(worker: str, theirs: object, ours: str) -> MachineError:
    has = theirs if isinstance(theirs, str) else f"no builder that works ({theirs})"
    return MachineError(
        f"{worker} is refused: it has {has}, and this machine has {ours}. "
        "Install the same on both. For the sandbox, that is bubblewrap and libseccomp."
    )


class RemoteCall:
    """One call. As an object of its own, its item is not searched by Dask for task keys."""

    def __init__(self, function: Callable[[Any], Any], item: object) -> None:
        self.function, self.item, self.builder = function, item, identity()

    def perform(self) -> Any:
        if identity() != self.builder:  # this worker may have joined after the first check
            raise _refusal("A worker", identity(), self.builder)
        return self.function(self.item)


def _connect(address: str) -> Any:
    try:
        import distributed
    except ImportError:
        raise UsageError("--scheduler needs Dask. Install the builder's extra [cluster].") from None
    try:
        client: Any = distributed.Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise MachineError(f"No Dask scheduler answers at {address}: {error}") from None
    return client


def _admit_workers(client: Any) -> None:
    try:
        client.wait_for_workers(1, timeout=WAIT_SECONDS)
    except TimeoutError:
        raise MachineError(f"The cluster has had no worker for {WAIT_SECONDS} seconds.") from None
    for worker, theirs in client.run(identity, on_error="return").items():
        if theirs != identity() and not isinstance(theirs, OSError):  # not one that just left
            raise _refusal(f"The worker at {worker}", theirs, identity())


def cluster_map(
    function: Callable[[Item], Value], items: Iterable[Item], address: str
) -> Generator[tuple[int, Value], None, None]:
    """Each item's position and result. Dask gives a lost worker's items to another."""
    with _connect(address) as client:
        from distributed import wait

        waiting = enumerate(items)
        running: dict[Any, int] = {}
        try:
            _admit_workers(client)
            window = 4 * sum(client.nthreads().values()) + 4
            while True:
                for index, item in islice(waiting, window - len(running)):
                    call = RemoteCall(function, item)
                    running[client.submit(RemoteCall.perform, call, pure=False)] = index
                if not running:
                    return
                try:
                    with client.as_current():
                        finished = wait(list(running), WAIT_SECONDS, "FIRST_COMPLETED").done
                except TimeoutError:
                    _admit_workers(client)
                    continue
                for done in finished:
                    yield running.pop(done), done.result()
        except (ContentError, MachineError):
            raise
        except Exception as error:
            raise MachineError(f"The cluster failed: {type(error).__name__}: {error}") from None
