"""How far to trust the predictions: accuracy, when to stop, suspect answers, and explanations."""

from whichnode.assess.accuracy import Estimate
from whichnode.assess.assessment import Assessment, draw_audit
from whichnode.assess.explain import Influence, Worth
from whichnode.assess.stopping import Advice
from whichnode.assess.suspects import Suspect

__all__ = ["Advice", "Assessment", "Estimate", "Influence", "Suspect", "Worth", "draw_audit"]
