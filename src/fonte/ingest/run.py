"""One ingest: read what changed, forget what is gone, and publish."""

import hashlib
import json
import shutil
import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import date
from pathlib import Path
from typing import Any, Literal

from fonte.domain.answer import jsonable
from fonte.domain.content import Row, Table
from fonte.domain.live import now
from fonte.domain.report import FileReport, IngestReport
from fonte.errors import FonteError, SourceError, UnreadableError
from fonte.ingest.folder import Entry, scan
from fonte.ingest.parts import PartBuilder
from fonte.models.encoders import Encoders
from fonte.readers.documents import DOCUMENT_SUFFIXES, read_document
from fonte.readers.register import table_options
from fonte.readers.tables import OtherFormatError, interpret, read_tables
from fonte.settings.file import IMPORTS, SETTINGS_FILE, Settings
from fonte.store.connections import Connections
from fonte.store.index import Index, Part, PartFacts
from fonte.store.writer import PartWriter

Progress = Callable[[str, int, int], None]
"""Told the file in hand, how many are done, and how many there are."""

_GRACE_SECONDS = 600
_FIRST_PUBLISH_SECONDS = 10


class Ingest:
    def __init__(self, index: Index, folder: Path, settings: Settings, encoders: Encoders, progress: Progress) -> None:
        self._index, self._folder, self._settings = index, folder, settings
        self._encoders, self._progress = encoders, progress
        self._connections = Connections(settings, folder)
        self._published: dict[str, Part] = {}
        self._pending: list[Part] = []
        self._retired: set[int] = set()

    def run(self, *, allow_empty: bool = False) -> IngestReport:
        started = time.perf_counter()
        try:
            with self._index.writing():
                reports = self._update(allow_empty)
        finally:
            self._connections.close()
        elapsed = round((time.perf_counter() - started) * 1000, 1)
        return IngestReport(str(self._folder), tuple(sorted(reports, key=lambda report: report.file)), total_ms=elapsed)

    def _update(self, allow_empty: bool) -> list[FileReport]:
        self._published = {part.file: part for part in self._index.snapshot(0).parts}
        entries, reports = scan(self._folder, self._connections.files())
        jobs: list[Entry | str] = [*self._settings.imports, *entries]
        if not jobs and not allow_empty:
            advice = "If that is intended, pass --allow-empty." if self._published else "Is it the right folder?"
            raise FonteError(f"{self._folder} holds no file that Fonte reads, so the store is left as it is. {advice}")
        first, last_publish = not self._published, time.monotonic()
        for done, job in enumerate(jobs):
            file = job.file if isinstance(job, Entry) else IMPORTS + job
            self._progress(file, done, len(jobs))
            reports.append(self._attempt(file, job))
            if first and time.monotonic() - last_publish > _FIRST_PUBLISH_SECONDS:
                self._publish()  # a large folder answers early
                last_publish = time.monotonic()
        self._progress("", len(jobs), len(jobs))

        present = {report.file for report in reports if report.status != "ignored"}
        unlisted = tuple(file for file in present if file.endswith("/"))
        for file, part in self._published.items():
            if file not in present and not file.startswith(unlisted):
                self._retired.add(part.id)
                reports.append(FileReport(file, "removed", part.facts.kind))
        written = bool(self._pending or self._retired or first)
        self._publish()
        self._index.clean_up(_GRACE_SECONDS)
        if written:
            self._index.vectors.optimise()
        return reports

    def _publish(self) -> None:
        meta: dict[str, Any] = {"folder": str(self._folder), "encoder": self._encoders.embedder_name}
        meta |= {"settings": self._settings.without_secrets(), "configured": (self._folder / SETTINGS_FILE).exists()}
        self._index.publish(self._pending, self._retired, meta)
        self._pending, self._retired = [], set()

    def _attempt(self, file: str, job: Entry | str) -> FileReport:
        old = self._published.get(file)
        try:
            facts = self._file(job, old) if isinstance(job, Entry) else self._import(job, old)
        except OtherFormatError as error:
            return FileReport(file, "ignored", cause=str(error))
        except (UnreadableError, SourceError) as error:
            kept = (f"its content as read at {old.facts.read_at} still answers",) if old else ()
            return FileReport(file, "skipped", warnings=kept, cause=str(error))
        status: Literal["added", "changed", "unchanged"] = "added"
        if old:
            status = (
                "unchanged" if facts.read_at == old.facts.read_at and facts.content == old.facts.content else "changed"
            )
        return FileReport(file, status, facts.kind, facts.counts, facts.understood, facts.warnings)

    def _recipe(self, file: str) -> str:
        shaping = [table_options(file, self._settings).model_dump_json(), repr(self._settings.relations)]
        return hashlib.sha256(json.dumps(shaping).encode()).hexdigest()[:16]

    def _file(self, entry: Entry, old: Part | None) -> PartFacts:
        limits, recipe = self._settings.limits, self._recipe(entry.file)
        if old and (old.facts.stamp, old.facts.recipe) == (entry.stamp, recipe):
            return old.facts
        if entry.stamp[0] > limits.file_mb * 2**20:
            raise UnreadableError(f"the file is larger than {limits.file_mb} MB (limits.file_mb)")
        try:
            source, dated = entry.path.open("rb"), date.fromtimestamp(entry.path.stat().st_mtime)
        except OSError as error:
            raise UnreadableError(f"the file cannot be opened: {error.strerror}") from None
        with source, self._incoming.open("wb") as copy:
            shutil.copyfileobj(source, copy)
        original = self._keep()

        def read(builder: PartBuilder) -> None:
            if entry.suffix in DOCUMENT_SUFFIXES:
                builder.document(read_document(original, entry.suffix, limits))
            else:
                for reading in read_tables(original, entry.suffix, table_options(entry.file, self._settings), limits):
                    builder.table(reading)

        return self._part(entry.file, old, PartFacts(original.name, recipe, entry.stamp, now(), dated), read)

    def _import(self, name: str, old: Part | None) -> PartFacts:
        file, table = IMPORTS + name, self._connections.import_table(name)
        with self._incoming.open("w", encoding="utf-8") as copy:
            copy.write(json.dumps(table.headers) + "\n")
            copy.writelines(
                json.dumps(jsonable([row.number, row.cells, sorted(row.typed)])) + "\n" for row in table.rows
            )
        original = self._keep()

        def read(builder: PartBuilder) -> None:
            with original.open(encoding="utf-8") as lines:
                headers: Sequence[str] = json.loads(next(lines))
                rows = (
                    Row(number, tuple(cells), typed=frozenset(typed)) for number, cells, typed in map(json.loads, lines)
                )
                builder.table(
                    interpret(Table(tuple(headers), rows, notes=table.notes), table_options(file, self._settings))
                )

        return self._part(file, old, PartFacts(original.name, self._recipe(file), (0, 0), now(), date.today()), read)

    @property
    def _incoming(self) -> Path:
        return self._index.originals / "incoming"

    def _keep(self) -> Path:
        """File the copy just made under its hash. The copy is what gets read, so a file that changes meanwhile is harmless."""
        with self._incoming.open("rb") as copy:
            content = hashlib.file_digest(copy, "sha256").hexdigest()
        return self._incoming.replace(self._index.originals / content)

    def _part(self, file: str, old: Part | None, facts: PartFacts, read: Callable[[PartBuilder], None]) -> PartFacts:
        if old and (old.facts.content, old.facts.recipe) == (facts.content, facts.recipe):
            part = replace(old, facts=replace(old.facts, stamp=facts.stamp))
        else:
            writer = PartWriter(self._index, file, self._encoders.embed)
            builder = PartBuilder(file, writer, self._settings)
            read(builder)
            part = Part(writer.id, file, builder.finish(facts))
            self._retired.update([old.id] if old else [])
        self._pending.append(part)
        return part.facts
