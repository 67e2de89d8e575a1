"""`fonte ask`, `fonte chat` and `fonte search`."""

import json
import uuid
from collections.abc import Callable
from datetime import datetime
from pathlib import Path
from typing import Annotated, Any

import typer

from fonte.cli.common import DEFAULT_STORE, AsJson, Store, User, batch_lines, opened, show, show_json
from fonte.domain.answer import Answer
from fonte.errors import UsageError

app = typer.Typer()

Question = Annotated[str | None, typer.Argument(show_default=False)]
Batch = Annotated[
    Path | None, typer.Option(metavar="FILE", help="JSON Lines with id and question; - is standard input.")
]
Conversation = Annotated[str | None, typer.Option(metavar="ID", help="Go on with this conversation.")]
Explain = Annotated[bool, typer.Option("--explain", help="Also show the route, timings and scores.")]
Types = Annotated[list[str] | None, typer.Option("--type", help="Only documents of this type. May be repeated.")]
Languages = Annotated[list[str] | None, typer.Option("--language", help="Only documents in this language.")]
Files = Annotated[list[str] | None, typer.Option("--file", help="Only files that match this pattern.")]


@app.command()
def ask(
    question: Question = None,
    user: User = None,
    conversation: Conversation = None,
    as_of: Annotated[
        datetime | None,
        typer.Option(
            formats=["%Y-%m-%d"], metavar="DATE", help="Use the relations and documents in force on that day."
        ),
    ] = None,
    types: Types = None,
    languages: Languages = None,
    files: Files = None,
    batch: Batch = None,
    explain: Explain = False,
    as_json: AsJson = False,
    store: Store = DEFAULT_STORE,
) -> None:
    """Answer a question, with a citation for every statement."""
    with opened(store) as fonte:

        def reply(line: dict[str, Any]) -> Answer:
            asker, thread = line.get("user") or user, line.get("conversation") or conversation
            return fonte.ask(
                line["question"],
                user=str(asker) if asker else None,
                conversation=str(thread) if thread else None,
                as_of=as_of.date() if as_of else None,
                types=types or (),
                languages=languages or (),
                files=files or (),
            )

        if _is_batch(question, batch) and batch:
            _each_line(batch, lambda line: reply(line).to_dict())
        elif as_json:
            show_json(reply({"question": question}))
        else:
            show_answer(reply({"question": question}), explain=explain)


@app.command()
def chat(
    user: User = None, conversation: Conversation = None, explain: Explain = False, store: Store = DEFAULT_STORE
) -> None:
    """Ask one question after another. An empty line ends."""
    conversation = conversation or uuid.uuid4().hex[:8]
    with opened(store) as fonte:
        show(f"Conversation {conversation}. An empty line ends it.", dim=True)
        try:
            while question := input("> ").strip():
                try:
                    show_answer(fonte.ask(question, user=user, conversation=conversation), explain=explain)
                except UsageError as error:
                    show(str(error), err=True)
        except EOFError:
            show()


@app.command()
def search(
    question: Question = None,
    k: Annotated[int | None, typer.Option("-k", help="How many hits. Default: 10.")] = None,
    user: User = None,
    types: Types = None,
    languages: Languages = None,
    files: Files = None,
    batch: Batch = None,
    as_json: AsJson = False,
    store: Store = DEFAULT_STORE,
) -> None:
    """Rank passages and products. Search never abstains."""
    with opened(store) as fonte:

        def reply(line: dict[str, Any]) -> dict[str, Any]:
            asker = line.get("user") or user
            filters: dict[str, Any] = {"types": types or (), "languages": languages or (), "files": files or ()}
            return {"hits": fonte.search(line["question"], k=k, user=str(asker) if asker else None, **filters)}

        if _is_batch(question, batch) and batch:
            _each_line(batch, reply)
        elif as_json:
            show_json({"id": None, **reply({"question": question})})
        else:
            for hit in reply({"question": question})["hits"]:
                show(f"{hit.score:.2f}  {hit.id}  ({hit.source})", bold=True)
                show(f"      {hit.text[:240]}")


def _is_batch(question: str | None, batch: Path | None) -> bool:
    if (question is None) == (batch is None):
        raise UsageError("Give either a question or --batch FILE.")
    return batch is not None


def _each_line(batch: Path, reply: Callable[[dict[str, Any]], dict[str, Any]]) -> None:
    """A line that cannot be asked gets an error in its place, and the others are still answered."""
    faults = []
    for line in batch_lines(batch):
        try:
            if not isinstance(line.get("question"), str):
                raise UsageError('Expected a JSON object such as {"id": "1", "question": "..."}.')
            show_json({"id": line["id"], **reply(line)})
        except UsageError as error:
            show_json({"id": line["id"], "error": str(error)})
            faults.append(f"{line['id']}: {error}")
    if faults:
        raise UsageError(f"{len(faults)} of the lines could not be asked. The first is {faults[0]}")


def show_answer(answer: Answer, *, explain: bool = False) -> None:
    show(answer.answer, fg=None if answer.status == "answered" else "yellow")
    for conflict in answer.conflicts:
        others = "; ".join(
            f"{claim.value} ({claim.source})" for claim in conflict.claims if claim != conflict.prevailed
        )
        show(f"  ≠ {others}: {conflict.why}", fg="yellow")
    for evidence in answer.evidence:
        if f"[{evidence.n}]" in answer.answer:
            show(f"  [{evidence.n}] {evidence.source}", dim=True)
    if explain:
        timings = ", ".join(
            f"{key.removesuffix('_ms')} {ms} ms" for key, ms in answer.trace.items() if key.endswith("_ms")
        )
        show(f"\nstatus  {answer.status}\nroute   {' > '.join(answer.route)}\ntime    {timings}")
        for step in answer.trace["steps"]:
            show(f"        {json.dumps(step, ensure_ascii=False)}")
