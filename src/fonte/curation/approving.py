"""Saves an approved answer, open to no more roles than what it was made from."""

import io
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

from fonte.curation.folder import Folder, RefusedChangeError
from fonte.curation.questions import question_id
from fonte.domain.conversation import Memory
from fonte.domain.plan import Principal
from fonte.errors import UnreadableError
from fonte.ingest.approved import FOLDER, SUFFIX, Approved, load_approved, sources_of
from fonte.parser.clauses import split_clauses
from fonte.parser.reading import Reading
from fonte.pipeline.asking import quoted
from fonte.pipeline.company import Company
from fonte.pipeline.precedence import overriding_value
from fonte.pipeline.searching import search
from fonte.sources.context import Context
from fonte.text.quantities import find_quantities
from fonte.text.sentences import split_sentences
from fonte.text.words import text_terms, wording_key

_HITS, _TELLING_TERMS, _COPIED_SHARE = 10, 4, 0.8
_RELEASE = 'To open it further, release it ("release": true).'


@dataclass(frozen=True)
class _Basis:
    """What an answer was made from."""

    sources: frozenset[str]  # files that it goes on depending on
    answers: frozenset[str]  # files of earlier approved answers
    guards: tuple[tuple[str, ...], ...]  # lists of roles, each to be met

    def is_open_to(self, role: str, company: Company) -> bool:
        principal = Principal(roles=frozenset({role.casefold()} - {"*"}))
        files = set(company.view(principal).files.values())
        return self.sources | self.answers <= files and all(map(principal.may, self.guards))


def approve(
    draft: Approved, company: Company, context: Context, folder: Folder, *, based_on: str = "", release: bool = False
) -> Approved:
    """It takes the place of any earlier answer to the same question that the administrator may read.

    `based_on` is the question that the draft's was reworded from. `context` is the administrator's.
    """
    _check_gives_way(draft, context)
    if not release:
        basis = _basis(draft, based_on, company, context)
        draft = draft.model_copy(
            update={"roles": _roles(draft.roles, basis, company), "sources": tuple(sorted(basis.sources))}
        )
    name, content = draft.saved(question_id(draft.question))
    earlier = dict(_saved(draft.question, company, context.principal))
    if earlier.pop(f"{FOLDER}/{name}", None) != draft.model_copy(update={"file": name}):
        folder.put(f"{FOLDER}/{name}", io.BytesIO(content))
    for file in earlier:
        folder.remove(file)
    return draft


def _check_gives_way(draft: Approved, context: Context) -> None:
    whole = Reading(draft.question, context.language, context.view)
    clauses = [Reading(text, context.language, context.view) for text in split_clauses(whole)]
    if name := overriding_value(draft.answer, clauses, whole.subjects, context):
        raise RefusedChangeError(
            f"This would never be given: a product's {name.replace('_', ' ')} comes from its live query or its column, "
            "under their roles. Change it there, and leave it out of approved questions and answers."
        )


def _basis(draft: Approved, based_on: str, company: Company, context: Context) -> _Basis:
    view, questions = context.view, {draft.question, based_on} - {""}
    keys, cited, guards = set(map(wording_key, questions)), set[str](), []
    cited.update(_copied_from(draft.answer, context))
    for question in questions:
        answer = quoted(question, Memory(), None, context).answer
        cited.update(near.source.file or "" for near in answer.related if _figures(near.text) & _figures(draft.answer))
        for evidence in answer.evidence:
            cited.add(evidence.source.file or "")
            if query := view.settings.live.get(evidence.source.query or ""):
                guards.append(query.roles)
        products = (node.product for node in Reading(question, context.language, view).subjects if node.product)
        public = company.view(Principal()).products
        cited.update(product.source.file or "" for product in products if not public.known([product.code]))
        for _, pending in _saved(question, company, context.principal):  # it may not be ingested yet
            cited.update(pending.sources if pending else ())
            guards.append(pending.roles if pending else ())
    answers = set[str]()
    for part in view.contents.approved:
        same = wording_key(part.facts.title) in keys or part.facts.understood["answer"] == draft.answer
        if same or part.file in cited:
            answers.add(part.file)
            cited.update(sources_of(part.facts))
    return _Basis(frozenset(cited.intersection(view.files.values()) - answers), frozenset(answers), tuple(guards))


def _copied_from(answer: str, context: Context) -> Iterator[str]:
    """The files of passages that hold nearly every word of one of its sentences."""
    sentences = [terms for text in split_sentences(answer) if len(terms := text_terms(text)) >= _TELLING_TERMS]
    for hit in search(answer[: context.settings.limits.question_chars], _HITS, context) if sentences else ():
        held = text_terms(hit.text)
        if any(len(terms & held) >= _COPIED_SHARE * len(terms) for terms in sentences):
            yield hit.source.file or ""


def _figures(text: str) -> set[float]:
    return {quantity.low for quantity in find_quantities(text) if quantity.unit}


def _roles(wanted: tuple[str, ...], basis: _Basis, company: Company) -> tuple[str, ...]:
    """With none wanted, all those to which the basis is open."""
    if basis.is_open_to("*", company):
        return wanted
    if wider := [role for role in wanted if not basis.is_open_to(role, company)]:
        raise RefusedChangeError(f'Its sources or the earlier answer are closed to the role "{wider[0]}". {_RELEASE}')
    settings = company.settings
    held = [*(user.roles for user in settings.users.values()), *(settings.jwt.roles.values() if settings.jwt else ())]
    known = {role.casefold() for roles in (*held, *basis.guards) for role in roles}
    if not (roles := wanted or tuple(role for role in sorted(known) if basis.is_open_to(role, company))):
        raise RefusedChangeError(f"No one role opens all of its sources and the earlier answer. {_RELEASE}")
    return roles


def _saved(question: str, company: Company, principal: Principal) -> Iterator[tuple[str, Approved | None]]:
    """The folder's files for this question, less those whose roles the principal lacks. None for a damaged one."""
    for path in (company.folder / FOLDER).glob(f"{question_id(question)}-*{SUFFIX}"):
        found = None
        with suppress(UnreadableError, OSError):
            found = load_approved(path)
        if not found or principal.may(found.roles):
            yield f"{FOLDER}/{path.name}", found
