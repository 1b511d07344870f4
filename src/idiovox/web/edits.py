"""The changes that the page can make to a case. Each gives a new case and writes nothing."""

import hashlib
import itertools
import os
from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from idiovox.casework.model import SIDES, Case, Exhibit, Propositions
from idiovox.casework.reading import keys_of, value_of
from idiovox.errors import InputError
from idiovox.io.audio.reader import sha256
from idiovox.io.locate import Locator
from idiovox.names import folded

DETAILS = ("title", "reference", "examiner", "notes")
PROPOSITIONS = ("same", "different")
FIELDS = (
    "name",
    "channel",
    "selection",
    "speaker",
    "tier",
    "alphabet",
    "one_voice",
    "person",
    "vouched",
    "notes",
)

_HEARD = ("channel", "selection", "turns", "speaker")


def keyed(case: Case) -> dict[str, tuple[str, Exhibit]]:
    """Each exhibit and its side, under a key that outlasts a new name, a new selection and a move of the case."""
    seen, found = Counter[object](), {}
    for side in SIDES:
        for exhibit in getattr(case, side):
            seen[file := (side, exhibit.path.name, exhibit.sha256)] += 1
            found[hashlib.sha256(os.fsencode(repr((file, seen[file])))).hexdigest()[:16]] = side, exhibit
    return found


def exhibit_of(case: Case, key: str) -> Exhibit:
    if found := keyed(case).get(key):
        return found[1]
    raise InputError("The case no longer has this exhibit.", "Reload the page.")


def with_details(case: Case, values: Mapping[str, Any]) -> Case:
    details = {key: value for key, value in values.items() if key not in PROPOSITIONS}
    stated = {key: value for key, value in values.items() if key in PROPOSITIONS}
    propositions = replace(case.propositions, **_checked(Propositions, stated, PROPOSITIONS))
    return replace(case, propositions=propositions, **_checked(Case, details, DETAILS))


def with_exhibit(case: Case, side: str, path: Path) -> Case:
    """The new exhibit is named after its file, with a number if that name is taken."""
    taken = {folded(exhibit.name.strip()) for exhibit in case.exhibits}
    names = itertools.chain([path.name], (f"{path.name} ({number})" for number in itertools.count(2)))
    name = next(name for name in names if folded(name.strip()) not in taken)
    changes: dict[str, Any] = {side: (*getattr(case, side), Exhibit(name, path, sha256=sha256(path)))}
    return replace(case, **changes)


def with_fields(case: Case, key: str, values: Mapping[str, Any], files: Mapping[str, Path | None]) -> Case:
    """What the user vouched for is withdrawn when the exhibit comes to hold other speech than they heard."""
    old = exhibit_of(case, key)
    stale = {"turns": {"speaker": None}, "labels": {"tier": None, "alphabet": None}}
    changes: dict[str, Any] = {field: None for role in files for field in stale[role]}
    changes |= {**files, **_checked(Exhibit, values, FIELDS)}
    new = replace(old, **changes)
    if any(getattr(new, field) != getattr(old, field) for field in _HEARD):
        new = replace(new, one_voice=False, vouched=False)
    return case.with_each(lambda exhibit: new if exhibit == old else exhibit)


def without_exhibit(case: Case, key: str) -> Case:
    old = exhibit_of(case, key)
    return case.with_each(lambda exhibit: None if exhibit == old else exhibit)


def with_questioned_as_one(case: Case, one: bool) -> Case:
    person = "questioned speaker" if one else ""
    return replace(case, questioned=tuple(replace(exhibit, person=person) for exhibit in case.questioned))


def _checked(kind: type, values: Mapping[str, Any], allowed: tuple[str, ...]) -> dict[str, Any]:
    """The values as a case file would give them. An empty one stands for the default."""
    if unknown := set(values) - set(allowed):
        raise InputError(f"The page cannot change {min(unknown)!r}.", "Edit the case file.")
    defaults = {field.name: field.default for field in keys_of(kind)} | {"name": ""}
    return {
        key: defaults[key] if value in (None, "") else value_of(key, value, Locator(Path()))
        for key, value in values.items()
    }
