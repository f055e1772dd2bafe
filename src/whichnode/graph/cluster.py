"""The executor that runs tasks on a Dask cluster, whose machines share a folder."""

import mmap
import os
import sys
import tempfile
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar
from weakref import WeakValueDictionary

from whichnode.arrays import Array
from whichnode.errors import InputError
from whichnode.graph.executors import cluster
from whichnode.notices import notify
from whichnode.threads import one_blas_thread

T = TypeVar("T")

WAIT_SECONDS = 10
WORK = "whichnode-work-"
QUEUED = 3  # tasks for each thread that are sent ahead, so that results never pile up

_jobs: WeakValueDictionary[bytes, Any] = WeakValueDictionary()  # a worker's threads map each array once


@contextmanager
def on_cluster(address: str, shared: str | os.PathLike[str]) -> Iterator[None]:
    """Within it, Parquet edges are read, and graphs are set up, by the Dask cluster at this address.

    Every worker must see the folder `shared` under the same path. Working files go there.
    """
    shared = Path(shared).resolve()
    with connected(address) as client:
        from whichnode.graph.shipping import Shelf

        try:
            shared.mkdir(parents=True, exist_ok=True)
            scratch = tempfile.TemporaryDirectory("", WORK, shared, ignore_cleanup_errors=True)
        except OSError as error:
            raise InputError(f"Cannot write to {shared}: {error.strerror}. Choose another folder.") from error
        with scratch:
            if others := [each.name for each in shared.glob(f"{WORK}*") if str(each) != scratch.name]:
                notify(f"{shared} also holds {others[0]}. Delete that, unless another set-up is running.")
            _check_workers(client, scratch.name)
            token = cluster.set(Cluster(client, Shelf(shared, Path(scratch.name))))
            try:
                yield
            finally:
                cluster.reset(token)


def connected(address: str) -> Any:
    """A client of a scheduler that has a worker."""
    try:
        from distributed import Client
    except ImportError as error:
        raise InputError(
            'A cluster needs the cluster extra. In a clone, run: pip install ".[cluster]"'
        ) from error
    try:
        client = Client(address, timeout=WAIT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(
            f"No Dask scheduler answers at {address}. Start one with `dask scheduler`."
        ) from error
    _wait_for_a_worker(client)
    return client


class Cluster:
    grain = mmap.PAGESIZE  # two machines must never write to one page

    def __init__(self, client: Any, shelf: Any) -> None:
        self._client, self._shelf, self.threads = client, shelf, sum(client.nthreads().values())

    def map(self, work: Callable[[Any], T], items: Sequence[Any]) -> Iterator[T]:
        from whichnode.graph.shipping import Parcel

        sent: deque[Any] = deque()
        with self._explaining():
            job = Parcel(work, self._shelf)
            try:
                for item in items:
                    sent.append(self._client.submit(_run, job.message, item, self._shelf, pure=False))
                    if len(sent) > QUEUED * self.threads:
                        yield self._result(sent.popleft())
                while sent:
                    yield self._result(sent.popleft())
            finally:
                job.discard()

    def empty(self, shape: tuple[int, ...], dtype: Any) -> Array:
        with self._explaining():
            return self._shelf.empty(shape, dtype)  # type: ignore[no-any-return]

    def _result(self, future: Any) -> Any:
        from whichnode.graph.shipping import Opened

        while True:
            try:
                return Opened(future.result(WAIT_SECONDS), owns=True).content
            except TimeoutError:
                if future.status == "error":
                    raise
                _wait_for_a_worker(self._client)
                _say_if_paused(self._client)

    @contextmanager
    def _explaining(self) -> Iterator[None]:
        from concurrent.futures import CancelledError

        from distributed import KilledWorker
        from distributed.client import ClosedClientError
        from distributed.comm import CommClosedError

        try:
            yield
        except KilledWorker as error:
            raise InputError(
                "One task ended several workers in a row, most likely for lack of memory. Give each worker "
                "more memory, or fewer threads."
            ) from error
        except (CancelledError, CommClosedError, ClosedClientError) as error:
            raise InputError("The Dask scheduler is gone. Start it again, and then this work.") from error
        except OSError as error:
            raise InputError(
                f"The work on the cluster failed ({error}). Check that {self._shelf.shared} has room."
            ) from error


def _run(message: bytes, item: Any, shelf: Any) -> bytes:
    from whichnode.graph.shipping import Opened, Parcel

    job = _jobs.get(message) or _jobs.setdefault(message, Opened(message, owns=False))
    with one_blas_thread():
        result = Parcel(job.content(item), shelf)
    job.flush()
    return result.message


def _wait_for_a_worker(client: Any) -> None:
    if not client.nthreads():
        address = client.scheduler.address
        print(f"Waiting for a worker: start one with `dask worker {address}`.", file=sys.stderr, flush=True)
        client.wait_for_workers(1)


def _say_if_paused(client: Any) -> None:
    if all(each["status"] == "paused" for each in client.scheduler_info()["workers"].values()):
        print("Waiting: the workers are paused, as they are near their memory limit.", file=sys.stderr)


def _check_workers(client: Any, scratch: str) -> None:
    def report() -> tuple[Any, bool]:  # it travels as code, so it runs without whichnode too
        from importlib import import_module, util

        version = util.find_spec("whichnode") and import_module("whichnode").__version__
        return version, os.access(scratch, os.R_OK | os.W_OK | os.X_OK)

    own, _ = report()
    for worker, (version, sees) in client.run(report).items():
        if version != own:
            raise InputError(
                f"The worker at {worker} has {f'whichnode {version}' if version else 'no whichnode'}. "
                f"Install version {own} there, with the cluster extra."
            )
        if not sees:
            raise InputError(
                f"The worker at {worker} cannot write to {Path(scratch).parent}. Choose a folder that every "
                "machine has under the same path, and run the workers as the same user."
            )
