"""Whether a role is a person's, which decides between who and what, and between someone and something."""

import re
from typing import Literal

from crowdspan.srl.frames import FrameRole
from crowdspan.srl.inflection import lemmas
from crowdspan.srl.questions.lexicon import GENERIC, PEOPLE, PERSONAL_PRONOUNS, PREPOSITIONS, THINGS
from crowdspan.srl.questions.phrases import Phrase, head_of, is_doer, is_participle, spoken_words

# "either" has signs of both, and "unknown" of neither.
Kind = Literal["person", "thing", "either", "unknown"]


def kind_of(role: FrameRole, phrases: tuple[Phrase, ...]) -> Kind:
    """The description decides where it can, then VerbNet's role, then the examples."""
    alternatives = re.match(r"\w+((?: ?/ ?\w+)+)", role.description.lower())
    heads = [head_of(phrase) for phrase in phrases] + re.findall(r"\w+", alternatives[1] if alternatives else "")
    words = {word for phrase in phrases for word in phrase}
    is_cause = any(head in ("causer", "cause", "stimulus", "force") for head in heads) or "causal" in words
    is_person = any(is_doer(head) and head != "causer" for head in heads) or bool({"whom", "who"} & words)
    is_thing = any(head in THINGS for head in heads) or any(phrase[-1] == "what" for phrase in phrases)
    seen = [kind for filler in role.fillers if (kind := _kind_of_filler(filler.text))]
    persons = seen.count("person")
    if "whom" in words and "what" not in role.description:
        return "person"
    if is_person or (heads[:1] == ["patient"] and role.function == "GOL"):
        # Descriptions joke: the "victim" of one frame is a piece of metal.
        if role.label == "ARG1" and seen and not persons:
            return "unknown"
        return "either" if is_cause or is_thing else "person"
    if is_cause:
        return "unknown" if role.label == "ARG0" else "thing"
    is_vague = not heads or heads[0] in (*GENERIC, "target", "patient") or is_participle(heads[0])
    if (
        heads[:1] == ["target"]
        and role.function == "GOL"
        and "of" in words
        and (persons or not seen or "behavior" in words)
    ):
        return "person"
    if "agent" in heads or (is_vague and {"experiencer", "recipient", "beneficiary"} & set(role.thematic)):
        return "unknown" if is_thing else "person"
    is_mostly_people = persons > 0 and 2 * persons >= len(seen)
    if is_thing:
        return "unknown" if is_mostly_people and persons > 1 and heads[0] in GENERIC else "thing"
    if role.label == "ARG0":
        return "person" if is_mostly_people and is_vague else "unknown"
    if not is_vague:
        return "unknown" if (persons and persons == len(seen)) or phrases[0][0] in PEOPLE else "thing"
    if is_mostly_people:
        # One example is too few to rule things out as an object.
        return "person" if persons == len(seen) and (persons > 1 or role.label != "ARG1") else "either"
    is_stranded = bool(phrases) and phrases[0][-1] in PREPOSITIONS
    return "thing" if (seen and not persons and heads[:1] != ["patient"]) or is_stranded else "unknown"


def _kind_of_filler(filler: str) -> Kind | None:
    words = spoken_words(filler)
    words = words[1:] if words[1:] and words[0].lower() in PREPOSITIONS else words
    if not words:
        return None
    lowered = tuple(word.lower().strip(",") or word for word in words)
    if lowered[0] in PERSONAL_PRONOUNS and (len(words) == 1 or words[0].endswith(".")):
        return "person"
    if lowered[0] in ("it", "them", "they", "that", "which", "this") and len(words) == 1:
        return "thing" if lowered[0] not in ("them", "they") else None
    head = head_of(lowered)
    if is_doer(head) and (head.removesuffix("s") in PEOPLE or "NOUN" in lemmas(head)):
        return "person"
    # A name may be a person's, a firm's or a place's.
    return None if all(word[0].isupper() for word in words) and not lemmas(head) else "thing"
