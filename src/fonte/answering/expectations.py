"""A questions file: what each answer should hold, and where one falls short."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator

from fonte.domain.answer import Answer, Certainty, Evidence, Status
from fonte.errors import UnreadableError, UsageError
from fonte.text.decoding import decode
from fonte.text.words import plain

_MARK = re.compile(r"\[(\d+)\]")
_DAY = re.compile(r"\d{4}-\d\d-\d\d(?:[T ][\d:+-]{5,})?")
_PIECE = re.compile(r"\d+(?:[.,]\d+)*|\S")
_GROUPED = re.compile(r"[1-9]\d{0,2}(?:([.,])\d{3})(?:\1\d{3})*(?=$|[.,])")
_MEASURED = ("_ms", "_at", "score", "box", "_tokens", "cost")  # keys whose numbers come from no source


class _Lenient(BaseModel):
    model_config = ConfigDict(frozen=True, coerce_numbers_to_str=True, defer_build=True)


class Expectation(_Lenient):
    model_config = ConfigDict(extra="forbid")

    status: tuple[Status, ...] = ("answered",)
    entities: tuple[str, ...] | None = None
    results: tuple[str, ...] | None = None
    first: str | None = None
    exclude: tuple[str, ...] = ()
    certainty: Certainty | None = None
    says: tuple[str, ...] = ()
    says_exactly: tuple[str, ...] = ()
    not_says: tuple[str, ...] = ()
    never: tuple[str, ...] = ()
    cites: tuple[tuple[str, int | None], ...] = ()
    not_cites: tuple[str, ...] = ()
    route: tuple[str, ...] = ()
    not_route: tuple[str, ...] = ()
    conflict: str | None = None

    @field_validator(
        "status",
        "entities",
        "results",
        "exclude",
        "says",
        "says_exactly",
        "not_says",
        "never",
        "not_cites",
        "route",
        "not_route",
        mode="before",
    )
    @classmethod
    def _one_or_many(cls, given: Any) -> Any:
        return [given] if isinstance(given, str) else given

    def checks(self, answer: Answer) -> dict[str, bool]:
        """Whether each key that is stated holds."""
        codes, text = [result.code for result in answer.results], _MARK.sub(" ", answer.answer)
        reply, marked = answer.to_dict(), [evidence.source for evidence in cited(answer)]
        held = {
            "status": answer.status in self.status,
            "entities": {entity.code for entity in answer.entities} == set(self.entities or ()),
            "results": set(codes) == set(self.results or ()),
            "first": codes[:1] == [self.first],
            "exclude": set(codes).isdisjoint(self.exclude),
            "certainty": [result.certainty for result in answer.results[:1]] == [self.certainty],
            "says": all(says(text, wanted) for wanted in self.says),
            "says_exactly": all(wanted in answer.answer for wanted in self.says_exactly),
            "not_says": not any(says(text, unwanted) for unwanted in self.not_says),
            "never": not any(says(value, secret) for secret in self.never for value in _values(reply)),
            "cites": all(any(s.file == file and page in (None, s.page) for s in marked) for file, page in self.cites),
            "not_cites": all(evidence.source.file not in self.not_cites for evidence in answer.evidence),
            "route": set(self.route) <= set(answer.route),
            "not_route": set(self.not_route).isdisjoint(answer.route),
            "conflict": any(says(value, self.conflict or "") for value in _values(reply["conflicts"])),
        }
        return {key: holds for key, holds in held.items() if key == "status" or key in self.model_fields_set}


class Case(_Lenient):
    id: str
    question: str = Field(min_length=1)
    user: str | None = None
    conversation: str | None = None
    kind: str = ""
    expect: Expectation


def read_cases(path: Path) -> list[Case]:
    try:
        lines = decode(path.read_bytes()).split("\n")
    except (OSError, UnreadableError) as error:
        raise UsageError(f"{path} cannot be read: {getattr(error, 'strerror', None) or error}") from None
    if not (cases := [_case(line, number, path) for number, line in enumerate(lines, 1) if line.strip()]):
        raise UsageError(f"{path} holds no questions.")
    return cases


def _case(line: str, number: int, path: Path) -> Case:
    try:
        return Case.model_validate({"id": number, **json.loads(line)})
    except ValidationError as error:
        fault = error.errors()[0]
        valid = f" (valid: {', '.join(Expectation.model_fields)})" if fault["type"] == "extra_forbidden" else ""
        cause = f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}{valid}"
    except (ValueError, TypeError, RecursionError):
        cause = 'expected a JSON object such as {"question": "...", "expect": {"says": ["..."]}}'
    raise UsageError(f"{path}, line {number}: {cause}")


def cited(answer: Answer) -> list[Evidence]:
    marks = set(map(int, _MARK.findall(answer.answer)))
    return [evidence for evidence in answer.evidence if evidence.n in marks]


def says(text: str, wanted: str) -> bool:
    """Whatever the case, spacing and decimal mark. A number is never found inside another, or inside a date."""
    return _spelled(wanted) in _spelled(text if _DAY.search(wanted) else _DAY.sub(" ", text))


def _spelled(text: str) -> str:
    return "".join(f"<{_number(p)}>" if p[0].isdecimal() else p for p in _PIECE.findall(plain(text).casefold()))


def _number(written: str) -> str:
    if grouped := _GROUPED.match(written):
        written = grouped[0].replace(grouped[1], "") + written[grouped.end() :]
    whole, _, fraction = written.replace(",", ".").partition(".")
    return f"{whole}.{fraction}".rstrip("0").rstrip(".") if fraction else whole


def _values(value: Any) -> Iterator[str]:
    if isinstance(value, dict):
        value = [
            item
            for key, item in value.items()
            if not key.endswith(_MEASURED) or (key == "cost" and isinstance(item, str))
        ]
    if isinstance(value, list):
        for item in value:
            yield from _values(item)
    else:
        yield str(value)
