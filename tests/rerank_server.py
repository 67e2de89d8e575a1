"""A scripted reranker on loopback, speaking Cohere's `/v2/rerank`. Import `cohere` and `sites`."""

import json

import pytest
from servers import Request, Site


class ScriptedReranker:
    """`score` takes a document's text and its place, and returns its relevance."""

    def __init__(self, site: Site) -> None:
        self.site = site
        self.score = lambda text, place: 1 / (place + 1)
        site.routes["/v2/rerank"] = self._reply

    @property
    def requests(self) -> list[dict]:
        return [json.loads(request.body) for request in self.site.requests]

    def toml(self, more: str = "") -> str:
        return f'\n[cohere]\nbase_url = "{self.site.url}"\n{more}\n'

    def _reply(self, request: Request) -> dict:
        documents = json.loads(request.body)["documents"]
        results = [{"index": place, "relevance_score": self.score(text, place)} for place, text in enumerate(documents)]
        results.sort(key=lambda result: -result["relevance_score"])
        return {"id": "1", "results": results, "meta": {"billed_units": {"search_units": 1}}}


@pytest.fixture
def cohere(sites) -> ScriptedReranker:
    return ScriptedReranker(sites())
