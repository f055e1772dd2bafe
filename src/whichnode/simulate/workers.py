"""Where runs happen: on this machine's cores, or on a Dask cluster. Both give the same results."""

import threading
from collections.abc import Iterator, Sequence

import joblib

from whichnode.graph.cluster import connected
from whichnode.simulate.case import Case
from whichnode.simulate.job import Job
from whichnode.simulate.run import Row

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
    with connected(address) as client:
        from distributed import as_completed

        cases = dict.fromkeys(case for case, _ in tasks)
        sent = {case: client.scatter(case, broadcast=True, hash=False) for case in cases}
        futures = [
            client.submit(work, number, sent[case], job, pure=False, priority=-number)
            for number, (case, job) in enumerate(tasks)
        ]
        for future in as_completed(futures, loop=client.loop):
            yield future.result()
