"""One predicate while its answers are applied, and what is done when they clash."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from crowdspan.corpus import Annotation, Item, Span
from crowdspan.formats.notes import Notes
from crowdspan.srl.answers import ADD, CONFIRM, is_frame_task
from crowdspan.srl.decisions import Decision
from crowdspan.srl.roles import base_role, is_core
from crowdspan.srl.tasks import RECHECK, REJECTED, predicted_arguments, predicted_roleset

CURATED = "curated"


@dataclass
class _Claim:
    """An argument, with the decision behind it if anyone made one."""

    span: Span
    decision: Decision | None = None
    is_new: bool = False

    @property
    def strength(self) -> tuple[int, float, bool]:
        """Of equals, the labeller's own argument stands."""
        earlier = Decision(None, "expert" if self.span.decided_by == "expert" else "model", support=0.0)
        return (*(self.decision or earlier).strength, not self.is_new)

    def overlaps(self, other: "_Claim") -> bool:
        return any(a < d and c < b for a, b in self.span.pieces for c, d in other.span.pieces)


class Draft:
    """Counts what it does in `actions`."""

    def __init__(self, prediction: Annotation, actions: Counter[str]) -> None:
        self.prediction, self.actions = prediction, actions
        self.roleset = predicted_roleset(prediction)
        self.claims = [_Claim(span) for span in predicted_arguments(prediction)]
        self.frame: Decision | None = None
        self.allowed_roles: Sequence[str] | None = None
        self.changes: list[dict[str, Any]] = []
        self.recheck: list[str] = []

    def was_asked(self, task: Item) -> bool:
        if task.task.get("roleset", self.roleset) != self.roleset:
            return False
        return is_frame_task(task) or task.task["type"] == ADD or self._suggested(task) is not None

    def apply(self, task: Item, decision: Decision, notes: Notes) -> None:
        if is_frame_task(task):
            self._apply_frame(task, decision, notes)
            return
        claim = self._suggested(task) if task.task["type"] == CONFIRM else None
        if claim and decision.span and decision.span.pieces == claim.span.pieces:
            claim.decision = decision
            self.actions["confirmed"] += 1
            return
        if claim:
            self.claims.remove(claim)
        if decision.span:
            self.claims.append(_Claim(decision.span, decision, is_new=True))
            self._record("moved" if claim else "added", decision, claim.span if claim else decision.span)
        elif claim:
            self._record("removed", decision, claim.span)
        else:
            self.actions["confirmed absent"] += 1

    def finished(self) -> Annotation | None:
        """The curated annotation, or None if the word is no predicate after all."""
        meta = {"roleset_decided_by": "model", **self.prediction.meta}
        roleset, score = self.prediction.roleset, self.prediction.score
        if self.frame:
            meta = {key: value for key, value in meta.items() if key not in (RECHECK, REJECTED)}
            meta["roleset_decided_by"], roleset, score = self.frame.by, None, None
            if self.frame.span:
                roleset = self.frame.span.label
            elif self.frame.by != "expert" and any(claim.decision for claim in self.claims):
                # People found arguments for it, so more likely its sense was missing or was hard to recognise.
                meta[REJECTED] = self.roleset
                self.recheck.append("frame rejected")
                self.actions["frame rejected"] += 1
            else:
                self.actions["predicate removed"] += 1
                return None
        if roleset and roleset != self.roleset:
            # The frame file's name and the particle belonged to the old roleset.
            meta = {key: value for key, value in meta.items() if key not in ("lemma", "verb")}
        self._drop_undefined_roles()
        spans = [self._signed(claim) for claim in sorted(self._without_collisions(), key=lambda c: c.span.start)]
        if self.changes:
            meta["changes"] = [*meta.get("changes", ()), *self.changes]
        if self.recheck:
            meta[RECHECK] = sorted(set(self.recheck))
        return Annotation(CURATED, tuple(spans), role="model", roleset=roleset, score=score, meta=meta)

    def _signed(self, claim: _Claim) -> Span:
        if claim.decision:
            return replace(claim.span, score=None, decided_by=claim.decision.by)
        return replace(claim.span, decided_by=claim.span.decided_by or "model")

    def _suggested(self, task: Item) -> _Claim | None:
        wanted = [(span.label, span.pieces) for span in task.suggestion.spans] if task.suggestion else []
        return next((c for c in self.claims if not c.is_new and (c.span.label, c.span.pieces) in wanted), None)

    def _apply_frame(self, task: Item, decision: Decision, notes: Notes) -> None:
        self.frame = decision
        if decision.span is None:
            return
        if decision.span.label == self.roleset:
            self.actions["frame confirmed"] += 1
        else:
            options = {option.get("roleset"): option for option in task.task.get("options", ())}
            if options and decision.span.label not in options:
                notes.add("roleset", "taken that its task did not offer", f"{decision.span.label} in task {task.id}")
            self.allowed_roles = options.get(decision.span.label, {}).get("roles")
            self._record("frame changed", decision, replace(decision.span, label=self.roleset or "none"))
            self.recheck.append("frame changed")

    def _drop_undefined_roles(self) -> None:
        """A numbered role means nothing in a frame that lacks it. An expert's word stands all the same."""
        if self.frame is None or self.allowed_roles is None:
            return
        for claim in list(self.claims):
            is_undefined = is_core(claim.span.label) and base_role(claim.span.label) not in self.allowed_roles
            if is_undefined and not (claim.decision and claim.decision.by == "expert"):
                self.claims.remove(claim)
                self._record("dropped with its frame", self.frame, claim.span)

    def _without_collisions(self) -> list[_Claim]:
        """Where a correction overlaps another argument, the better supported one stays."""
        standing: list[_Claim] = []
        for claim in sorted(self.claims, key=lambda claim: (claim.strength, -claim.span.start), reverse=True):
            rival = next((s for s in standing if (s.is_new or claim.is_new) and s.overlaps(claim)), None)
            if rival is None:
                standing.append(claim)
            elif (rival.span.label, rival.span.pieces) != (claim.span.label, claim.span.pieces):
                self._record("lost a collision", rival.decision or Decision(None, "model"), claim.span)
                if claim.decision:
                    self.recheck.append("answers collide")
        return standing

    def _record(self, action: str, decision: Decision, span: Span) -> None:
        self.actions[action] += 1
        who = {"by": decision.by, "annotators": list(decision.annotators)}
        self.changes.append({"action": action, "label": span.label, "start": span.start, "end": span.end, **who})
