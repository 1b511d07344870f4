"""A worked case as the page shows it: its tables, one finding's reasons, and its files."""

import dataclasses
import functools
import re
import secrets
from collections.abc import Callable, Sequence
from typing import Any

from idiovox.casework.model import SIDES
from idiovox.casework.results import CaseResult, Finding
from idiovox.engine.file import system_bytes
from idiovox.errors import InputError, SeveralVoicesError
from idiovox.intervals import Interval, Tier, phone_tier
from idiovox.io.labels import textgrid_text
from idiovox.names import folded
from idiovox.phones.inventory import phone_class
from idiovox.report import case_wording
from idiovox.report.case_report import case_report_bytes
from idiovox.report.case_tables import conclusion_table, consistency_table
from idiovox.report.html import report_parts, whole_page
from idiovox.report.ledger import Line, ledger
from idiovox.report.repeating import SYSTEM_NAME
from idiovox.verbs.comparison import Comparison
from idiovox.web.views import Wording

Token = dict[str, Any]

MOST_TOKENS = 6
"""Of each side, to listen to."""
_LONGEST_NAME_BYTES = 120  # a browser adds to a download's name, and a disk takes 255


class Worked:
    """``stamp`` stands for the case and its files as they were worked."""

    def __init__(self, result: CaseResult, stamp: object, worded: Wording) -> None:
        self.result, self.stamp, self.key, self._worded = result, stamp, secrets.token_hex(8), worded
        self._findings = list(dict.fromkeys([*result.conclusions, *result.pairs]))
        self._drawn: dict[int, dict[str, Any]] = {}
        self._files: dict[str, Callable[[], bytes]] = {
            "case-report.html": lambda: case_report_bytes(result, ".html"),
            "case-summary.docx": lambda: case_report_bytes(result, ".docx"),
        }
        if result.validation and result.validation.folds:  # a finding's command needs it
            self._files[SYSTEM_NAME] = lambda: system_bytes(result.system)
        for exhibit in result.case.exhibits:
            if exhibit.name in result.inspections:
                name = file_name(exhibit.name.removesuffix(exhibit.path.suffix), ".TextGrid", [*self._files])
                self._files[name] = functools.partial(self._textgrid, exhibit.name)

    def overview(self) -> dict[str, Any]:
        """The rows of ``findings`` are, in order, what `finding` takes by number."""
        result, count = self.result, len(self.result.conclusions)
        pairs = conclusion_table(dataclasses.replace(result, conclusions=tuple(self._findings[count:])))
        stated = case_wording.stated(result)
        return {
            "findings": [
                dataclasses.asdict(conclusion_table(result)),
                dataclasses.asdict(pairs) | {"title": "Each pair by itself"},
            ],
            "refused": [bool(finding.refusal) for finding in self._findings],
            "opened": self._findings.index(stated[0]) if len(stated) == 1 else None,
            "consistency": dataclasses.asdict(consistency_table(result)),
            "barred": case_wording.barred(result),
            "cautions": case_wording.cautions(result),
            "refusals": [
                {
                    "name": name,
                    "message": self._worded(error),
                    "voices": isinstance(error, SeveralVoicesError),
                }
                for name, error in result.refusals.items()
            ],
            "system": f"System: {case_wording.system(result)}. {case_wording.validity(result)}",
            "files": list(self._files),
        }

    def finding(self, number: int) -> dict[str, Any]:
        """Its report, and the terms that add up to its LR."""
        if number not in range(len(self._findings)):
            raise InputError(f"The case has no finding {number}.")
        if number not in self._drawn:
            comparison = self.result.comparison(finding := self._findings[number])
            title, body = report_parts(comparison)
            lines = ledger(comparison)
            unnamed = [term.part for term in comparison.phone_terms if not term.named]
            self._drawn[number] = {
                "sides": finding.name,
                "names": finding.known + finding.questioned,
                "body": body,
                "report": whole_page(title, body),
                **{
                    part: [_line(line, finding, comparison) for line in getattr(lines, part)]
                    for part in ("classes", "phones", "closing")
                },
                "unnamed": [
                    {"name": f"/{ipa}/", "tokens": tokens}
                    for ipa in (unnamed if comparison.log10_lr >= 0 else unnamed[::-1])
                    if (tokens := _tokens(ipa, finding, comparison))
                ],
            }
        return self._drawn[number]

    def file(self, name: str) -> bytes:
        if name not in self._files:
            raise InputError(f"The result has no file {name!r}.")
        return self._files[name]()

    def _textgrid(self, name: str) -> bytes:
        found = self.result.inspections[name]
        selection = Tier("selection", tuple(Interval(*span, "used") for span in found.spans))
        return textgrid_text([selection, phone_tier(found.phones)], found.duration_s).encode()


def file_name(stem: str, suffix: str, taken: Sequence[str]) -> str:
    """A name that any disk takes, and that differs from the ``taken`` ones."""
    stem = re.sub(r'[\\/:*?"<>|\x00-\x1f]', "_", stem).encode()[:_LONGEST_NAME_BYTES].decode(errors="ignore")
    names = (f"{stem}{f' ({number})' * (number > 1)}{suffix}" for number in range(1, len(taken) + 2))
    return next(name for name in names if folded(name) not in map(folded, taken))


def _line(line: Line, finding: Finding, comparison: Comparison) -> dict[str, Any]:
    """``way`` is 1 for the same speaker, -1 against, and 0 if the term's interval leaves that open."""
    term = line.term
    return {
        "name": line.name,
        "shown": line.shown,
        "way": (1 if term.log10_lr > 0 else -1) if term and term.named else 0,
        "tokens": _tokens(term.part, finding, comparison) if term else [],
    }


def _tokens(part: str, finding: Finding, comparison: Comparison) -> list[tuple[Token, Token]]:
    """Each side's longest. A class is heard through those of its phones that both sides have."""
    phones = [
        term.part
        for term in comparison.phone_terms
        if part in (term.part, phone_class(term.part)) and term.known_tokens and term.questioned_tokens
    ]
    weights = {ipa: abs(term) for ipa, term in comparison.by_phone.items()}
    phones = sorted(phones, key=lambda ipa: -weights.get(ipa, 0))[:MOST_TOKENS]
    pairs = []
    for ipa in phones:
        known, questioned = (_longest(ipa, side, finding, comparison) for side in SIDES)
        count = min(max(len(known), len(questioned)), MOST_TOKENS // len(phones))
        pairs += [(known[turn % len(known)], questioned[turn % len(questioned)]) for turn in range(count)]
    return pairs


def _longest(ipa: str, side: str, finding: Finding, comparison: Comparison) -> list[Token]:
    by_exhibit = zip(getattr(finding, side), getattr(comparison, side).tokens(ipa), strict=True)
    tokens = [
        {"side": side, "name": name, "ipa": phone.ipa, "start": phone.start, "end": phone.end}
        for name, phones in by_exhibit
        for phone in phones
    ]
    return sorted(tokens, key=lambda token: token["start"] - token["end"])[:MOST_TOKENS]
