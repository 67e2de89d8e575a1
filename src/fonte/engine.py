"""Fonte's Python API."""

import os
from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import date
from pathlib import Path
from typing import Self

from fonte.domain.answer import Answer, Hit
from fonte.domain.conversation import Memory
from fonte.domain.plan import Filters
from fonte.domain.report import IngestReport
from fonte.errors import FonteError, SettingsError, UsageError
from fonte.pipeline.asking import answer
from fonte.pipeline.company import check_encoder
from fonte.pipeline.searching import search
from fonte.pipeline.session import Session
from fonte.settings.file import load_settings
from fonte.store.index import Index

_MOST_HITS = 1000


class Fonte:
    """A store of one company's sources. Building it touches nothing, and threads may share it."""

    def __init__(self, store: str | os.PathLike[str] | None = None) -> None:
        self._session = Session(Path(store or os.environ.get("FONTE_STORE") or ".fonte").absolute())

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._session.close()

    def ingest(
        self,
        folder: str | os.PathLike[str],
        *,
        allow_empty: bool = False,
        progress: Callable[[str, int, int], None] | None = None,
    ) -> IngestReport:
        """Bring the store up to date with a folder. `progress` gets the file in hand, files done, files in all."""
        from fonte.curation.audit import graph_warnings
        from fonte.ingest.run import Ingest

        path = Path(folder).resolve()
        if not path.is_dir():
            raise FonteError(f"{folder} is not a folder.")
        settings = load_settings(path)
        index = Index(self._session.store, create=True)
        try:
            check_encoder(index.meta(), settings)
            encoders = self._session.encoders(settings.encoders)
            report = Ingest(index, path, settings, encoders, progress or (lambda *_: None)).run(allow_empty=allow_empty)
        finally:
            index.close()
        try:
            company = self._session.company(quietly=True)
            warnings = [*company.policy.warnings, *graph_warnings(self._session.context_for(company, None))]
        except SettingsError as error:
            warnings = [str(error)]
        return replace(report, warnings=(*report.warnings, *warnings))

    def ask(
        self,
        question: str,
        *,
        user: str | None = None,
        conversation: str | None = None,
        as_of: date | None = None,
        types: Sequence[str] = (),
        languages: Sequence[str] = (),
        files: Sequence[str] = (),
    ) -> Answer:
        """Answer as `user` may see it. `types`, `languages` and `files` limit the documents that are searched."""
        self._session.company()
        state, question = self._session.state, _text(question)
        memory = state.memory(user or "", conversation) if conversation else Memory()
        context = self._session.context(question, user, _filters(types, languages, files), memory.language)
        reply, memory = answer(question, memory, as_of, context)
        if conversation:
            state.add_turn(user or "", conversation, question, reply, memory)
        return reply

    def search(
        self,
        query: str,
        *,
        k: int | None = None,
        user: str | None = None,
        types: Sequence[str] = (),
        languages: Sequence[str] = (),
        files: Sequence[str] = (),
    ) -> list[Hit]:
        """The `k` best passages and products, however poor."""
        if k is not None and not 0 < k <= _MOST_HITS:
            raise UsageError(f"k should be between 1 and {_MOST_HITS}.")
        context = self._session.context(_text(query), user, _filters(types, languages, files))
        return search(_text(query), k or context.settings.retrieval.results, context)


def _text(question: str) -> str:
    """Without what no store can hold: a NUL, or half a character from a terminal in another encoding."""
    return question.encode(errors="replace").decode().replace("\0", " ")


def _filters(*lists: Sequence[str]) -> Filters:
    return Filters(
        *((values.lower(),) if isinstance(values, str) else tuple(map(str.lower, values)) for values in lists)
    )
