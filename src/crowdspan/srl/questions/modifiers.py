"""Questions for the roles that mean the same in every frame."""

_TEMPLATES = {
    "TMP": "When {inverted}?",
    "LOC": "Where {inverted}?",
    "MNR": "How {inverted}?",
    "CAU": "Why {inverted}?",
    "PRP": "For what purpose {inverted}?",
    "PNC": "For what purpose {inverted}?",
    "DIR": "In what direction {inverted}?",
    "EXT": "To what extent {inverted}?",
    "GOL": "For whom, or toward what, {inverted}?",
    "COM": "Together with whom {inverted}?",
    "ADV": "Which words comment on “{word}”, or say under what conditions it holds?",
    "ADJ": "Which words describe “{word}”?",
    "NEG": "Which word negates “{word}”?",
    "MOD": "Which word such as “will”, “can” or “must” goes with “{word}”?",
    "DIS": "Which words, such as “however” or a greeting, tie the statement with “{word}” to its context?",
    "PRD": "Which words describe the state that someone or something is in during “{word}”?",
    "REC": "Which word such as “himself” or “each other” goes with “{word}”?",
    "LVB": "Which verb such as “make”, “take” or “have” forms one expression with “{word}”?",
    "PRR": "Which word names the action that “{word}” forms one expression with?",
    "CXN": "Which words, such as “than ...” or “as ...”, complete a comparison or fixed pattern with “{word}”?",
    "DSP": "Which words are quoted with “{word}”?",
}


def modifier_question(role: str, inverted: str, word: str) -> str | None:
    template = _TEMPLATES.get(role.removeprefix("ARGM-")) if role.startswith("ARGM-") else None
    return template and template.format(inverted=inverted, word=word)
