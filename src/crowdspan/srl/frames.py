"""PropBank frame files of any release, from a folder, an archive or a single file."""

import gzip
import re
import tarfile
import zipfile
import zlib
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from difflib import get_close_matches
from pathlib import Path, PurePosixPath
from xml.etree.ElementTree import Element, ParseError
from xml.parsers.expat import ErrorString

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import fromstring

from crowdspan.errors import CrowdspanError, counted, notices, some_of

_PART_OF_SPEECH_IN_NAME = re.compile(r"-([vnj])\.xml$")


@dataclass(frozen=True, slots=True)
class Alias:
    """A word that evokes a roleset. `pos` is v, n, j (adjective), l (light verb) or another of PropBank's letters."""

    word: str
    pos: str


@dataclass(frozen=True, slots=True)
class Filler:
    """The phrase that has a role in an example, with that example's predicate and its part of speech."""

    text: str
    predicate: str
    sentence: str
    pos: str | None = None


@dataclass(frozen=True, slots=True)
class FrameRole:
    """A role with its function tag (PAG, PPT, GOL...), VerbNet roles and class numbers, and its examples."""

    label: str
    description: str
    function: str = ""
    thematic: tuple[str, ...] = ()
    classes: tuple[str, ...] = ()
    fillers: tuple[Filler, ...] = ()


@dataclass(frozen=True, slots=True)
class Roleset:
    """One sense of a predicate. `pos` is known only in the releases that keep a file for each part of speech."""

    id: str
    lemma: str
    name: str = ""
    aliases: tuple[Alias, ...] = ()
    roles: Mapping[str, FrameRole] = field(default_factory=dict, hash=False)
    pos: str | None = None

    @property
    def words(self) -> tuple[Alias, ...]:
        """The aliases, or the lemma in releases that have none."""
        return self.aliases or (Alias(self.lemma, self.pos or "v"),)


class Frames(Mapping[str, Roleset]):
    """Rolesets by id. Where releases define an id once for each part of speech, the verb's stands for it."""

    def __init__(self, rolesets: Iterable[Roleset]) -> None:
        self._by_id: dict[str, list[Roleset]] = {}
        self._by_word: dict[str, list[tuple[str | None, Roleset]]] = {}
        self._by_opening: dict[str, list[Roleset]] = {}
        for roleset in sorted(rolesets, key=lambda roleset: (roleset.id, roleset.pos not in (None, "v"))):
            self._by_id.setdefault(roleset.id, []).append(roleset)
            if "_" in roleset.lemma:
                self._by_opening.setdefault(roleset.lemma.split("_")[0], []).append(roleset)
            for word, pos in (*((alias.word, alias.pos) for alias in roleset.words), (roleset.lemma, None)):
                self._by_word.setdefault(_key(word), []).append((pos, roleset))

    def __getitem__(self, roleset: str) -> Roleset:
        return self._by_id[roleset][0]

    def __iter__(self) -> Iterator[str]:
        return iter(self._by_id)

    def __len__(self) -> int:
        return len(self._by_id)

    def find(self, roleset: str, pos: str | None = None) -> Roleset | None:
        """A roleset by id, preferring the definition for a part of speech."""
        known = self._by_id.get(roleset, [])
        return next((each for each in known if each.pos == pos), known[0] if known else None)

    def require(self, roleset: str) -> Roleset:
        if roleset not in self._by_id:
            near = get_close_matches(roleset, [known for known in self if known[:2] == roleset[:2]])
            hint = f" (the nearest are {some_of(near)})" if near else ""
            raise CrowdspanError(f"the frames have no roleset {roleset}{hint}; use the release that the labels follow")
        return self[roleset]

    def for_word(self, word: str, pos: str | None = None) -> tuple[Roleset, ...]:
        """The rolesets of a lemma or alias, in order of id. Case is ignored, and "give up" is "give_up"."""
        found = self._by_word.get(_key(word), ())
        return tuple({roleset.id: roleset for own, roleset in reversed(found) if pos in (None, own)}.values())[::-1]

    def phrasal(self, verb: str) -> tuple[Roleset, ...]:
        """The rolesets whose lemma is the verb and more, such as "give_up"."""
        return tuple(self._by_opening.get(verb, ()))


def frame_pos(tag: str) -> str | None:
    """PropBank's letter for a Penn Treebank or universal tag."""
    prefixes = {"V": "v", "AUX": "v", "NN": "n", "NOUN": "n", "PROPN": "n", "JJ": "j", "ADJ": "j"}
    return next((letter for prefix, letter in prefixes.items() if tag.startswith(prefix)), None)


def read_frames(path: str | Path) -> Frames:
    """Read every frame file. An ill-formed one is skipped with a notice, and no DTD is ever fetched."""
    rolesets: list[Roleset] = []
    faults: list[str] = []
    try:
        for name, content in _frame_files(Path(path)):
            try:
                rolesets.extend(_rolesets(fromstring(content), name))
            except ParseError as error:
                faults.append(f"{name} line {error.position[0]}: {ErrorString(error.code)}")
            except (DefusedXmlException, LookupError, ValueError) as error:
                faults.append(f"{name}: {error}")
    except (OSError, EOFError, tarfile.TarError, zipfile.BadZipFile, zlib.error) as error:
        cause = getattr(error, "strerror", None) or error
        raise CrowdspanError(f"cannot read the frames at {path}: {cause}; check the path or get a new copy") from error
    if not rolesets:
        cause = f" ({some_of(faults)})" if faults else ""
        raise CrowdspanError(f"{path} holds no rolesets{cause}; give a folder or archive of PropBank's XML frame files")
    if faults:
        notices.warning(f"{path}: skipped {counted(len(faults), 'ill-formed frame file')}: {some_of(faults)}")
    return Frames(rolesets)


def _key(word: str) -> str:
    return re.sub(r"[ -]", "_", word.lower())


def _frame_files(path: Path) -> Iterator[tuple[str, bytes]]:
    if path.is_dir():
        yield from ((file.name, file.read_bytes()) for file in sorted(path.rglob("*")) if _is_frame_file(file.name))
    elif zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as zipped:
            for entry in filter(_is_frame_file, zipped.namelist()):
                yield PurePosixPath(entry).name, zipped.read(entry)
    elif tarfile.is_tarfile(path):
        with tarfile.open(path) as archive:
            for member in archive:
                if member.isfile() and _is_frame_file(member.name) and (content := archive.extractfile(member)):
                    yield PurePosixPath(member.name).name, content.read()
    else:
        yield path.name, gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()


def _is_frame_file(entry: str) -> bool:
    name = PurePosixPath(entry).name
    return name.lower().endswith(".xml") and not name.startswith(".")


def _rolesets(root: Element, file_name: str) -> Iterator[Roleset]:
    named = _PART_OF_SPEECH_IN_NAME.search(file_name)
    for predicate in root.iter("predicate"):
        for element in predicate.iterfind("roleset[@id]"):
            roleset = element.attrib["id"].strip()
            aliases = (Alias(_text(alias), alias.get("pos", "v")) for alias in element.iterfind("aliases/alias"))
            yield Roleset(
                id=roleset,
                lemma=predicate.get("lemma") or roleset.rpartition(".")[0],
                name=" ".join(element.get("name", "").split()),
                aliases=tuple(alias for alias in aliases if alias.word),
                roles=_roles(element),
                pos=named[1] if named else None,
            )


def _roles(roleset: Element) -> dict[str, FrameRole]:
    fillers: dict[str, list[Filler]] = {}
    for example in roleset.iterfind("example"):
        predicate = " ".join(_text(word) for word in example.iter("rel"))
        sentence = " ".join(_text(text) for text in example.iterfind("text"))
        named = re.match(r"\S+-([vnjl])\b", example.get("name", ""))
        for argument in example.iter("arg"):
            filler = Filler(_text(argument), predicate, sentence, named[1] if named else None)
            fillers.setdefault(argument.get("type") or _label(argument), []).append(filler)
    roles: dict[str, FrameRole] = {}
    for role in roleset.iterfind("roles/role"):
        label = _label(role)
        links = [(link.get("vntheta", ""), link.get("vncls", "")) for link in role.iter("vnrole")]
        links += [(_text(link), link.get("class", "")) for link in role.iterfind(".//rolelink[@resource='VerbNet']")]
        described = FrameRole(
            label=label,
            description=" ".join(role.get("descr", "").split()),
            function=role.get("f", "").upper(),
            thematic=tuple(dict.fromkeys(name.lower() for name, _ in links if name)),
            classes=tuple(dict.fromkeys(re.sub(r"^\D+", "", name) for _, name in links)),
            fillers=tuple(filler for filler in fillers.get(label, ()) if filler.text),
        )
        roles.setdefault(label, described)
    return roles


def _label(element: Element) -> str:
    number, function = element.get("n", "").strip().upper(), element.get("f", "").upper()
    return f"ARGM-{function}" if number == "M" and function else f"ARG{number}"


def _text(element: Element) -> str:
    return " ".join("".join(element.itertext()).split())
