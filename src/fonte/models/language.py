"""One language model behind an OpenAI-compatible endpoint."""

import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from queue import Empty, SimpleQueue
from typing import TYPE_CHECKING, Any

from fonte.deadline import excused, remaining, sparing
from fonte.errors import SourceError, TransientError
from fonte.pacing import step_aside
from fonte.patience import Patience
from fonte.secrets import Secrets
from fonte.settings.models import Model

if TYPE_CHECKING:
    from openai import OpenAI

Message = dict[str, Any]  # in OpenAI's chat format
CHARACTERS_A_TOKEN = 4
_LONGEST_TOKEN = 16  # characters, on average; a reply past that has ignored its limit
_PATIENCE = Patience(tries=2)


class Unfinished(SourceError):
    """The server works, but this reply is of no use."""


class ToolsRefused(Unfinished):
    """The server or the model takes no tools."""


@dataclass(frozen=True)
class ToolSpec:
    name: str
    description: str
    parameters: dict[str, Any]  # a JSON schema


@dataclass(frozen=True)
class ToolCall:
    id: str
    name: str
    arguments: str  # JSON text as the model wrote it, not validated


@dataclass(frozen=True)
class Turn:
    text: str
    calls: tuple[ToolCall, ...]
    message: Message  # for the history, with what the provider needs echoed


@dataclass
class Usage:
    """Estimated from the text, until the server gives its own count."""

    input_tokens: int = 0
    output_tokens: int = 0
    cached_tokens: int = 0


@dataclass(frozen=True)
class Prompt:
    messages: Sequence[Message]
    schema: dict[str, Any] | None = None
    tools: Sequence[ToolSpec] = ()
    reply_tokens: int | None = None
    usage: Usage = field(default_factory=Usage)
    calls: dict[int, dict[str, str]] = field(default_factory=dict)

    @property
    def tokens(self) -> int:
        return sum(len(str(message["content"])) for message in self.messages) // CHARACTERS_A_TOKEN + 1


class LanguageModel:
    def __init__(self, name: str, settings: Model) -> None:
        self.name, self.settings = name, settings
        self.resting_until = 0.0  # on the monotonic clock
        self.trials: dict[str, bool] = {}  # by role
        self._secrets = Secrets(f"models.{name}")
        self._lines = threading.Semaphore(settings.at_once)

    def close(self) -> None:
        if "_client" in self.__dict__:
            self._client.close()

    def listed(self) -> list[str]:
        """The models that the server says it has."""
        with self._secrets.guard(_explained):
            return [model.id for model in self._client.models.list().data]

    def reply(self, prompt: Prompt) -> Iterator[str]:
        """The reply's fragments. One that stalls, breaks off or runs on ends in a SourceError."""
        with excused(), self._secrets.guard(_explained):
            _ = self._client  # importing the SDK must not count against the deadline
        step_aside()
        left = remaining()
        if not self._lines.acquire(timeout=left and sparing(left)):
            raise self._late()
        try:
            yield from self._reply(prompt, sparing(self.settings.seconds))
        finally:
            self._lines.release()

    def _late(self) -> Unfinished:
        """No fault of the model's, so it is not left alone for other questions."""
        return Unfinished(f"models.{self.name}: no whole reply by the question's deadline")

    def _reply(self, prompt: Prompt, seconds: float) -> Iterator[str]:
        fragments: SimpleQueue[str | SourceError | None] = SimpleQueue()
        abandoned = threading.Event()

        def read() -> None:
            try:
                with self._secrets.guard(_explained):
                    for fragment in self._fragments(prompt, abandoned):
                        fragments.put(fragment)
                fragments.put(None)
            except SourceError as error:
                fragments.put(error)

        if not seconds:
            raise self._late()
        deadline = time.monotonic() + seconds
        # A server that drips bytes never trips a socket's timeout, so the deadline is kept from outside.
        threading.Thread(target=read, name=f"fonte-{self.name}", daemon=True).start()
        try:
            while (item := fragments.get(timeout=max(deadline - time.monotonic(), 0))) is not None:
                if isinstance(item, SourceError):
                    raise item
                yield item
                step_aside()
        except Empty:
            if seconds < self.settings.seconds:
                raise self._late() from None
            raise SourceError(f"models.{self.name}: no whole reply within {self.settings.seconds:g} s") from None
        finally:
            abandoned.set()

    @cached_property
    def _client(self) -> "OpenAI":
        from openai import Omit, OpenAI

        key = self._secrets.expand(self.settings.api_key)
        self._secrets.remember(key)
        # The SDK would otherwise send the OPENAI_* variables to whichever server is configured.
        unset: dict[str, Any] = {"OpenAI-Organization": Omit(), "OpenAI-Project": Omit()}
        url, seconds = self._secrets.expand_url(self.settings.base_url), self.settings.seconds
        return OpenAI(base_url=url, api_key=key or "none", timeout=seconds, max_retries=0, default_headers=unset)

    def _fragments(self, prompt: Prompt, abandoned: threading.Event) -> Iterator[str]:
        usage, characters, ending = prompt.usage, 0, None
        with _PATIENCE.call(self.name, self.settings.seconds, lambda _: self._opened(prompt)) as stream:
            usage.input_tokens = prompt.tokens
            for chunk in stream:
                if abandoned.is_set():
                    return
                for choice in (chunk.choices or ())[:1]:
                    ending = choice.finish_reason or ending
                    for call in (choice.delta and choice.delta.tool_calls) or ():
                        made = prompt.calls.setdefault(call.index, {"id": "", "name": "", "arguments": ""})
                        made["id"], made["name"] = made["id"] or call.id, made["name"] or call.function.name
                        made["arguments"] += call.function.arguments or ""
                    if text := choice.delta and choice.delta.content:
                        characters += len(text)
                        usage.output_tokens = characters // CHARACTERS_A_TOKEN + 1
                        yield text.encode(errors="replace").decode()
                if characters > self.settings.reply_tokens * _LONGEST_TOKEN:
                    raise Unfinished("the reply ran past reply_tokens")
                _count(chunk.usage, usage)
        if ending is None:
            raise SourceError("the reply broke off")
        if ending in ("length", "content_filter"):
            raise Unfinished("the reply ran past reply_tokens" if ending == "length" else "the reply was filtered")

    def _opened(self, prompt: Prompt) -> Any:
        settings = self.settings
        request: dict[str, Any] = {"messages": prompt.messages, "stream_options": {"include_usage": True}}
        if prompt.schema:
            shape = {"name": prompt.schema["title"].strip("_"), "schema": prompt.schema, "strict": True}
            request["response_format"] = {"type": "json_schema", "json_schema": shape}
        if prompt.tools:
            request["tools"] = [{"type": "function", "function": vars(tool)} for tool in prompt.tools]
        try:
            return self._client.chat.completions.create(
                model=settings.model,
                stream=True,
                temperature=settings.temperature,
                max_completion_tokens=prompt.reply_tokens or settings.reply_tokens,
                extra_body=settings.options,
                **request,
            )
        except Exception as error:
            raise _explained(error) from None


def _count(given: Any, usage: Usage) -> None:
    with suppress(AttributeError, TypeError, ValueError, OverflowError):  # most chunks have no count
        usage.input_tokens, usage.output_tokens = abs(int(given.prompt_tokens)), abs(int(given.completion_tokens))
        usage.cached_tokens = min(abs(int(given.prompt_tokens_details.cached_tokens)), usage.input_tokens)


def _explained(error: Exception) -> SourceError:
    """Never the server's own words: they may repeat the prompt, or the key."""
    from openai import APIConnectionError, APIStatusError

    if isinstance(error, APIStatusError):
        status = error.status_code
        kind = TransientError if status == 429 or status >= 500 else Unfinished if status == 400 else SourceError
        return kind(f"HTTP {status}")
    if isinstance(error, APIConnectionError):
        return SourceError("the server cannot be reached")
    return SourceError(f"the reply cannot be read ({type(error).__name__})")
