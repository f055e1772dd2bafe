"""How far to trust the predictions: accuracy, when to stop, suspect answers, and explanations."""

from whichnode.assess.assessment import Assessment
from whichnode.assess.audit import Baseline, Estimate, draw_audit
from whichnode.assess.census import Census, Tally
from whichnode.assess.explain import Influence, Worth
from whichnode.assess.searching import Search, draw_by_score
from whichnode.assess.stopping import Advice
from whichnode.assess.suspects import Suspect

__all__ = [
    "Advice",
    "Assessment",
    "Baseline",
    "Census",
    "Estimate",
    "Influence",
    "Search",
    "Suspect",
    "Tally",
    "Worth",
    "draw_audit",
    "draw_by_score",
]
