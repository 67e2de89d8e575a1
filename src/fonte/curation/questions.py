"""Questions that went unanswered or were thumbed down, and the answers that are approved for them."""

import hashlib
import io
import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Literal

from fonte.curation.folder import Folder
from fonte.ingest.approved import FOLDER, SUFFIX, Approved
from fonte.pipeline.company import Company
from fonte.store.state.questions import Asked
from fonte.store.view import View
from fonte.text.words import wording_key

_MOST_COMMENTS = 20


@dataclass(frozen=True)
class Failed:
    """Worded, and with the time, of its last failure."""

    question: str
    count: int
    reason: Literal["unanswered", "unhelpful"]
    comments: list[str]
    asked_at: str
    approved: str | None = None


def failed(latest_first: Iterable[Asked], view: View) -> list[Failed]:
    """Those that still wait come first, and of these the most asked."""
    groups: dict[str, list[Asked]] = {}
    for asked in latest_first:
        if key := wording_key(asked.question):
            groups.setdefault(key, []).append(asked)
    approved = {wording_key(p.facts.title): p.facts.understood["answer"] for p in reversed(view.contents.approved)}
    found = [
        Failed(
            group[0].question,
            len(group),
            "unanswered" if group[0].status == "not_found" else "unhelpful",
            list(dict.fromkeys(asked.comment for asked in group if asked.comment))[:_MOST_COMMENTS],
            group[0].asked_at,
            approved.get(key),
        )
        for key, group in groups.items()
    ]
    return sorted(found, key=lambda question: (question.approved is not None, -question.count))


def exported(questions: Iterable[Failed]) -> Iterator[str]:
    """The lines of a questions file."""
    for failure in questions:
        line = {"id": _stem(failure.question), "kind": failure.reason, "question": failure.question}
        yield json.dumps(line | {"expect": {"status": ["answered"]}}) + "\n"


def approve(approved: Approved, company: Company, folder: Folder) -> None:
    """It takes the place of any earlier answer to the same question that the administrator may read."""
    stem = _stem(approved.question)
    name, content = approved.saved(stem)
    earlier = [path.name for path in (company.folder / FOLDER).glob(f"{stem}-*{SUFFIX}")]
    if name not in earlier:
        folder.put(f"{FOLDER}/{name}", io.BytesIO(content))
    for other in earlier:
        if other != name:
            folder.remove(f"{FOLDER}/{other}")


def _stem(question: str) -> str:
    """A digest, since a question may name a person."""
    return hashlib.sha256(wording_key(question).encode()).hexdigest()[:12]
