"""Who studies, and with what: a store is optional."""

from dataclasses import dataclass
from pathlib import Path

from fonte.domain.canvas import Canvas
from fonte.errors import UsageError
from fonte.pipeline.access import principal_of
from fonte.pipeline.session import Session
from fonte.settings.file import Settings
from fonte.sources.context import Context
from fonte.store.place import INDEX_FILE, SHARED_FILE
from fonte.study.library import Library
from fonte.study.marks import MarkedCanvas
from fonte.study.palette import Palette
from fonte.study.progress import Progress


@dataclass(frozen=True)
class Learner:
    settings: Settings
    progress: Progress
    context: Context | None = None
    folder: Path | None = None  # the ingested one

    @staticmethod
    def of(session: Session, user: str | None) -> "Learner":
        if not any((session.store / file).is_file() for file in (INDEX_FILE, SHARED_FILE)):
            if user:
                raise UsageError(f"There is no store at {session.store}, and so no user {user!r:.40}.")
            return Learner(Settings(), Progress(None))
        company = session.company()
        principal = principal_of(user, company.settings)
        progress = Progress(session.state.episodes, principal.owner)
        return Learner(company.settings, progress, session.context_for(company, principal), company.folder.resolve())

    def library(self, canvas: Canvas, path: Path, palette: Palette) -> Library:
        marked = MarkedCanvas(canvas, palette, self.settings.limits)
        return Library(marked, path, self.settings.limits, self.context, self.folder)
