"""Strategies against known labels: one run, a sweep of runs, and its report."""

from whichnode.simulate.case import Case
from whichnode.simulate.oracles import Exact, Noisy, Oracle, YesNo
from whichnode.simulate.report import write_report
from whichnode.simulate.run import run
from whichnode.simulate.sources import load_case, read_case
from whichnode.simulate.summary import summarise
from whichnode.simulate.sweep import sweep

__all__ = [
    "Case",
    "Exact",
    "Noisy",
    "Oracle",
    "YesNo",
    "load_case",
    "read_case",
    "run",
    "summarise",
    "sweep",
    "write_report",
]
