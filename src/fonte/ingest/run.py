"""One ingest: read what changed, forget what is gone, and publish."""

import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path, PurePosixPath
from typing import Any, Literal

from fonte.domain.live import now
from fonte.domain.records import Edition
from fonte.domain.report import FileReport, IngestReport
from fonte.errors import FonteError
from fonte.ingest.crew import Crew
from fonte.ingest.folder import Entry, scan
from fonte.ingest.intake import UNFINISHED, Intake, Item
from fonte.ingest.parsing import Outcome, read_batch
from fonte.ingest.pool import Parse
from fonte.ingest.proposing import Proposer
from fonte.ingest.report import as_listed
from fonte.readers.documents import DOCUMENT_SUFFIXES
from fonte.readers.register import is_register
from fonte.settings.file import SETTINGS_FILE, Settings
from fonte.store import cleaning
from fonte.store.codec import load_passage
from fonte.store.connections import Connections
from fonte.store.faults import fault
from fonte.store.index import Index, Part
from fonte.store.part import PartFacts, load_facts
from fonte.store.rows import Batch, PartRows
from fonte.store.writer import Writer

Progress = Callable[[str, int, int], None]
"""Told the file in hand (within a large one, with its rows done), how many files are done, and how many there are."""

_FIRST_PUBLISH_SECONDS = 10
_READ_AHEAD = 16  # files
_OF_THE_FILE = ("content", "recipe", "stamp", "settled", "read_at", "dated")  # the facts that no worker knows
# Stands in for a documents table that cannot be read. No file has its stamp, so each question tries the table itself;
# with the table out of reach, rows that name no file and no role close every document and table.
_UNREAD_REGISTER = PartFacts(
    stamp=(-1, -1), kind="documents", register=tuple(Edition(f"(unread){end}", roles=("",)) for end in ("", ".csv"))
)


class Ingest:
    def __init__(
        self, index: Index, folder: Path, settings: Settings, crew: Crew, proposer: Proposer, progress: Progress
    ) -> None:
        self._index, self._folder, self._settings = index, folder, settings
        self._crew, self._proposer, self._progress = crew, proposer, progress
        self._connections = Connections(settings, folder)
        self._writer = Writer(index, crew.embed, crew.weigh, crew.size)
        self._parts: dict[str, Part] = {}  # as they will be once published
        self._pending: list[Part] = []
        self._retired: set[int] = set()
        self._ignored: dict[str, str] = {}
        self._in_hand: deque[Item] = deque()
        self._written = False

    def run(self, *, allow_empty: bool = False) -> IngestReport:
        started = time.perf_counter()
        try:
            with self._index.writing():
                reports = self._update(allow_empty)
        except OSError as error:
            raise fault(f"The store at {self._index.path}", error) from error
        finally:
            for item in self._in_hand:
                if item.parse:
                    item.parse.cancelled.set()
            self._connections.close()
        registers = {file: part.facts.register for file, part in self._parts.items() if part.facts.register}
        files = tuple(sorted(as_listed(reports, registers), key=lambda report: report.file))
        unfinished = sorted(file for file, part in self._parts.items() if part.facts.recipe.endswith(UNFINISHED))
        warnings = (self._proposer.warning(unfinished),) if unfinished else ()
        total_ms = round((time.perf_counter() - started) * 1000, 1)
        return IngestReport(str(self._folder), files, warnings, total_ms, self._proposer.usage())

    def _update(self, allow_empty: bool) -> list[FileReport]:
        self._parts = {part.file: part for part in self._index.snapshot(0).parts}
        entries, reports = scan(self._folder, self._connections.files())
        if not allow_empty:
            self._refuse_if_empty(entries)
        cleaning.prepare(self._index, self._settings.encoders.embedder)
        self._index.note(unfinished=True)
        sources: list[Entry | str] = [*self._settings.imports, *entries]
        # A large folder answers early, but only after its tables, since any of them may hold roles.
        tables = len(sources) - sum(entry.suffix in DOCUMENT_SUFFIXES for entry in entries)
        first, last_publish = not self._parts, time.monotonic()
        for done, item in enumerate(self._items(sources)):
            if first and done >= tables and time.monotonic() - last_publish > _FIRST_PUBLISH_SECONDS:
                self._publish()
                last_publish = time.monotonic()
            self._progress(item.file, done, len(sources))
            reports.append(self._store(item, done, len(sources)))
        self._progress("", len(sources), len(sources))
        reports = self._forget_missing(reports)
        self._index.set_ignored(self._ignored)
        skipped = {report.file: report.cause for report in reports if report.status == "skipped"}
        self._publish(unfinished=False, skipped=skipped)
        self._proposer.keep_only(self._parts)
        cleaning.tidy(self._index)
        return reports

    def _refuse_if_empty(self, entries: Sequence[Entry]) -> None:
        """Settings, a documents table and imports may well outlast an unmounted share."""
        had_files = any(part.facts.stamp != (0, 0) and not is_register(file) for file, part in self._parts.items())
        has_files = any(not is_register(entry.file) for entry in entries)
        if not has_files and (had_files or not (entries or self._settings.imports)):
            advice = "If that is intended, pass --allow-empty." if self._parts else "Is it the right folder?"
            raise FonteError(f"{self._folder} holds no file that Fonte reads, so the store is left as it is. {advice}")

    def _items(self, sources: Sequence[Entry | str]) -> Iterator[Item]:
        """In order, while the workers are already on the next ones."""
        intake = Intake(self._index, self._settings, self._connections, self._parts, self._proposer, self._crew.read)
        for taken, source in enumerate(sources, 1):
            self._in_hand.append(intake.take(source))
            while len(self._in_hand) > (_READ_AHEAD * self._crew.size if taken < len(sources) else 0):
                yield self._in_hand[0]
                self._in_hand.popleft()

    def _store(self, item: Item, done: int, total: int) -> FileReport:
        old, facts = self._parts.get(item.file), item.facts
        outcome, part = Outcome(skipped=item.skipped, ignored=item.ignored), None
        if item.parse:
            part = self._write(item.file, item.parse, done, total)
            outcome = item.parse.outcome
        if outcome.failed:
            raise OSError(outcome.failed)
        if outcome.ignored:
            self._ignored[item.reading] = outcome.ignored
            return FileReport(item.file, "ignored", cause=outcome.ignored)
        if outcome.skipped:
            return self._skip(item.file, outcome)
        status: Literal["added", "changed", "unchanged"] = "unchanged"
        if part:
            read = load_facts(outcome.facts)
            facts = replace(read, **{name: getattr(facts, name) for name in _OF_THE_FILE})
            if item.parse and self._proposer.recipe:
                facts = self._with_proposals(Part(part, item.file, facts), item.parse, done, total)
            status = "changed" if old else "added"
            self._replace(Part(part, item.file, facts))
        elif old and old.facts != facts:
            self._pending.append(replace(old, facts=facts))
        return FileReport(item.file, status, facts.kind, facts.counts, facts.understood, facts.warnings)

    def _write(self, file: str, parse: Parse, done: int, total: int) -> int | None:
        part, records = None, 0
        for batch in parse.batches():
            if part:
                self._progress(f"{file}: {records:,} of {max(parse.records, records):,} rows read", done, total)
            part = part or self._index.begin_part(file)
            self._writer.add(part, batch)
            records += batch["records"]
        return part

    def _with_proposals(self, part: Part, parse: Parse, done: int, total: int) -> PartFacts:
        """They are rows of the document's own part, so they share its roles and its revision."""
        facts = part.facts
        if not facts.edition:
            return facts
        batches = [read_batch(Path(parse.job.folder), number)["rows"] for number in range(parse.outcome.batches)]
        last_edge = max((row["id"] for rows in batches for row in rows.get("edges", ())), default=0)

        def write(batch: Batch) -> None:
            for row in batch["rows"].get("edges", ()):
                row["id"] += last_edge
            self._writer.add(part.id, batch)

        def progress(asked: int, passages: int) -> None:
            self._progress(f"{part.file}: the model has read {asked:,} of {passages:,} passages", done, total)

        passages = [load_passage(row["record"]) for rows in batches for row in rows.get("passages", ())]
        proposed, rows = self._proposer.propose(part.file, passages, facts.edition, progress), PartRows(write)
        for relation in proposed.relations:
            rows.relation(relation)
        rows.finish()
        return replace(
            facts,
            recipe=facts.recipe + UNFINISHED * (not proposed.complete),
            relations=tuple(sorted({*facts.relations, *(relation.relation for relation in proposed.relations)})),
            counts=facts.counts | ({"proposals": len(proposed.relations)} if proposed.relations else {}),
            warnings=facts.warnings + proposed.warnings,
        )

    def _skip(self, file: str, outcome: Outcome) -> FileReport:
        old = self._parts.get(file)
        named = is_register(PurePosixPath(file).name) or self._settings.table_options(file).kind == "documents"
        warnings: tuple[str, ...] = ()
        if named or outcome.register or (old and old.facts.register):
            if not old or old.facts != _UNREAD_REGISTER:
                self._replace(Part(self._index.begin_part(file), file, _UNREAD_REGISTER))
        elif old:
            warnings = (f"its content as read at {old.facts.read_at} still answers",)
        return FileReport(file, "skipped", warnings=warnings, cause=outcome.skipped)

    def _replace(self, part: Part) -> None:
        if old := self._parts.get(part.file):
            self._retired.add(old.id)
        self._parts[part.file] = part
        self._pending.append(part)
        self._written = True

    def _forget_missing(self, reports: list[FileReport]) -> list[FileReport]:
        by_file = {report.file: report for report in reports}
        unlisted = tuple(file for file in by_file if file.endswith("/"))
        for file, part in list(self._parts.items()):
            report = by_file.get(file)
            if (report is None or report.status == "ignored") and not file.startswith(unlisted):
                self._retired.add(self._parts.pop(file).id)
                by_file[file] = FileReport(file, "removed", part.facts.kind, cause=report.cause if report else None)
        return list(by_file.values())

    def _publish(self, **meta: Any) -> None:
        self._writer.flush()
        meta |= {"folder": str(self._folder), "encoder": self._settings.encoders.embedder, "ingested_at": now()}
        meta |= {"settings": self._settings.without_secrets(), "configured": (self._folder / SETTINGS_FILE).exists()}
        self._index.publish(self._pending, self._retired, meta | ({"unoptimised": True} if self._written else {}))
        self._pending, self._retired = [], set()
