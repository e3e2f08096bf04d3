"""Made-up crowds whose faults are known, so that a test can ask whether the router finds them."""

import random
from dataclasses import dataclass, replace

import pytest

from crowdspan import formats, routing
from crowdspan.corpus import Annotation, Item, Span
from crowdspan.metrics.scores import Score, answers_question, score_spans

NAMES = ["Ada", "Ben", "Cleo", "Dev", "Eve", "Finn", "Gus", "Hana", "Ivo", "Jun"]
THINGS = ["lamp", "kite", "boat", "desk", "coat", "drum", "vase", "bike"]
PLACES = ["Oslo", "Lima", "Cairo", "Quito", "Delhi", "Perth"]
CAREFUL, CARELESS = [f"careful{n}" for n in range(6)], [f"careless{n}" for n in range(3)]


@dataclass
class Crowd:
    items: list
    references: list

    @property
    def gold(self):
        return [replace(i, annotations=(r,)) for i, r in zip(self.items, self.references, strict=True)]

    def cut_to(self, answers):
        return [replace(item, annotations=item.annotations[:answers]) for item in self.items]

    def quality(self, routed):
        """Accuracy or exact F1, with the reference standing in for the expert."""
        pairs = list(zip(routed, self.references, strict=True))
        if routed[0].question:
            right = [i.route == "expert" or answers_question(i.accepted.spans, r.spans) for i, r in pairs]
            return sum(right) / len(right)
        scores = [score_spans((r if i.route == "expert" else i.accepted).spans, r.spans) for i, r in pairs]
        return sum(scores, Score()).f1

    def files(self, folder):
        formats.write(self.items, folder / "crowd.jsonl")
        formats.write(self.gold, folder / "gold.jsonl")
        return folder / "crowd.jsonl", "--gold", folder / "gold.jsonl"


def sentence(chance, number):
    name, thing, place = chance.choice(NAMES), chance.choice(THINGS), chance.choice(PLACES)
    text = f"{name} bought the {thing} in {place} on day {number} ."

    def span(phrase, label):
        return Span(text.index(phrase), text.index(phrase) + len(phrase), label)

    return text, span, (name, thing, place)


def expert(*spans):
    return Annotation("expert", spans, role="expert")


def questions(sentences, seed):
    """'Who' is easy and 'what' is hard. For 'where', every worker leaves out the 'in' that the reference wants."""
    chance, items, references = random.Random(seed), [], []
    for number in range(sentences):
        text, span, (name, thing, place) = sentence(chance, 1000 * seed + number)
        for question, right, given, slips in (
            ("Who bought something?", name, name, 0.02),
            ("What was bought?", f"the {thing}", f"the {thing}", 0.5),
            ("Where was something bought?", f"in {place}", place, 0.1),
        ):
            if question.startswith("What") and chance.random() < 0.4:
                # Nothing in the text tells these apart, and the workers are at a loss.
                right, slips = chance.choice([thing, f"{thing} in {place}", "day", "on day"]), 0.9
            answers = []
            for worker in chance.sample(CAREFUL + CARELESS, 5):
                wrong = chance.random() < slips * (1.3 if worker in CARELESS else 0.6)
                phrase = chance.choice([thing, "day", "on day", f"{thing} in {place}", None]) if wrong else given
                answers.append(Annotation(worker, (span(phrase, "A"),) if phrase else ()))
            verb, meta = span("bought", "V").key[:2], {"document": f"{seed}-{number // 3}"}
            items.append(Item(f"{seed}-{len(items)}", text, answers, predicate=verb, question=question, meta=meta))
            references.append(expert(span(right, "A")))
    return Crowd(items, references)


def entities(sentences, seed):
    """Careless workers miss half the names, and everyone sometimes gives the wrong label."""
    chance, items, references = random.Random(seed), [], []
    for number in range(sentences):
        text, span, (name, thing, place) = sentence(chance, 1000 * seed + number)
        truth = [span(name, "PER"), span(place, "LOC")]
        disputed = chance.random() < 0.4
        truth += [span(thing, "ITEM")] if disputed and chance.random() < 0.5 else []
        answers = []
        for worker in chance.sample(CAREFUL + CARELESS, 4):
            found = [s for s in truth[:2] if chance.random() > (0.5 if worker in CARELESS else 0.05)]
            found = [replace(s, label="ORG") if chance.random() < 0.1 else s for s in found]
            answers.append(Annotation(worker, found + [span(thing, "ITEM")] * (disputed and chance.random() < 0.5)))
        items.append(Item(f"{seed}-{number}", text, answers))
        references.append(expert(*truth))
    return Crowd(items, references)


def role_tasks(sentences, seed):
    """A frame and a role to confirm, and a role that may be missing."""
    chance, items, references = random.Random(seed), [], []
    for number in range(sentences):
        text, span, (name, thing, _) = sentence(chance, number)
        for kind, role, options in (
            ("ConfirmPrediction", None, [(span("bought", "buy.01"),), (span("bought", "buy.05"),)]),
            ("ConfirmPrediction", "ARG0", [(span(name, "ARG0"),), (span(thing, "ARG0"),)]),
            ("AddMissing", "ARG2", [(), (span(thing, "ARG2"),)]),
        ):
            truth = chance.random() < 0.25
            answers = [Annotation(f"simulated-{n}", options[truth ^ (chance.random() < 0.2)]) for n in range(5)]
            task = {"type": kind, "roleset": "buy.01", **({"role": role} if role else {})}
            suggested = Annotation("labeller", options[0], role="model") if options[0] else None
            asked = {"predicate": span("bought", "V").key[:2], "question": f"Who is {role}?", "suggestion": suggested}
            items.append(Item(str(len(items)), text, answers, task=task, **asked))
            references.append(expert(*options[truth]))
    return Crowd(items, references)


@pytest.fixture(scope="session")
def make():
    return {"questions": questions, "spans": entities, "roles": role_tasks}


@pytest.fixture(scope="session")
def fitted():
    """For each kind of item: a router, and a crowd that it has not seen."""
    crowds = {"questions": (questions(80, 1), questions(150, 2)), "spans": (entities(150, 1), entities(300, 2))}
    return {kind: (routing.fit(seen.items, seen.references), unseen) for kind, (seen, unseen) in crowds.items()}
