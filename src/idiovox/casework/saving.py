"""Saves a case by editing its file's text, so that comments, order and spelling stay as the user left them."""

import re
from pathlib import Path
from typing import Any

import tomlkit
from tomlkit.exceptions import ParseError

from idiovox.casework.model import SIDES, Case
from idiovox.casework.reading import TABLES, keys_of, parse_case, value_of
from idiovox.errors import InputError
from idiovox.io.atomic import replacing
from idiovox.io.locate import Locator
from idiovox.io.text import read_text
from idiovox.recording import StrPath

_HEADER = re.compile(r"^((?:[ \t]*#.*\n)*)[ \t]*\[", re.M)


def save_case(case: Case, path: StrPath, *, over: Case | None = None) -> Case:
    """Write a case file atomically, and return the case as it now reads. Files in its folder get relative paths.

    Args:
        over: The case that the file is believed to hold, if that is not ``case`` as it was read or last saved.

    Raises:
        InputError: The file holds anything else, such as an edit made in another program.
    """
    path = Path(path)
    text = case_text(case, path.parent)
    saved = parse_case(text, path.parent)
    if path.exists() and read_text(path) not in ("", (over or case).text):
        raise InputError(
            "it was changed elsewhere, or is another file, and saving would lose what it holds.",
            "Open it again, or save under another name.",
            subject=path,
        )
    with replacing(path) as temporary:
        temporary.write_text(text, encoding="utf-8", errors="replace", newline="\n")
    return saved


def case_text(case: Case, folder: Path) -> str:
    """The case as the text of a file in that folder."""
    locator = Locator(folder)
    head, *blocks = _blocks(case.text)
    _update(head, case, locator)
    fresh: list[tomlkit.TOMLDocument] = []
    for key in TABLES:
        part, owner = getattr(case, key), next((block for block in (head, *blocks) if key in block), None)
        if owner is not None and part is None:
            del owner[key]
        elif owner is not None:
            _update(owner[key], part, locator)
        elif part != getattr(Case(), key):
            fresh.append(tomlkit.parse(f"[{key}]\n"))
            _update(fresh[-1][key], part, locator)
    blocks = fresh + blocks
    for side in SIDES:
        head.pop(side, None)  # exhibits that were listed inline become tables
        blocks = _with_exhibits(blocks, side, case, locator)
    texts = (block.as_string().strip("\n") for block in (head, *blocks))
    return "\n\n".join(text for text in texts if text) + "\n"


def _blocks(text: str) -> list[tomlkit.TOMLDocument]:
    """The top of the file, then each table with the comments above it, which tomlkit gives to the table before."""
    blocks, start = [], 0
    for header in _HEADER.finditer(text):
        for end in header.span(1):
            try:
                blocks.append(tomlkit.parse(text[start:end]))
            except ParseError:  # the line lies inside a long text or list
                continue
            start = end
            break
    return [*blocks, tomlkit.parse(text[start:].rstrip("\n") + "\n")]


def _with_exhibits(blocks: list[Any], side: str, case: Case, locator: Locator) -> list[Any]:
    """The blocks with one for each of a side's exhibits, in the places of its old ones."""
    exhibits, old = getattr(case, side), [block for block in blocks if side in block]
    kept = {}
    for key in ("name", "path"):  # a renamed exhibit is known by its file
        for exhibit in exhibits:
            for place, block in enumerate(old if exhibit.name not in kept else ()):
                if value_of(key, block[side][0].unwrap()[key], locator) == getattr(exhibit, key):
                    kept[exhibit.name] = old.pop(place)
                    break
    new = [kept.get(exhibit.name) or tomlkit.parse(f"[[{side}]]\n") for exhibit in exhibits]
    for exhibit, block in zip(exhibits, new, strict=True):
        _update(block[side][0], exhibit, locator)
    places = [place for place, block in enumerate(blocks) if side in block]
    last = places[-1] + 1 if places else len(blocks)
    result = []
    for block in blocks[:last]:
        if side not in block:
            result.append(block)
        elif new:
            result.append(new.pop(0))
    return [*result, *new, *blocks[last:]]


def _update(table: Any, part: Any, locator: Locator) -> None:
    """Touch only the keys whose meaning has changed."""
    written = table.unwrap()
    for field in keys_of(type(part)):
        key, value = field.name, getattr(part, field.name)
        if key in SIDES or key in TABLES:
            continue
        if value == (field.default if written.get(key, "") == "" else value_of(key, written[key], locator)):
            continue
        if value == field.default:
            del table[key]
        else:
            table[key] = _written(value, locator.folder)


def _written(value: Any, folder: Path) -> Any:
    if isinstance(value, Path):
        path = value.absolute()
        return (path.relative_to(folder) if path.is_relative_to(folder) else path).as_posix()
    if isinstance(value, tuple):
        return [[float(time) for time in span] for span in value]
    if isinstance(value, str) and "\n" in value.strip() and value.replace("\n", "").isprintable():
        return tomlkit.string(value, multiline=value[0] != "\n")
    return value
