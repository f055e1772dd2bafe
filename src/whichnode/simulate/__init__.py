"""Strategies against known labels: one run, a sweep of runs, and its report."""

from whichnode.simulate.oracles import Exact, Noisy, YesNo
from whichnode.simulate.run import run

__all__ = ["Exact", "Noisy", "YesNo", "run"]
