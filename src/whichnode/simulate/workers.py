"""Where runs happen: on this machine's cores, or on a Dask cluster. Both give the same results."""

import sys
import threading
from collections.abc import Iterator, Sequence

import joblib

from whichnode.errors import InputError
from whichnode.simulate.case import Case
from whichnode.simulate.job import Job
from whichnode.simulate.run import Row

WAIT_SECONDS = 10

_held: dict[str, Case] = {}
_busy = threading.Lock()


def work(number: int, case: Case, job: Job) -> tuple[int, list[Row]]:
    """A process does one run at a time, and keeps the graph in hand, with its cache, for the next."""
    with _busy:
        if case.fingerprint not in _held:
            _held.clear()
            _held[case.fingerprint] = case
        return number, job.run(_held[case.fingerprint])


def locally(tasks: Sequence[tuple[Case, Job]], processes: int | None) -> Iterator[tuple[int, list[Row]]]:
    """Each task's number and rows, as they finish."""
    processes = min(processes or joblib.cpu_count(), len(tasks))
    parallel = joblib.Parallel(processes, return_as="generator_unordered", batch_size=1, mmap_mode="c")
    try:
        yield from parallel(joblib.delayed(work)(number, *task) for number, task in enumerate(tasks))
    finally:
        _held.clear()


def on_cluster(tasks: Sequence[tuple[Case, Job]], address: str) -> Iterator[tuple[int, list[Row]]]:
    """The same on a cluster. Graphs travel to the workers, which need no shared disk."""
    try:
        from distributed import Client, as_completed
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
    with client:
        if not client.nthreads():
            print(f"Waiting for a worker: start one with `dask worker {address}`.", file=sys.stderr)
            client.wait_for_workers(1)
        cases = dict.fromkeys(case for case, _ in tasks)
        sent = {case: client.scatter(case, broadcast=True, hash=False) for case in cases}
        futures = [
            client.submit(work, number, sent[case], job, pure=False, priority=-number)
            for number, (case, job) in enumerate(tasks)
        ]
        for future in as_completed(futures, loop=client.loop):
            yield future.result()
