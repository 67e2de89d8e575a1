"""The open store: keeps the company current, and builds each question's context."""

import logging
import threading
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from fonte.domain.journal import Journal
from fonte.domain.plan import Filters, Principal
from fonte.domain.search import CandidateSource, Retrieved, Strategy
from fonte.errors import UsageError
from fonte.models.assistant import Assistant
from fonte.models.encoders import Encoders
from fonte.models.language import LanguageModel
from fonte.pipeline.access import principal_of
from fonte.pipeline.company import Company
from fonte.pipeline.retrieval import Retriever
from fonte.pipeline.web import web_lookup
from fonte.settings.file import Settings
from fonte.settings.retrieval import EncoderSettings
from fonte.sources.context import Context
from fonte.sources.widened import StoreLexicon
from fonte.store.index import Index
from fonte.store.state import State
from fonte.text.glossary import detect_language

log = logging.getLogger("fonte")


class Session:
    def __init__(self, store: Path) -> None:
        self.store, self.state = store, State(store)
        self._index: Index | None = None
        self._company: Company | None = None
        self._encoders: dict[EncoderSettings, Encoders] = {}
        self._models: dict[str, LanguageModel] = {}
        self._lock = threading.RLock()

    def close(self) -> None:
        with self._lock:
            for part in (
                self._company and self._company.connections,
                self._index,
                self.state,
                *self._encoders.values(),
                *self._models.values(),
            ):
                if part:
                    part.close()
            self._index = self._company = None
            self._models.clear()

    def encoders(self, settings: EncoderSettings) -> Encoders:
        with self._lock:
            return self._encoders.setdefault(settings, self._encoders.get(settings) or Encoders(settings))

    def assistant(self, settings: Settings, journal: Journal) -> Assistant:
        with self._lock:
            for name, model in settings.models.items():
                if name not in self._models or self._models[name].settings != model:
                    self._models[name] = LanguageModel(name, model)
            return Assistant(
                {name: self._models[name] for name in settings.models}, settings.assist, self.state, journal
            )

    def company(self, *, quietly: bool = False) -> Company:
        with self._lock:
            self._index = self._index or Index(self.store)
            if self._company is None or not self._company.is_current():
                if self._company:
                    self._company.connections.close()
                self._company = None  # if the new settings are broken, the old ones must not go on answering
                company = Company(self._index)
                warnings = company.policy.warnings
                for warning in () if quietly else warnings:
                    log.warning("%s", warning)
                self._company = company
            return self._company

    def context(
        self,
        question: str,
        user: str | None,
        filters: Filters,
        usual_language: str = "",
        *,
        strategy: Strategy | None = None,
        journal: Journal | None = None,
    ) -> Context:
        company = self.company()
        settings = company.settings
        if not question.strip():
            raise UsageError("The question is empty.")
        if len(question) > settings.limits.question_chars:
            raise UsageError(
                f"The question is longer than {settings.limits.question_chars} characters (limits.question_chars)."
            )
        language = detect_language(question, usual_language or settings.answers.language or "en")
        return self.context_for(
            company, principal_of(user, settings), language, filters, strategy=strategy, journal=journal
        )

    def context_for(
        self,
        company: Company,
        principal: Principal | None,
        language: str = "en",
        filters: Filters | None = None,
        *,
        strategy: Strategy | None = None,
        journal: Journal | None = None,
    ) -> Context:
        """With no principal, the context of whoever runs the store."""
        view, encoders = company.view(principal), self.encoders(company.settings.encoders)
        view.graph.proposals = self.state.proposals
        retriever = Retriever(encoders, company.settings.retrieval)

        def retrieve(
            question: str, sources: Sequence[CandidateSource], *, rewrite: bool = False, limit: int | None = None
        ) -> Retrieved:
            found = retriever.retrieve(question, sources, lexicon=StoreLexicon(view) if rewrite else None, limit=limit)
            timings = {stage: round(ms, 1) for stage, ms in found.timings_ms.items()}
            outcome = {"grade": found.grade, "score": round(found.score, 3), "rewrites": len(found.rewrites)}
            context.notes.append(
                {"retrieval": outcome | timings, **({"failed": sorted(found.failures)} if found.failures else {})}
            )
            return found

        decisions, journal = cache(self.state.decisions), journal or Journal()
        assistant = self.assistant(company.settings, journal)
        context = Context(
            view,
            principal or Principal(),
            language,
            encoders,
            retrieve,
            company.connections,
            decisions,
            assistant,
            journal,
        )
        context.filters, context.web = filters or Filters(), web_lookup(company.settings)
        return context
