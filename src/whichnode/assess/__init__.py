"""How far to trust the predictions: accuracy, when to stop, suspect answers, and explanations."""

from whichnode.assess.assessment import Assessment
from whichnode.assess.audit import Baseline, Estimate, draw_audit
from whichnode.assess.explain import Influence, Worth
from whichnode.assess.stopping import Advice
from whichnode.assess.suspects import Suspect

__all__ = ["Advice", "Assessment", "Baseline", "Estimate", "Influence", "Suspect", "Worth", "draw_audit"]
