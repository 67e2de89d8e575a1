"""The retrieval loop, as a LangGraph graph: sources in parallel, fuse, rerank, grade, rewrite."""

import operator
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Annotated, Any, TypedDict

from fonte.domain.search import Candidate, CandidateSource, Retrieved
from fonte.models.encoders import Encoders
from fonte.patience import Patience
from fonte.ranking.fusion import Ranking, fuse
from fonte.ranking.grade import grade
from fonte.ranking.rerank import Reranker
from fonte.ranking.rewrite import Lexicon, rewrite
from fonte.settings.retrieval import RetrievalSettings

_STEPS_A_ROUND = 5


class Retriever:
    def __init__(self, encoders: Encoders, settings: RetrievalSettings) -> None:
        self._encoders = encoders
        self._settings = settings

    def retrieve(
        self,
        question: str,
        sources: Sequence[CandidateSource],
        *,
        query: str | None = None,
        lexicon: Lexicon | None = None,
        limit: int | None = None,
    ) -> Retrieved:
        """The best round's candidates. Sources are asked `query` and its rewrites; the reranker reads `question`."""
        nothing = Retrieved((), "low", 0.0)
        if not sources:
            return nothing
        settings, graph = self._settings, _graph()
        self._encoders.load()  # a first download must not count against the sources' deadline
        reranker = Reranker(question, self._encoders.score, settings)
        job = _Job(sources, lexicon, limit or settings.results, reranker, settings)
        start = _State(job=job, queries=[query or question], rankings={}, failures={}, ranked=[], best=nothing)
        end: _State = graph.invoke(start, {"recursion_limit": _STEPS_A_ROUND * (settings.rewrites + 2)})
        rewrites = tuple(end["queries"][1:])
        return replace(end["best"], rewrites=rewrites, failures=end["failures"], timings_ms=dict(job.timings_ms))


@dataclass(frozen=True, slots=True)
class _Job:
    """What stays the same over one question's rounds."""

    sources: Sequence[CandidateSource]
    lexicon: Lexicon | None
    limit: int
    reranker: Reranker
    settings: RetrievalSettings
    timings_ms: defaultdict[str, float] = field(default_factory=lambda: defaultdict(float))

    @contextmanager
    def timed(self, stage: str) -> Iterator[None]:
        start = time.perf_counter()
        try:
            yield
        finally:
            self.timings_ms[f"{stage}_ms"] += (time.perf_counter() - start) * 1000


class _State(TypedDict):
    job: _Job
    queries: list[str]  # the first, then its rewrites
    rankings: Annotated[dict[int, Ranking], operator.or_]  # each source's latest, by its place in the job
    failures: Annotated[dict[str, str], operator.or_]
    ranked: list[Candidate]
    best: Retrieved


class _Search(TypedDict):
    job: _Job
    source: int
    query: str


@cache
def _graph() -> Any:
    from langgraph.graph import END, START, StateGraph
    from langgraph.types import Command, Send

    def to_sources(state: _State) -> list[Send]:
        job = state["job"]
        working = [place for place, source in enumerate(job.sources) if source.name not in state["failures"]]
        return [Send("search", _Search(job=job, source=place, query=state["queries"][-1])) for place in working]

    def rewrite_or_end(state: _State) -> Command[Any]:
        query = _rewritten(state)
        searches = [] if query is None else to_sources(state | {"queries": [query]})
        return Command(update={"queries": [*state["queries"], query]}, goto=searches) if searches else Command(goto=END)

    graph = StateGraph(_State)
    graph.add_node("search", _search, input_schema=_Search)
    graph.add_sequence([("fuse", _fuse), ("rerank", _rerank), ("grade", _grade)])
    graph.add_node("rewrite", rewrite_or_end, destinations=("search", END))
    graph.add_conditional_edges(START, to_sources, ["search"])
    graph.add_edge("search", "fuse")
    graph.add_conditional_edges("grade", _needs_rewrite, {True: "rewrite", False: END})
    return graph.compile(name="retrieval")


def _search(state: _Search) -> dict[str, Any]:
    job = state["job"]
    source = job.sources[state["source"]]
    settings, limit = job.settings, max(job.limit, job.settings.candidates)
    patience = Patience(settings.tries, settings.retry_wait_seconds)
    try:
        with job.timed(source.name):
            found = patience.call(
                source.name, settings.deadline_seconds, lambda _: source.search(state["query"], limit)
            )
    except Exception as error:  # whatever a source raises, the others still answer
        return {"failures": {source.name: str(error) or type(error).__name__}}
    return {"rankings": {state["source"]: Ranking(source.side, found)}}


def _fuse(state: _State) -> dict[str, Any]:
    with state["job"].timed("fuse"):
        return {"ranked": fuse([ranking for _, ranking in sorted(state["rankings"].items())], state["job"].settings)}


def _rerank(state: _State) -> dict[str, Any]:
    job = state["job"]
    with job.timed("rerank"):
        return {"ranked": job.reranker.rerank(state["ranked"])[: job.limit]}


def _grade(state: _State) -> dict[str, Any]:
    latest = Retrieved(tuple(state["ranked"]), *grade(state["ranked"], state["job"].settings))
    best = state["best"]
    return {"best": latest if latest.score > best.score or not best.candidates else best}


def _needs_rewrite(state: _State) -> bool:
    return state["best"].grade == "low" and len(state["queries"]) <= state["job"].settings.rewrites


def _rewritten(state: _State) -> str | None:
    job = state["job"]
    if job.lexicon is None:
        return None
    with job.timed("rewrite"):
        return rewrite(state["queries"][-1], state["best"].candidates, job.lexicon, job.settings)
