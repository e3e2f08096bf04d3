"""Which of an item's annotations vote, and which are a model's guesses."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from crowdspan.corpus import Annotation, Item
from crowdspan.sequence.decoder import decode

GUESS_CUTOFF = 0.4


@dataclass(frozen=True)
class Sources:
    """For each item, its votes and its guesses, each sorted by name. An expert's answer is neither.

    A guess is a model's annotation whose spans have scores. A model that gives no scores votes like a worker.
    """

    votes: Sequence[tuple[Annotation, ...]]
    guesses: Sequence[tuple[Annotation, ...]]

    @classmethod
    def of(cls, items: Sequence[Item], known_voters: Iterable[str] = ()) -> "Sources":
        voting_models = set(known_voters).union(
            annotation.annotator
            for item in items
            for annotation in item.annotations
            if annotation.role == "model" and any(span.score is None for span in annotation.spans)
        )
        votes, guesses = [], []
        for item in items:
            # Nobody votes twice: a later answer replaces an earlier one.
            voted: dict[str, Annotation] = {}
            guessed: dict[str, Annotation] = {}
            for answer in item.annotations:
                if answer.status == "answered" and answer.role != "expert":
                    is_vote = answer.role == "crowd" or answer.annotator in voting_models
                    (voted if is_vote else guessed)[answer.annotator] = answer
            votes.append(tuple(voted[name] for name in sorted(voted)))
            guesses.append(tuple(guessed[name] for name in sorted(guessed)))
        return cls(votes, guesses)

    def all_voting(self) -> "Sources":
        """Each guess decoded into one more vote, for the methods that cannot weigh probabilities."""
        votes = [
            voted + tuple(replace(guess, spans=decode(guess.spans, GUESS_CUTOFF)) for guess in guessed)
            for voted, guessed in zip(self.votes, self.guesses, strict=True)
        ]
        return Sources(votes, [()] * len(votes))
