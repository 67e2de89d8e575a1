"""A scripted language model on loopback, speaking OpenAI's streamed chat protocol. Import `model` and `sites`."""

import json
from collections.abc import Callable, Iterator

import pytest
from servers import Request, Response, Site

EVENTS = {"Content-Type": "text/event-stream"}


def chunk(text: str | None = None, finish: str | None = None, usage: dict | None = None) -> str:
    choices = [] if usage else [{"index": 0, "delta": {"content": text} if text else {}, "finish_reason": finish}]
    body = {"id": "1", "object": "chat.completion.chunk", "created": 0, "model": "scripted", "choices": choices}
    return f"data: {json.dumps(body | {'usage': usage})}\n\n"


def streamed(text: str, *, cached: int = 0) -> Iterator[str]:
    yield from (chunk(text[start : start + 7]) for start in range(0, len(text), 7))
    yield chunk(finish="stop")
    details = {"prompt_tokens_details": {"cached_tokens": cached}}
    yield chunk(usage={"prompt_tokens": 100, "completion_tokens": 20, "total_tokens": 120, **details})
    yield "data: [DONE]\n\n"


def delta(finish: str | None = None, **fields: object) -> str:
    return f"data: {json.dumps({'choices': [{'index': 0, 'delta': fields, 'finish_reason': finish}]})}\n\n"


def calling(*calls: tuple[str, dict | str], text: str = "") -> Response:
    """A reply that calls tools, each given as its name and arguments. A string is sent as it is."""

    def events() -> Iterator[str]:
        yield chunk(text)
        for index, (name, arguments) in enumerate(calls):
            written = arguments if isinstance(arguments, str) else json.dumps(arguments)
            head = {"id": f"call_{index}", "type": "function", "function": {"name": name, "arguments": ""}}
            yield delta(tool_calls=[{"index": index, **head}])
            for start in range(0, len(written), 20):
                yield delta(tool_calls=[{"index": index, "function": {"arguments": written[start : start + 20]}}])
        yield chunk(finish="tool_calls")
        yield chunk(usage={"prompt_tokens": 100, "completion_tokens": 20, "total_tokens": 120})
        yield "data: [DONE]\n\n"

    return Response(events(), headers=EVENTS)


class ScriptedModel:
    """`script` takes a request's JSON and returns text, a dict to send as JSON text, or a Response, as of `calling`."""

    def __init__(self, site: Site) -> None:
        self.site, self.url = site, f"{site.url}/v1"
        self.script: Callable[[dict], object] = lambda request: ""
        site.routes["/v1/chat/completions"] = self._reply
        site.routes["/v1/models"] = {"object": "list", "data": [{"id": "scripted", "object": "model"}]}

    @property
    def requests(self) -> list[dict]:
        return [json.loads(request.body) for request in self.site.requests if request.body]

    def toml(self, name: str = "small", more: str = "") -> str:
        return f'\n[models.{name}]\nbase_url = "{self.url}"\nmodel = "scripted"\n{more}\n'

    def _reply(self, request: Request) -> Response:
        reply = self.script(json.loads(request.body))
        if isinstance(reply, Response):
            return reply
        return Response(streamed(reply if isinstance(reply, str) else json.dumps(reply)), headers=EVENTS)


def form_of(request: dict) -> str | None:
    """The name of the form that a request asks for, which tells its role. None for prose."""
    return request.get("response_format", {}).get("json_schema", {}).get("name")


@pytest.fixture
def model(sites) -> ScriptedModel:
    return ScriptedModel(sites())
