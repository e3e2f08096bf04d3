"""Applying the answers to the predictions that they are about."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from crowdspan.corpus import Annotation, Corpus, Item, Span
from crowdspan.errors import CrowdspanError
from crowdspan.formats.notes import Notes
from crowdspan.formats.propositions.sentences import by_sentence, labelling
from crowdspan.srl.answers import ADD, CONFIRM, is_frame_task, require_tasks
from crowdspan.srl.decisions import Decision, decide
from crowdspan.srl.roles import base_role, is_core
from crowdspan.srl.tasks import RECHECK, predicted_arguments

CURATED = "curated"


@dataclass(frozen=True)
class Curation:
    """The corrected corpus, how often each action was taken, and how many tasks each kind of source decided."""

    corpus: Corpus
    actions: Mapping[str, int]
    decided_by: Mapping[str, int]
    to_recheck: int

    def as_json(self) -> dict[str, Any]:
        return {"actions": dict(self.actions), "decided_by": dict(self.decided_by), "to_recheck": self.to_recheck}


def curate(predicted: Sequence[Item], tasks: Sequence[Item], notes: Notes, *, min_agree: int | None = None) -> Curation:
    """Correct each predicate by its tasks. What nobody settled stays as it was predicted."""
    asked = _tasks_by_item(predicted, tasks, notes)
    actions: Counter[str] = Counter()
    deciders: Counter[str] = Counter()
    curated: list[Item] = []
    for sentence in by_sentence(predicted):
        kept = []
        for item in sentence:
            prediction = labelling(item)
            if item.predicate is None or prediction is None:
                kept.append(item)
                continue
            draft = _Draft(prediction, [_Claim(span) for span in predicted_arguments(prediction)], actions)
            for task in asked.get(item.identity, ()):
                if not draft.was_asked(task):
                    notes.add("task", "about another prediction than this one left out", f"task {task.id}")
                    continue
                decision = decide(task, item, notes, min_agree=min_agree)
                deciders[decision.by if decision else "nobody"] += 1
                if task.route == "expert" and not (decision and decision.by == "expert"):
                    notes.add("task", "routed to an expert and not yet answered by one", f"task {task.id}")
                if decision:
                    draft.apply(task, decision, notes)
            if annotation := draft.finished():
                kept.append(replace(item, annotations=(annotation,), accepted=None))
        # A sentence whose predicates were all rejected still teaches a labeller something.
        name = str(sentence[0].meta.get("sentence", sentence[0].id))
        empty = (Annotation(CURATED, role="model"),)
        curated += kept or [replace(sentence[0], id=name, predicate=None, annotations=empty, accepted=None)]
    to_recheck = sum(RECHECK in annotation.meta for item in curated for annotation in item.annotations)
    return Curation(Corpus(curated), dict(actions), dict(deciders), to_recheck)


def _tasks_by_item(predicted: Sequence[Item], tasks: Sequence[Item], notes: Notes) -> dict[object, list[Item]]:
    require_tasks(tasks)
    by_content: dict[object, list[Item]] = defaultdict(list)
    for item in predicted:
        by_content[item.text, item.predicate].append(item)
    asked: dict[object, list[Item]] = defaultdict(list)
    for task in tasks:
        alike = by_content.get((task.text, task.predicate), [])
        # Ids made from a file's name change when it is renamed, so a unique text is enough.
        about = next(
            (each for each in alike if each.id == task.task.get("item")), alike[0] if len(alike) == 1 else None
        )
        if about is None:
            notes.add("task", "about a predicate that the predictions lack left out", f"task {task.id}")
        else:
            asked[about.identity].append(task)
    if not asked:
        raise CrowdspanError("no task is about these predictions; give the file that `srl tasks` was run on first")
    return asked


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


@dataclass
class _Draft:
    """One predicate while its answers are applied."""

    prediction: Annotation
    claims: list[_Claim]
    actions: Counter[str]
    frame: Decision | None = None
    allowed_roles: Sequence[str] | None = None
    changes: list[dict[str, Any]] = field(default_factory=list)
    recheck: list[str] = field(default_factory=list)

    def was_asked(self, task: Item) -> bool:
        if task.task.get("roleset", self.prediction.roleset) != self.prediction.roleset:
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
        """The curated annotation, or None if the predicate was rejected."""
        if self.frame and self.frame.span is None:
            return None
        self._drop_undefined_roles()
        spans = (
            replace(claim.span, score=None, decided_by=claim.decision.by)
            if claim.decision
            else replace(claim.span, decided_by=claim.span.decided_by or self.prediction.role)
            for claim in sorted(self._without_collisions(), key=lambda claim: claim.span.start)
        )
        meta = {"roleset_decided_by": self.prediction.role, **self.prediction.meta}
        roleset, score = self.prediction.roleset, self.prediction.score
        if self.frame and self.frame.span:
            meta["roleset_decided_by"], roleset, score = self.frame.by, self.frame.span.label, None
            meta.pop(RECHECK, None)
        if roleset != self.prediction.roleset:
            # The frame file's name and the particle belonged to the old roleset.
            meta = {key: value for key, value in meta.items() if key not in ("lemma", "verb")}
        if self.changes:
            meta["changes"] = [*meta.get("changes", ()), *self.changes]
        if self.recheck:
            meta[RECHECK] = sorted(set(self.recheck))
        return Annotation(CURATED, tuple(spans), role="model", roleset=roleset, score=score, meta=meta)

    def _suggested(self, task: Item) -> _Claim | None:
        wanted = [(span.label, span.pieces) for span in task.suggestion.spans] if task.suggestion else []
        return next((c for c in self.claims if not c.is_new and (c.span.label, c.span.pieces) in wanted), None)

    def _apply_frame(self, task: Item, decision: Decision, notes: Notes) -> None:
        self.frame = decision
        if decision.span is None:
            self.actions["predicate removed"] += 1
        elif decision.span.label == self.prediction.roleset:
            self.actions["frame confirmed"] += 1
        else:
            options = {option.get("roleset"): option for option in task.task.get("options", ())}
            if options and decision.span.label not in options:
                notes.add("roleset", "taken that its task did not offer", f"{decision.span.label} in task {task.id}")
            self.allowed_roles = options.get(decision.span.label, {}).get("roles")
            self._record("frame changed", decision, replace(decision.span, label=self.prediction.roleset or "none"))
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
