"""What the examiner states about a case. Each field is a key of the case file."""

from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass, field, replace
from pathlib import Path

from idiovox.errors import InputError
from idiovox.names import folded
from idiovox.recording import Recording
from idiovox.timeline import Spans

SIDES = ("known", "questioned")
MOST_EXHIBITS = 500


@dataclass(frozen=True)
class Exhibit:
    """One person's speech in one file. The fields that `Recording` also has mean the same.

    Attributes:
        name: What results call it. No two exhibits of a case share one.
        sha256: What the file's checksum must be; unchecked if empty.
        selection: (start, end) pairs in seconds; all of the audio when empty.
        person: Exhibits of one side with the same ``person`` are said to be one speaker. Without it, the known
            exhibits are one speaker, and each questioned one stands alone.
        vouched: The examiner vouches that it is that person. Two such exhibits are pooled even if they disagree.
    """

    name: str
    path: Path
    _: KW_ONLY
    sha256: str = ""
    channel: int | None = None
    selection: Spans = ()
    turns: Path | None = None
    speaker: str | None = None
    labels: Path | None = None
    tier: str | None = None
    alphabet: str | None = None
    one_voice: bool = False
    person: str = ""
    vouched: bool = False
    notes: str = ""

    @property
    def recording(self) -> Recording:
        return Recording(
            self.path,
            channel=self.channel,
            spans=self.selection,
            turns=self.turns,
            speaker=self.speaker,
            labels=self.labels,
            tier=self.tier,
            alphabet=self.alphabet,
            one_voice=self.one_voice,
        )

    @property
    def files(self) -> dict[str, Path]:
        """The files that it is read from, by their roles."""
        roles = {"audio": self.path, "turns": self.turns, "labels": self.labels}
        return {role: Path(path) for role, path in roles.items() if path}

    def without_folders(self, text: str) -> str:
        """A message with its files' names in place of their paths."""
        for path in sorted(self.files.values(), key=lambda path: -len(str(path))):
            text = text.replace(str(path), path.name)
        return text


@dataclass(frozen=True)
class Propositions:
    """The two accounts that the likelihood ratio weighs, in the examiner's words."""

    same: str = "The known and the questioned speech are from the same speaker."
    different: str = "They are from different speakers of the population."


@dataclass(frozen=True)
class Population:
    """Speakers like the questioned one, on whom the system is calibrated and validated for this case."""

    corpus: Path
    description: str = ""


@dataclass(frozen=True)
class Case:
    """A case file's content. Change it with `dataclasses.replace`.

    Attributes:
        system: A system file, or ``"default"``; if None, whichever `load_system` chooses.
        system_sha256: That of the system when the case was sealed.
        text: The file as it was read or last saved, whose comments and layout the next save keeps.
    """

    title: str = ""
    known: tuple[Exhibit, ...] = ()
    questioned: tuple[Exhibit, ...] = ()
    _: KW_ONLY
    reference: str = ""
    examiner: str = ""
    notes: str = ""
    system: Path | str | None = None
    system_sha256: str = ""
    propositions: Propositions = Propositions()
    population: Population | None = None
    text: str = field(default="", compare=False, repr=False)

    def __post_init__(self) -> None:
        if len(self.exhibits) > MOST_EXHIBITS:
            raise InputError(
                f"The case has over {MOST_EXHIBITS} exhibits.", "Split it, or use idiovox score."
            )
        seen = set()
        for exhibit in self.exhibits:
            if not (name := folded(exhibit.name.strip())):
                raise InputError(f"The exhibit {Path(exhibit.path).name} has no name.", "Give it one.")
            if name in seen:
                raise InputError(f'Two exhibits are named "{exhibit.name}".', "Give each a name of its own.")
            seen.add(name)

    @property
    def exhibits(self) -> tuple[Exhibit, ...]:
        return (*self.known, *self.questioned)

    def with_each(self, change: Callable[[Exhibit], Exhibit | None]) -> Case:
        """The case with each exhibit changed, and without those that become None."""
        known, questioned = (tuple(filter(None, map(change, side))) for side in (self.known, self.questioned))
        return replace(self, known=known, questioned=questioned)

    def speakers(self, side: str) -> list[tuple[Exhibit, ...]]:
        """A side's exhibits, grouped by who is said to speak."""
        groups: dict[object, list[Exhibit]] = {}
        for place, exhibit in enumerate(getattr(self, side)):
            alone = side == "questioned" and not exhibit.person.strip()
            groups.setdefault(place if alone else folded(exhibit.person.strip()), []).append(exhibit)
        return [tuple(group) for group in groups.values()]
