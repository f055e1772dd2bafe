"""Each person's hand: the few nodes that are reserved for them, with audit draws mixed in."""

import threading
from collections import defaultdict

from whichnode.project import Project
from whichnode.project.names import key

HAND = 5
HOURS = 1.0  # a closed page frees its nodes this soon


class Dealer:
    def __init__(self, project: Project, audit_share: float) -> None:
        self._project, self.audit_share = project, audit_share
        self._audits_due: defaultdict[str, float] = defaultdict(float)
        self._lock = threading.Lock()

    def hand(self, who: str) -> list[str]:
        """The nodes that this person holds, topped up to a full hand. It is empty once none is left."""
        with self._lock:
            chosen, drawn = self._held(who, "strategy"), self._held(who, "audit")
            if len(chosen) + len(drawn) < HAND:
                chosen, drawn = self._topped_up(who, chosen, drawn)
            # A fair draw may fall on a node that is in a hand already. Its holder answers it.
            taken = {ask.node for ask in self._project.reservations() if ask.reason != "audit"}
        return (chosen + [node for node in drawn if node not in taken])[:HAND]

    def audit(self, who: str, n: int) -> None:
        """Put this many audit nodes ahead of any further picks."""
        with self._lock:
            self._project.audit(n, who=who, hours=HOURS)

    def _topped_up(self, who: str, chosen: list[str], drawn: list[str]) -> tuple[list[str], list[str]]:
        project, room = self._project, HAND - len(chosen) - len(drawn)
        more, self._audits_due[key(who)] = divmod(self._audits_due[key(who)] + room * self.audit_share, 1)
        wanted = HAND - len(drawn) - int(more)
        chosen = project.ask(wanted, who=who, hours=HOURS, keep=True)
        if len(chosen) < wanted:  # the pool has run out: only draws that nobody holds are left
            more = project.status()["audit_open"] - sum(
                ask.reason == "audit" for ask in project.reservations()
            )
        if more > 0:
            drawn = project.audit(len(drawn) + min(int(more), room), who=who, hours=HOURS)
        return chosen, drawn

    def _held(self, who: str, reason: str) -> list[str]:
        asks = self._project.reservations()
        return [str(ask.node) for ask in asks if ask.reason == reason and key(ask.who) == key(who)]
