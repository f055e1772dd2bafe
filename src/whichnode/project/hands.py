"""Each person's hand on the page: the few nodes that are reserved for them, with audit draws mixed in."""

import threading
from collections import defaultdict

from whichnode.errors import InputError
from whichnode.project import asking, auditing
from whichnode.project.ledger import Ledger
from whichnode.project.spelling import sought_class

HAND = 5
HOURS = 1.0  # a closed page frees its nodes this soon
AUDIT_SHARE = 0.2


class Hands:
    def __init__(self, ledger: Ledger, audit_share: float) -> None:
        if not 0 <= audit_share <= 1:
            raise InputError(f"The audit share must be from 0 to 1, not {audit_share}.")
        self._ledger, self.audit_share = ledger, audit_share
        self._audits_due: defaultdict[str, float] = defaultdict(float)
        self._lock = threading.Lock()

    def of(self, who: str, find: object = None) -> list[str]:
        """The nodes that this person holds, topped up to a full hand. It is empty once none is left.

        With `find`, they are likely members of that class, and new audit nodes are drawn by its score.
        """
        who = self._ledger.person(who)
        with self._lock:
            chosen, drawn = self._held(who, find)
            if len(chosen) + len(drawn) < HAND:
                chosen, drawn = self._topped_up(who, chosen, drawn, find)
            with self._ledger.reading() as state:
                # A fair draw may fall on a node that is in a hand already. Its holder answers it.
                taken = asking.live(state.reserved, self._ledger.graph(state))
        return (chosen + [node for node in drawn if node not in taken])[:HAND]

    def audit(self, who: str, n: int, find: object = None) -> list[str]:
        """Put this many audit nodes ahead of any further picks."""
        with self._lock:
            return auditing.audit(self._ledger, n, self._ledger.person(who), HOURS, find)

    def _topped_up(
        self, who: str, chosen: list[str], drawn: list[str], find: object
    ) -> tuple[list[str], list[str]]:
        room = HAND - len(chosen) - len(drawn)
        more, self._audits_due[who] = divmod(self._audits_due[who] + room * self.audit_share, 1)
        wanted = HAND - len(drawn) - int(more)
        chosen = asking.ask(self._ledger, wanted, who, HOURS, keep=True, find=find)
        if len(chosen) < wanted:  # the pool has run out: only draws that nobody holds are left
            with self._ledger.reading() as state:
                more = len(auditing.waiting(state, self._ledger.graph(state), who)) - len(drawn)
        if more > 0:
            drawn = auditing.audit(self._ledger, len(drawn) + min(int(more), room), who, HOURS, find)
        return chosen, drawn

    def _held(self, who: str, find: object) -> tuple[list[str], list[str]]:
        with self._ledger.reading() as state:
            graph = self._ledger.graph(state)
            chosen, drawn = (
                [node for node, ask in asking.live(out, graph).items() if ask.who == who]
                for out in (state.reserved, state.auditing)
            )
            sought = sought_class(state, find)
            return [node for node in chosen if state.sought(state.reserved[node]) == sought], drawn
