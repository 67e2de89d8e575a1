"""Chat completions from servers that give every tool call the same index, as Gemini and older Ollamas do."""

from collections.abc import AsyncIterator

from openai.types.chat import ChatCompletionChunk
from pydantic_ai.models.openai import OpenAIChatModel, OpenAIStreamedResponse


class _RenumberedStream(OpenAIStreamedResponse):
    async def validate_chunks(self) -> AsyncIterator[ChatCompletionChunk]:
        numbers: dict[int | None, int] = {}  # by the server's index
        closed: set[int] = set()  # calls whose arguments so far end in a brace
        count = 0
        async for chunk in super().validate_chunks():
            for choice in chunk.choices or ():
                for call in (choice.delta and choice.delta.tool_calls) or ():
                    name, arguments = (call.function.name, call.function.arguments) if call.function else ("", "")
                    text = str(arguments or "").strip()
                    if call.index not in numbers or (name and text.startswith("{") and numbers[call.index] in closed):
                        numbers[call.index] = count = count + 1
                    call.index = numbers[call.index]
                    if text:
                        (closed.add if text.endswith("}") else closed.discard)(call.index)
            yield chunk


class ChatModel(OpenAIChatModel):
    @property
    def streamed_response_cls(self) -> type[OpenAIStreamedResponse]:
        return _RenumberedStream
