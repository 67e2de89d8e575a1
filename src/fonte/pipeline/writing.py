"""The answer's last wording: a language model's if it passes verification, else the quoted one."""

from dataclasses import replace

from fonte.domain.answer import Answer
from fonte.domain.journal import Event
from fonte.errors import OutOfTimeError
from fonte.pipeline.asking import Quoted
from fonte.pipeline.background import Background
from fonte.sources.context import Context


def written(
    quoted: Quoted, model: str | None, background: Background, context: Context, *, shown: bool = True
) -> Answer:
    answer, released = quoted.answer, []

    def release(text: str) -> None:
        if text and shown:
            released.append(text)
            context.journal.tell(Event("text", text=text))

    documents = {evidence.source.file or "" for evidence in answer.evidence if evidence.kind == "passage"}
    is_free = not answer.trace  # the agent has neither answered nor failed
    is_wanted = context.settings.assist.write_facts or (documents and not context.assistant.model_for("answer"))
    if model and is_free and is_wanted:
        from fonte.answering.package import package
        from fonte.answering.verification import Verifier
        from fonte.answering.writing import Refused, Writer

        parts = package(quoted.findings, answer, context.settings.answers)
        if parts.grounds:
            writer = Writer(context.assistant, model, background.prefix(context.view, documents))
            verifier = Verifier(parts, quoted.question, answer.language, context.encoders)
            try:
                with context.journal.stage("write"):
                    text = writer.written(quoted.question, answer.language, parts, verifier, release)
                return replace(answer, answer=text, trace={"written_by": model})
            except (Refused, OutOfTimeError) as refusal:
                answer = replace(answer, trace={"fallback": str(refusal)})
    release("\n\n" * bool(released) + answer.answer)
    return answer
