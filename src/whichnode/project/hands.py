"""Each person's hand on the page: the few nodes that are reserved for them, with audit draws mixed in."""

import threading
import time
from collections import defaultdict
from typing import Any

from whichnode.errors import InputError
from whichnode.project import asking, auditing, trust
from whichnode.project.ledger import Ledger
from whichnode.project.spelling import sought_class
from whichnode.project.state import State
from whichnode.project.stock import Stock

HAND = 5
HOURS = 1.0  # a closed page frees its nodes this soon
AUDIT_SHARE = 0.2
# So many people within this time are dealt from a stock, once one of them would have to wait.
CROWD, SECONDS = 3, 2.0


class Hands:
    def __init__(self, ledger: Ledger, audit_share: float) -> None:
        if not 0 <= audit_share <= 1:
            raise InputError(f"The audit share must be from 0 to 1, not {audit_share}.")
        self._ledger, self.audit_share = ledger, audit_share
        self._audits_due: defaultdict[str, float] = defaultdict(float)
        self._locks: dict[str, threading.Lock] = {}
        self._last_seen: dict[str, float] = {}
        self._stock: Stock | None = None

    def of(self, who: str, find: object = None) -> list[str]:
        """The nodes that this person holds, topped up to a full hand. It is empty once none is left.

        With `find`, they are likely members of that class, and new audit nodes are drawn by its score.
        """
        who = self._ledger.person(who)
        with self._locks.setdefault(who, threading.Lock()):
            chosen, drawn = self._held(who, find)
            if len(chosen) + len(drawn) < HAND:
                chosen, drawn = self._topped_up(who, chosen, drawn, find)
            with self._ledger.reading() as state:
                # A fair draw may fall on a node that is in a hand already. Its holder answers it.
                taken = asking.live(state.reserved, self._ledger.graph(state))
                drawn = [node for node in drawn if node in state.auditing and node not in taken]
        return (chosen + drawn)[:HAND]

    def audit(self, who: str, n: int, find: object = None) -> list[str]:
        """Put this many audit nodes ahead of any further picks."""
        return auditing.audit(self._ledger, n, self._ledger.person(who), HOURS, find)

    def explain(self, nodes: list[str], n: int) -> list[dict[str, Any]]:
        """As `Project.explain`, but a crowd waits for no new fit."""
        with self._ledger.reading() as state:
            stock = self._standing_stock(state)
        return trust.explanations(self._ledger, nodes, n, stock.model if stock else None)

    def _standing_stock(self, state: State) -> Stock | None:
        now = time.monotonic()
        self._last_seen = {
            who: then
            for who, then in self._last_seen.items()
            if now - then < SECONDS or self._locks[who].locked()
        }
        if self._stock and (len(self._last_seen) < CROWD or not self._stock.stands(state)):
            self._stock = None
        return self._stock

    def _picks(
        self, who: str, chosen: list[str], wanted: int, find: object
    ) -> tuple[list[str], Stock | None]:
        with self._ledger.reading() as state:
            self._last_seen[who] = time.monotonic()
            stock = self._standing_stock(state)
            if not stock and len(self._last_seen) >= CROWD and self._ledger.choosing.locked():
                stock = self._stock = Stock(self._ledger, state)
            out = asking.live(state.reserved, self._ledger.graph(state))
            mine = [ask for ask in out.values() if ask.who == who]
            sought, size = sought_class(state, find), HAND * len(self._last_seen)
        # A stock only adds to a hand. It neither takes nodes back nor renews them.
        if stock and len(mine) == len(chosen) <= wanted and asking.lasting(mine, HOURS):
            chosen = chosen + stock.deal(who, wanted - len(chosen), sought, HOURS, size)
            if len(chosen) == wanted:
                return chosen, stock
        return asking.ask(self._ledger, wanted, who, HOURS, keep=True, find=find), None

    def _topped_up(
        self, who: str, chosen: list[str], drawn: list[str], find: object
    ) -> tuple[list[str], list[str]]:
        room = HAND - len(chosen) - len(drawn)
        more, self._audits_due[who] = divmod(self._audits_due[who] + room * self.audit_share, 1)
        wanted = HAND - len(drawn) - int(more)
        chosen, stock = self._picks(who, chosen, wanted, find)
        if len(chosen) < wanted:  # the pool has run out: only draws that nobody holds are left
            with self._ledger.reading() as state:
                more = len(auditing.waiting(state, self._ledger.graph(state), who)) - len(drawn)
        if more > 0:
            n, fitted = len(drawn) + min(int(more), room), stock.fitted if stock else None
            drawn = auditing.audit(self._ledger, n, who, HOURS, find, fitted)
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
