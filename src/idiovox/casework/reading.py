"""Reads a case file. A key that is unknown or of the wrong kind is an error, since it would change the result."""

import dataclasses
import difflib
import re
import tomllib
from pathlib import Path
from typing import Any

from idiovox.casework.model import SIDES, Case, Exhibit, Population, Propositions
from idiovox.errors import InputError
from idiovox.io.locate import Locator
from idiovox.io.text import read_text
from idiovox.io.times import parse_seconds
from idiovox.recording import StrPath
from idiovox.timeline import Spans

TABLES = {"propositions": Propositions, "population": Population}
_PATHS = ("path", "turns", "labels", "system", "corpus")
_KEYS = {"span": "selection", "channel": "channel =", "one-voice": "one_voice = true"}
_FLAGS = ("one_voice", "vouched")


def read_case(path: StrPath) -> Case:
    """The case in a TOML file. Its paths are found from the file's folder; the exhibits are not opened."""
    text = read_text(path)
    try:
        return parse_case(text, Path(path).parent)
    except InputError as error:
        raise InputError(error.finding, error.remedy, subject=path) from error


def parse_case(text: str, folder: Path) -> Case:
    try:
        table = tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        remedy = (
            "Put text in straight quotes, and a path with backslashes in single ones, as in 'audio\\a.wav'."
        )
        raise InputError(f"it is not TOML: {error}.", remedy) from error
    return dataclasses.replace(part_of(Case, table, Locator(folder)), text=text)


def in_keys(error: InputError) -> str:
    """An error's message, with the case file's keys in place of options."""
    return error.worded(lambda name: _KEYS.get(name, name))


def keys_of(kind: type) -> list[dataclasses.Field]:
    return [field for field in dataclasses.fields(kind) if field.compare]


def part_of[Part](kind: type[Part], table: Any, locator: Locator) -> Part:
    """A case, or one of its tables."""
    keys = [field.name for field in keys_of(kind)]
    if not isinstance(table, dict):
        raise InputError(f"{table!r} is not a table.", f"Write a table with the keys {', '.join(keys)}.")
    values = {}
    for key, value in table.items():
        if key not in keys:
            raise _unknown(key, keys)
        try:
            if value != "":
                values[key] = value_of(key, value, locator)
        except InputError as error:
            if key in SIDES:
                raise
            raise InputError(error.finding, error.remedy, subject=key) from error
    for field in keys_of(kind):
        if field.default is dataclasses.MISSING and field.name not in values:
            raise InputError(f"it has no {field.name}.", f'Add a line {field.name} = "…".')
    if "speaker" in values and "turns" not in values:
        raise InputError("it has a speaker but no turns.", "Add turns, or write person to say who speaks.")
    return kind(**values)


def value_of(key: str, value: Any, locator: Locator) -> Any:
    """A key's value as the model holds it."""
    if key in SIDES:
        if not isinstance(value, list):
            raise InputError(f"{key} is not a list of exhibits.", f"Start each exhibit with [[{key}]].")
        return tuple(_exhibit(key, number, table, locator) for number, table in enumerate(value, 1))
    if key in TABLES:
        return part_of(TABLES[key], value, locator)
    if key == "selection":
        return _selection(value)
    if key in _FLAGS:
        if not isinstance(value, bool):
            raise InputError(f"{value!r} is neither true nor false.", "Write one of them, without quotes.")
        return value
    if isinstance(value, bool | list | dict):
        raise InputError(f"{value!r} is not one value.", "Write a number, or text in quotes.")
    text = str(value)
    if key == "channel":
        if not re.fullmatch(r"0*[1-9]\d{0,8}", text.strip()):
            raise InputError(f"{value!r} is not a channel.", "Give its number, counted from 1.")
        return int(text)
    if key.endswith("sha256"):
        if not re.fullmatch(r"[0-9a-f]{64}", digits := "".join(text.lower().split())):
            raise InputError(f"{value!r} is not a SHA-256.", "Give its 64 hexadecimal digits.")
        return digits
    if key == "system" and text == "default":
        return text
    return locator.find(text) if key in _PATHS else text


def _exhibit(side: str, number: int, table: Any, locator: Locator) -> Exhibit:
    try:
        return part_of(Exhibit, table, locator)
    except InputError as error:
        name = table.get("name") if isinstance(table, dict) else None
        subject = f'{side} exhibit "{name}"' if name else f"{side} exhibit {number}"
        raise InputError(error.finding, error.remedy, subject=subject) from error


def _selection(value: Any) -> Spans:
    """From stretches such as ``"1:05-2:30"`` or ``[65, 150]``: one, or a list of them."""
    is_list = isinstance(value, list) and all(isinstance(item, str | list) for item in value)
    spans = []
    for item in value if is_list else [value]:
        stretches = [item]
        if isinstance(item, str):  # a lone comma between two dashes cannot be a decimal one
            parted = re.sub(r"(-\s*[\d:.]+),(?=[\d:.]+\s*-)", r"\1;", item.replace("–", "-"))
            stretches = [text.split("-") for text in re.split(r";|,\s", parted)]
        for ends in stretches:
            if not isinstance(ends, list) or len(ends) != 2:
                raise InputError(
                    f"{item!r} is not a stretch of time.", 'Write it as "1:05-2:30" or [65, 150].'
                )
            start, end = (str(time).strip() for time in ends)
            spans.append(
                (parse_seconds(start or "0"), float("inf") if end in ("", "inf") else parse_seconds(end))
            )
    return tuple(spans)


def _unknown(key: str, keys: list[str]) -> InputError:
    if key in [field.name for field in keys_of(Case)]:
        remedy = "Move it to the top of the file, above the first line in square brackets."
    elif near := difflib.get_close_matches(key.lower(), keys, 1):
        remedy = f"Did you mean {near[0]}?"
    else:
        remedy = f"The keys are {', '.join(keys)}."
    return InputError(f"{key!r} is not a key here.", remedy)
