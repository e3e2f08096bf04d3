"""The steps from posts to items, in order, with an account of everything that they remove."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from crowdspan.corpus import Corpus, Item
from crowdspan.errors import CrowdspanError, counted, notices, some_of
from crowdspan.prepare.cleaning import clean
from crowdspan.prepare.duplicates import near_duplicates
from crowdspan.prepare.masking import mask
from crowdspan.prepare.opinion import OpinionFilter
from crowdspan.prepare.posts import Post
from crowdspan.prepare.splitting import split_sentences
from crowdspan.prepare.style import LANGUAGES, foreign_share, words

OPTIONAL_STEPS = ("clean", "mask", "split", "foreign", "duplicates", "near-duplicates")
POST_REASONS = ("off topic", "empty")
SENTENCE_REASONS = ("foreign symbols", "too short", "too long", "duplicate", "near duplicate", "no opinion")


@dataclass(frozen=True, kw_only=True)
class Settings:
    """Lengths count Chinese characters and other words. `skip` names steps to leave out."""

    keywords: Sequence[str] = ()
    min_length: int = 4
    max_length: int = 150
    language: str = "auto"
    similarity: float = 0.8
    skip: Collection[str] = ()

    def __post_init__(self) -> None:
        if unknown := [step for step in self.skip if step not in OPTIONAL_STEPS]:
            raise CrowdspanError(f"there is no step {some_of(unknown)}; --skip takes {', '.join(OPTIONAL_STEPS)}")
        if self.language not in LANGUAGES:
            raise CrowdspanError(f"--language is {self.language!r}; it must be one of {', '.join(LANGUAGES)}")
        if self.min_length > self.max_length:
            raise CrowdspanError(f"--min-length {self.min_length} is above --max-length {self.max_length}; lower it")
        if not 0 < self.similarity <= 1:
            raise CrowdspanError(f"--similarity is {self.similarity}; it must be above 0 and at most 1")
        if isinstance(self.keywords, str) or not all(keyword.strip() for keyword in self.keywords):
            raise CrowdspanError("the keywords must be a list of words, none of them blank; mend --keyword")


@dataclass(frozen=True)
class Preparation:
    """The items, and what was removed, with `meta.reason`. `cleaned` counts posts and `masked` counts masks."""

    items: Corpus
    removed: Sequence[Item]
    posts: int
    cleaned: Mapping[str, int]
    masked: Mapping[str, int]

    @property
    def removed_by_reason(self) -> dict[str, int]:
        counts = Counter(item.meta["reason"] for item in self.removed)
        return {reason: counts[reason] for reason in (*POST_REASONS, *SENTENCE_REASONS)}

    @property
    def sentences(self) -> int:
        return len(self.items) + sum(item.meta["reason"] in SENTENCE_REASONS for item in self.removed)

    def as_json(self) -> dict[str, Any]:
        return {
            "posts": self.posts,
            "sentences": self.sentences,
            "items": len(self.items),
            "removed": self.removed_by_reason,
            "cleaned": dict(sorted(self.cleaned.items())),
            "masked": dict(sorted(self.masked.items())),
        }


def prepare_posts(posts: Iterable[Post], settings: Settings, opinion: OpinionFilter | None = None) -> Preparation:
    run = _Run(settings)
    items = [item for post in posts for item in run.sentences_of(post)]
    if run.renamed:
        notices.warning(
            "%s repeat an id, so theirs end in ~N (%s)", counted(len(run.renamed), "post"), some_of(run.renamed)
        )
    items = run.without(
        items, {n: {"reason": fault} for n, item in enumerate(items) if (fault := run.fault(item.text))}
    )
    if "duplicates" not in settings.skip:
        items = run.without(items, _repeats("duplicate", items, _exact_duplicates(items)))
        if "near-duplicates" not in settings.skip:
            originals = near_duplicates([item.text for item in items], settings.similarity)
            items = run.without(items, _repeats("near duplicate", items, originals))
    if opinion is not None:
        notices.info("looking for opinions in %s", counted(len(items), "sentence"))
        scores = enumerate(opinion.model.scores([item.text for item in items]))
        items = run.without(
            items, {n: {"reason": "no opinion", "score": round(s, 4)} for n, s in scores if s < opinion.threshold}
        )
    return Preparation(Corpus(items), run.removed, run.posts, run.cleaned, run.masked)


class _Run:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._is_on_topic = _keyword_test(settings.keywords)
        self._ids: Counter[str] = Counter()
        self.posts = 0
        self.renamed: list[str] = []
        self.removed: list[Item] = []
        self.cleaned: Counter[str] = Counter()
        self.masked: Counter[str] = Counter()

    def sentences_of(self, post: Post) -> Iterator[Item]:
        self.posts += 1
        name, skip = self._distinct(post.id), self._settings.skip
        meta = {"document": name, "source": {"post": post.id, "place": post.place}}
        # Keywords are sought first, since a post's topic often shows only in its tags or in what it reposts.
        if not self._is_on_topic(post.text):
            self.removed.append(Item(name, self._masked(post.text, Counter()), meta={**meta, "reason": "off topic"}))
            return
        text = self._masked(post.text if "clean" in skip else clean(post.text, self.cleaned), self.masked)
        if not text.strip():
            self.removed.append(Item(name, self._masked(post.text, Counter()), meta={**meta, "reason": "empty"}))
            return
        for number, sentence in enumerate([text] if "split" in skip else split_sentences(text), 1):
            yield Item(f"{name}-{number}", sentence, meta=meta)

    def fault(self, text: str) -> str | None:
        if "foreign" not in self._settings.skip and foreign_share(text, self._settings.language) > 0.5:
            return "foreign symbols"
        length = len(words(text))
        if length < self._settings.min_length:
            return "too short"
        return "too long" if length > self._settings.max_length else None

    def without(self, items: Sequence[Item], verdicts: Mapping[int, Mapping[str, Any]]) -> list[Item]:
        self.removed += (replace(items[n], meta={**items[n].meta, **verdict}) for n, verdict in verdicts.items())
        return [item for n, item in enumerate(items) if n not in verdicts]

    def _masked(self, text: str, found: Counter[str]) -> str:
        return text if "mask" in self._settings.skip else mask(text, found)

    def _distinct(self, post_id: str) -> str:
        name = post_id
        while name in self._ids:
            self._ids[post_id] += 1
            name = f"{post_id}~{self._ids[post_id]}"
        self._ids[name] = 1
        if name != post_id:
            self.renamed.append(post_id)
        return name


def _keyword_test(keywords: Sequence[str]) -> Callable[[str], bool]:
    """A keyword may stand anywhere, except that a Latin one is no part of a longer word."""

    def folded(text: str) -> str:
        return unicodedata.normalize("NFKC", text).casefold()

    patterns = [
        "(?<![a-z])" * ("a" <= word[0] <= "z") + re.escape(word) + "(?![a-z])" * ("a" <= word[-1] <= "z")
        for word in (folded(keyword).strip() for keyword in keywords)
    ]
    pattern = re.compile("|".join(patterns))
    return lambda text: not keywords or pattern.search(folded(text)) is not None


def _exact_duplicates(items: Sequence[Item]) -> dict[int, int]:
    first: dict[str, int] = {}
    return {n: first[item.text] for n, item in enumerate(items) if first.setdefault(item.text, n) != n}


def _repeats(reason: str, items: Sequence[Item], originals: Mapping[int, int]) -> dict[int, dict[str, str]]:
    return {n: {"reason": reason, "duplicate_of": items[original].id} for n, original in originals.items()}
