"""What an item needs next. Its state is always worked out afresh from its tasks, here and nowhere else."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from sqlalchemy import bindparam, select

from crowdspan.corpus import Item
from crowdspan.project.answer import Answer, dispute, has_majority, load_item
from crowdspan.project.schema import EXPERT_KINDS, ItemState, items, people, tasks
from crowdspan.project.settings import Settings
from crowdspan.project.statements import Prepared
from crowdspan.project.store import Record, Store, Transaction

# In the experts' queue, finishing what another expert began comes first, and then what was sent there.
_BEGUN = 2e6
_SENT = 1e6

_ITEM = Prepared(select(items).where(items.c.id == bindparam("item")))
_TASKS = Prepared(
    select(tasks.c.kind, tasks.c.state, tasks.c.answer, tasks.c.person_id, people.c.standing)
    .join_from(tasks, people)
    .where(tasks.c.item_id == bindparam("item"))
    .order_by(tasks.c.id)
)
_STALE = select(items).where(items.c.state == "stale").order_by(items.c.id).limit(200)


@dataclass(slots=True)
class Tally:
    """The answers that count for an item, in stored form, and the leases that are out."""

    votes: list[str] = field(default_factory=list)
    reviews: list[str] = field(default_factory=list)
    ruling: str | None = None
    preset: str | None = None
    at_least: int = 0
    worker_leases: int = 0
    expert_leases: int = 0
    touched: bool = False

    @classmethod
    def of(cls, prior: Item | None, turns: Sequence[Record] = ()) -> "Tally":
        tally = cls()
        if prior is not None:
            tally.votes = [Answer.of(vote).dumps() for vote in prior.answers("crowd")]
            tally.ruling = Answer.of(prior.expert_answer).dumps() if prior.expert_answer else None
            tally.preset = prior.route
            tally.at_least = len(tally.votes) + (prior.route == "crowd")
            tally.touched = bool(tally.votes)
        for kind, state, answer, _, standing in turns:
            tally.touched |= state != "expired"
            if standing == "excluded":
                continue
            if state == "leased":
                tally.worker_leases += kind == "work"
                tally.expert_leases += kind in EXPERT_KINDS
            elif state == "answered" and kind == "work":
                tally.votes.append(answer)
            elif state == "answered" and kind == "review":
                tally.reviews.append(answer)
            elif state == "answered" and kind == "settle":
                tally.ruling = answer
        return tally

    @property
    def stamp(self) -> int:
        return zlib.crc32("".join(self.votes).encode())

    def reference(self, *, double: bool) -> str | None:
        """The experts' final answer, once there is one."""
        if self.ruling or not self.reviews:
            return self.ruling
        if not double:
            return self.reviews[-1]
        return self.reviews[0] if len(self.reviews) > 1 and has_majority(self.reviews[:2]) else None


def needs(tally: Tally, settings: Settings, purpose: str, verdict: str | None, worth: float | None) -> dict[str, Any]:
    """The columns of an item that follow from its answers, and from the router's verdict on them if there is one."""
    double = settings.review == "double" and purpose == "work"
    reference = tally.reference(double=double)
    votes = len(tally.votes)
    state: ItemState = "done"
    slots, reviews, value = 0, 0, None
    experts_wanted = 1 + double + (double and len(tally.reviews) > 1)
    experts_open = max(experts_wanted - len(tally.reviews[:2]) - tally.expert_leases, 0)

    if reference is not None:
        pass
    elif tally.reviews or tally.expert_leases:
        state, reviews, value = "expert", experts_open, _BEGUN + len(tally.reviews)
    elif tally.preset == "expert" or verdict in ("expert", "audit"):
        state, reviews, value = "expert", experts_open, _SENT + (worth or 0)
    else:
        wanted = 0 if tally.preset == "done" else _workers_wanted(tally, settings, verdict)
        slots = max(wanted - votes - tally.worker_leases, 0)
        if slots or tally.worker_leases:
            state = "crowd" if tally.touched else "fresh"
        elif not settings.routing:
            value = dispute(tally.votes)
        elif verdict is None and tally.preset != "done":
            state = "deciding"
    return {
        "state": state,
        "votes": votes,
        "open_slots": slots,
        "open_reviews": reviews,
        "value": None if state == "expert" and not reviews else value,
        "stamp": tally.stamp,
        "reference": reference,
    }


def _workers_wanted(tally: Tally, settings: Settings, verdict: str | None) -> int:
    votes = len(tally.votes)
    one_more = verdict == "crowd" if settings.routing else not has_majority(tally.votes)
    return max(settings.min_workers, tally.at_least, min(votes + one_more, settings.max_workers))


def tally_of(tx: Transaction, item: Record) -> Tally:
    return Tally.of(load_item(item.record) if item.prior else None, tx.all(_TASKS, item=item.id))


def recount(tx: Transaction, item: Record, *, requeue: bool = False) -> None:
    """Bring an item's state up to date. `requeue` offers it again to workers who have gone past it in the line."""
    tally = tally_of(tx, item)
    stands = tx.settings.routing and item.verdict_stamp == tally.stamp
    columns = needs(tally, tx.settings, item.purpose, item.verdict if stands else None, item.verdict_value)
    ticket = None
    if columns["state"] == "crowd" and columns["open_slots"]:
        ticket = tx.next_ticket() if requeue or item.ticket is None else item.ticket
    tx.update(items, item.id, ticket=ticket, **columns)


def item_row(tx: Transaction, item_id: int) -> Record:
    return tx.all(_ITEM, item=item_id)[0]


def mark_stale(tx: Transaction, *conditions: Any) -> None:
    """Take items off offer until `refresh` has counted them again, which a restart also does."""
    tx.connection.execute(items.update().where(*conditions).values(state="stale", ticket=None, value=None))


def refresh(store: Store) -> None:
    """Recount the stale items, a few to a transaction, so that a large change does not hold workers up."""
    while True:
        with store.writing() as tx:
            stale = tx.all(_STALE)
            for item in stale:
                recount(tx, item)
        if len(stale) < 200:
            return
        store.give_way()
