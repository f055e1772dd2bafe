"""The settings of one run in a sweep, and the name under which its result is kept."""

import pickle
import uuid
from copy import deepcopy
from dataclasses import dataclass
from typing import Any

import joblib
from threadpoolctl import threadpool_limits

from whichnode.simulate.case import Case
from whichnode.simulate.code import Code
from whichnode.simulate.oracles import Oracle
from whichnode.simulate.run import Row, run


@dataclass(frozen=True)
class Job:
    strategy: Any
    model: Any
    oracle: Oracle
    seed: int
    batch: int | None
    checkpoints: tuple[int, ...]
    start: int | None = None
    find: Any = None

    def run(self, case: Case) -> list[Row]:
        import sklearn.cluster  # noqa: F401  (the limit below holds only the libraries already loaded)

        strategy, model = deepcopy((self.strategy, self.model))  # no run may see what another has learned
        with threadpool_limits(1):  # sums, and so picks, depend on the number of threads
            return run(
                case.graph,
                case.truth,
                case.pool,
                case.test,
                strategy,
                model,
                seed=self.seed,
                oracle=self.oracle,
                batch=self.batch,
                checkpoints=self.checkpoints,
                start=self.start,
                task=case.task,
                find=self.find,
            )

    def key(self, case: Case, code: Code) -> str:
        """Changes with the data, any setting, and the code that the run uses."""
        try:
            sources = code.fingerprint(self.strategy, self.model, self.oracle)
            state = [joblib.hash(part) for part in (self.strategy, self.model, self.oracle)]
        except (pickle.PicklingError, OSError, TypeError, ValueError, AttributeError):
            return uuid.uuid4().hex  # what cannot be recognised is never reused
        settings = (
            case.fingerprint,
            sources,
            state,
            self.seed,
            self.batch,
            self.checkpoints,
            self.start,
            self.find,
        )
        return str(joblib.hash(repr(settings)))
