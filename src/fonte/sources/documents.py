"""Answers from documents: search what applies, quote what answers, abstain on thin evidence."""

from collections.abc import Sequence
from dataclasses import replace

from fonte.domain.catalogue import IndexedPassage, Node, Volume
from fonte.domain.finding import NOTHING, Finding, say
from fonte.domain.plan import Consult
from fonte.domain.search import CandidateSource, Scope
from fonte.errors import SourceError
from fonte.sources.claims import authority
from fonte.sources.context import Context
from fonte.sources.editions import is_revision
from fonte.sources.facts import MOST_OPTIONS
from fonte.sources.quoting import Quote, around, coverage, eligible, for_subject
from fonte.sources.revisions import reconcile
from fonte.sources.search import DenseSource, KeywordSource
from fonte.sources.shelf import Shelf, shelf_for
from fonte.sources.widened import Widened
from fonte.text.codes import lookup_key
from fonte.text.headers import held
from fonte.text.mentions import DEFINED, codes_in
from fonte.text.phrases import phrasebook
from fonte.text.product_terms import searchable_terms

_QUOTED_PASSAGES = 3
_SCORED_LINES = 6  # of one passage
_AS_GOOD = 1.0  # strength within which authority, not relevance, picks the source


def consult(step: Consult, nodes: Sequence[Node], context: Context) -> Finding:
    if not context.view.passages.exist:
        return NOTHING
    context.consults("documents")
    shelf = shelf_for(nodes, step.words, step.situation, context, priced=step.priced)
    if shelf.outdated:
        return no_revision(step, nodes)
    return _Consultation(step, nodes, shelf, context).run()


def no_revision(step: Consult, nodes: Sequence[Node]) -> Finding:
    detail = step.situation.serial or step.situation.firmware
    return Finding(
        "not_found", (say("no_revision", product=", ".join(node.name for node in nodes), detail=detail),), final=True
    )


class _Consultation:
    def __init__(self, step: Consult, nodes: Sequence[Node], shelf: Shelf, context: Context) -> None:
        self._nodes, self._shelf, self._context, self._view = nodes, shelf, context, context.view
        masked = step.masked
        for word in shelf.names:
            masked = masked.replace(word.text, "", 1)
        revision = step.situation.revision
        # A revision that is not held can still be spoken of, in a history table.
        unheld = (
            (revision,)
            if revision and not any(is_revision(v.edition, revision) for v in shelf.volumes.values())
            else ()
        )
        words = tuple(word for word in step.words if word not in shelf.names)
        self._step = replace(
            step, masked=" ".join(masked.replace(" . ", " ").split()), words=words, anchors=(*step.anchors, *unheld)
        )
        self._ours = {lookup_key(node.name) for node in nodes}
        self._siblings = {
            lookup_key(code) for part in shelf.own for code in shelf.volumes[part].edition.applies_to
        } - self._ours

    def run(self) -> Finding:
        step = self._step
        if not step.anchors:
            scopes = [self._shelf.scope] + (
                [replace(self._view.scope, ids=self._shelf.mentioning)] if self._shelf.mentioning else []
            )
            return self._answer(self._search(scopes), settled=False)
        found, defined = self._anchored()
        if not found:
            return Finding(
                "not_found", (say("not_documented", code=step.anchors[0]),), final=bool(not step.words or self._nodes)
            )
        if defined and not self._nodes:
            found = self._of_named_machine(found)
            if question_back := self._which_machine(found):
                return question_back
        if (
            defined
            and not step.dimensions
            and len({(p.part, p.passage.headings) for p in found}) == len({p.part for p in found})
            and (not step.words or len(found) == len({p.part for p in found}))
        ):
            first = {passage.part: passage for passage in reversed(found)}  # no encoder is needed
            quotes = [Quote(p, around(step, p, eligible(step, p)[0], {}), coverage=1.0) for p in first.values()]
        else:
            quotes = self._search([replace(self._view.scope, ids=frozenset(passage.id for passage in found))])
        return self._answer(quotes, settled=defined)

    def _anchored(self) -> tuple[list[IndexedPassage], bool]:
        """The passages that explain the question's codes or, if none does, that name them."""
        scope, shelf = self._shelf.scope, self._shelf
        lists = [
            [
                m
                for m in self._view.passages.mentions(anchor)
                if m.passage in shelf.mentioning
                or (m.part not in scope.excluded and (scope.parts is None or m.part in scope.parts))
            ]
            for anchor in self._step.anchors
        ]
        shared = set.intersection(*({m.passage for m in found} for found in lists))
        mentions = [m for found in lists for m in found if m.passage in shared] or lists[0]
        mentions = [m for m in mentions if m.part in shelf.own] or mentions
        defining = [m for m in mentions if m.weight == DEFINED]
        found = self._view.passages.load(m.passage for m in (defining or mentions)[:200])
        if self._step.anchors[0].isdigit() and "error" in phrasebook("cues").names(self._step.question):
            # Every table has a 26 somewhere; only one about errors explains error 26.
            found = [passage for passage in found if self._about_errors(passage)]
        return found, bool(defining)

    def _about_errors(self, found: IndexedPassage) -> bool:
        before = (
            self._view.passages.load([found.id - 1])
            if not found.passage.cells or found.passage.table is not None
            else []
        )
        texts = [
            found.passage.headed_text,
            *(p.passage.text for p in before if p.passage.headings == found.passage.headings),
        ]
        terms = {term for text in texts for term in searchable_terms(text, "de")}
        return any("error" in phrasebook("cues").names(text) for text in texts) or any(
            t.startswith("err") for t in terms
        )

    def _machines(self, found: IndexedPassage) -> tuple[str, ...]:
        volume = self._shelf.volumes.get(found.part)
        if volume is None:
            return ()
        codes = volume.edition.applies_to
        return (
            codes
            if volume.listed
            else tuple(c for c in codes if c in self._view.products.known(codes))
            or codes[:1]
            or (volume.title or volume.edition.file,)
        )

    def _of_named_machine(self, found: list[IndexedPassage]) -> list[IndexedPassage]:
        """ "E7 on the band saw" needs no question back."""

        def named(passage: IndexedPassage) -> int:
            volume = self._shelf.volumes.get(passage.part)
            titles = [self._view.graph.node(code).title for code in self._machines(passage)]
            terms = searchable_terms(" ".join([volume.title if volume else "", *titles]), "de")
            return sum(bool(held(word, terms)) for word in self._step.words)

        counts = {passage.part: named(passage) for passage in found}
        return [passage for passage in found if counts[passage.part] == max(counts.values())]

    def _which_machine(self, found: Sequence[IndexedPassage]) -> Finding | None:
        machines = [set(codes) for passage in found if (codes := self._machines(passage))]
        if len({passage.passage.text for passage in found}) < 2 or not any(
            a.isdisjoint(b) for a in machines for b in machines
        ):
            return None
        options = tuple(sorted(set().union(*machines)))[:MOST_OPTIONS]
        return Finding("clarify", (say("which_machine", code=self._step.anchors[0], options=options),), options=options)

    def _search(self, scopes: Sequence[Scope]) -> list[Quote]:
        step, view, context = self._step, self._view, self._context
        sources: list[CandidateSource] = []
        for scope in scopes:
            sources += [
                DenseSource(view.vectors, context.encoders, scope),
                Widened(KeywordSource(view.vectors, scope, context.language), step.words),
            ]
        # "How is it fitted?" says too little without the product's name.
        names = [
            node.product.name for node in self._nodes[:1] if node.product and len(step.words) < 2 and step.procedure
        ]
        question = " ".join([step.masked, *names])
        retrieved = context.retrieve(question, sources, rewrite=True)
        if retrieved.failures and not retrieved.candidates:
            raise SourceError("; ".join(retrieved.failures.values()))
        logits = {candidate.id: candidate.logit for candidate in retrieved.candidates if candidate.logit is not None}
        wholes = [
            Quote(found, found.passage.lines, logits[found.id], self._coverage(found, found.passage.text), bonus)
            for found in view.passages.load(logits)
            if eligible(step, found) and (bonus := self._bonus(found)) is not None
        ]
        best = sorted(wholes, key=lambda quote: -quote.strength)[:_QUOTED_PASSAGES]
        return [self._narrowed(quote, question) for quote in best if quote.strength > best[0].strength - 2.5]

    def _coverage(self, found: IndexedPassage, text: str) -> float:
        volume = self._shelf.volumes.get(found.part)
        translated = volume is not None and volume.edition.language != self._context.language
        return coverage(
            self._step.words,
            " ".join([volume.title if volume else "", *found.passage.headings, text]),
            translated=translated,
        )

    def _bonus(self, found: IndexedPassage) -> float | None:
        """What being about the subject adds to a passage. None when it is about another product."""
        if not self._nodes:
            return 0.0
        passage = found.passage
        headed = {
            lookup_key(code)
            for code in codes_in(" ; ".join([*passage.headings[-1:], *(value for _, value in passage.cells[:1])]))
        }
        named = headed | set(map(lookup_key, codes_in(f"{' ; '.join(passage.headings)} ; {passage.text}")))
        if (
            headed & self._siblings
            and not headed & self._ours
            and not set(map(lookup_key, codes_in(passage.text))) & self._ours
        ):
            return None
        if headed & self._ours and self._siblings and self._step.procedure:
            return 4.0
        if found.part in self._shelf.own or named & self._ours:
            return 0.0
        # A general document may give a product's warranty, never its weight.
        if (
            self._view.products.known(named)
            or self._step.dimensions - {"time", "length"}
            or self._step.dimensions == {"length"}
        ):
            return None
        return -1.5 if self._shelf.own else -0.5

    def _narrowed(self, whole: Quote, question: str) -> Quote:
        step, found = self._step, whole.found
        lines = found.passage.lines
        if len(lines) == 1:
            return for_subject(whole, self._ours, self._siblings)
        covered = {n: self._coverage(found, lines[n].text) for n in eligible(step, found)}
        places = sorted(covered, key=lambda n: -covered[n])[:_SCORED_LINES]
        heading = " > ".join(found.passage.headings[-1:])
        scores = self._context.encoders.score(question, [f"{heading}\n{lines[n].text}".strip() for n in places])
        logits = {
            n: score + 4 * covered[n] + self._line_bonus(lines[n].text) for n, score in zip(places, scores, strict=True)
        }
        best = max(logits, key=lambda n: logits[n])
        chosen = around(step, found, best, logits)
        logit = (whole.logit + max(scores)) / 2 if len(chosen) < len(lines) else max(whole.logit, *scores)
        return Quote(
            found,
            chosen,
            logit,
            (whole.coverage + self._coverage(found, " ".join(line.text for line in chosen))) / 2,
            whole.bonus,
        )

    def _line_bonus(self, line: str) -> float:
        named = set(map(lookup_key, codes_in(line)))
        return 1.5 if named & self._ours else -4.0 if named & self._siblings else 0.0

    def _answer(self, quotes: Sequence[Quote], *, settled: bool) -> Finding:
        context = self._context
        context.notes.append(
            {
                "quotes": [
                    {
                        "file": q.found.source.file,
                        "page": q.found.source.page,
                        "score": round(q.support, 3),
                        "logit_score": round(q.logit + q.bonus, 2),
                        "coverage_score": round(q.coverage, 2),
                    }
                    for q in quotes
                ]
            }
        )
        good = [quote for quote in quotes if settled or quote.support >= context.settings.answers.support]
        if not good:
            return NOTHING
        strongest = max(quote.strength for quote in good)
        order = (
            context.settings.authority.attribute
            if self._step.dimensions - {"time", "torque"}
            else context.settings.authority.procedure
        )

        def rank(quote: Quote) -> tuple[int, float]:
            volume: Volume | None = self._shelf.volumes.get(quote.found.part)
            kind = volume.edition.type if volume else ""
            # A bulletin prevails only on what it amends, which `reconcile` looks for.
            return authority("manual" if kind == "bulletin" else kind, order), -quote.strength

        def competes(quote: Quote) -> bool:
            return quote.strength >= strongest - _AS_GOOD or (
                bool(self._step.dimensions) and quote.coverage >= max(q.coverage for q in good)
            )

        best = min(filter(competes, good), key=rank)
        return reconcile(best, good, self._step, self._shelf, context, named=bool(self._nodes or self._shelf.names))
