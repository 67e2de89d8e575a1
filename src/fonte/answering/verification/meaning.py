"""Checks a sentence's words: it negates, orders and relates as its evidence does, and adds no claim."""

from collections.abc import Sequence

from fonte.answering.verification.evidence import ReadGround
from fonte.answering.verification.figures import stretches
from fonte.answering.verification.lexicon import wordings
from fonte.answering.verification.reading import COMMA, Reading, Token, content, cues, keys_of, split
from fonte.models.encoders import Encoders
from fonte.text.codes import canonical
from fonte.text.words import is_han

_PAIRS = """on off, open closed, tight loose, rise fall, high low, clockwise anticlockwise, left right, inner outer,
hot cold, connect disconnect, insert remove, wet dry, inlet outlet, front rear, must may, customer seller, net gross,
working calendar, half double"""
_OPPOSITE = {f"^{a}": f"^{b}" for pair in _PAIRS.split(",") for a, b in (pair.split(), pair.split()[::-1])}
_NEVER_ADDED = {"^half", "^double", "^free", "^always", "^stocked", "^working", "^calendar", "^net", "^gross", "^may"}
_OWNED_BY_SOURCE = {"has_spare_part", "has_accessory"}
_SYMMETRIC = {"compatible_with", "equivalent_to"}
_SAME_WORD = 0.85  # cosine of two words
_MOST_UNKNOWN = 6  # words of a sentence that only the encoder can vouch for


def sense_fault(said: Reading, cited: Sequence[ReadGround]) -> str | None:
    clauses = [clause for ground in cited for clause in ground.claim.clauses]
    everything = frozenset().union(*(ground.keys for ground in cited))
    labels = keys_of([token for ground in cited for token in ground.labels])
    for clause in said.clauses:
        telling = [token for token in content(clause) if not token.keys & labels] or content(clause)
        overlaps = [sum(bool(token.keys & keys_of(other)) for token in telling) for other in clauses]
        best = [other for other, overlap in zip(clauses, overlaps, strict=True) if overlap == max(overlaps) > 0]
        if clause[0].negated and not any(other[0].negated for other in clauses):
            return "adds a negation"
        if best and all(other[0].negated != clause[0].negated for other in best):
            return "adds a negation" if clause[0].negated else "drops a negation"
        for token in telling if not clause[0].negated else ():
            sources = [other for other in clauses if token.keys & keys_of(other) and not token.keys & labels]
            if token.kind == "word" and sources and all(other[0].negated for other in sources):
                return "drops a negation"
        if best and all(other[0].order != clause[0].order and (other[0].order or _ordered(clauses)) for other in best):
            return "changes what comes before and after"
        keys = keys_of(clause)
        for one, other in (("?above", "?below"), ("?below", "?above")):
            if one in keys and best and all(keys_of(c) & {one, other} == {other} and not _bounds(c) for c in best):
                return "says the opposite of its evidence"
        for pole in keys & _OPPOSITE.keys():
            opposed = [_OPPOSITE[pole] in found and pole not in found for found in map(keys_of, best)]
            unsaid = _OPPOSITE[pole] in everything and pole not in everything
            if _OPPOSITE[pole] not in keys and (unsaid or (opposed and all(opposed))):
                return "says the opposite of its evidence"
    if said.keys & _NEVER_ADDED - everything:
        return "adds a claim"
    return _hedge_fault(said, cited) or next(filter(None, (_link_fault(said, ground) for ground in cited)), None)


def _bounds(clause: Sequence[Token]) -> bool:
    return any(token.bound for token in clause)


def _ordered(clauses: Sequence[Sequence[Token]]) -> bool:
    return any(clause[0].order for clause in clauses)


def _named(said: Reading, code: str) -> list[Token]:
    """The tokens of a code, which may have a brand before it, or be a plain word."""
    tokens = content(Reading(code, said.language).tokens)
    wanted = keys_of([token for token in tokens if token.figure] or tokens) | {f"={canonical(code)}"}
    return [token for token in said.tokens if token.keys & wanted]


def _hedge_fault(said: Reading, cited: Sequence[ReadGround]) -> str | None:
    ends = {g: found[0] for g in cited if g.ground.link and (found := _named(said, g.ground.link.answer))}
    near = stretches(said.tokens, sorted(set(ends.values()), key=lambda token: token.start))
    for ground in (ground for ground in cited if ground.ground.hedged):
        alone = ground in ends and not all(other.ground.hedged for other in cited)
        if "?hedge" not in cues(near[ends[ground]] if alone else said.tokens):
            return f"drops the hedge of evidence {ground.ground.n}"
    return None


def _link_fault(said: Reading, ground: ReadGround) -> str | None:
    if not (link := ground.ground.link):
        return None
    relations = {name for names, _, _ in wordings("relations", said.language).find(said.text) for name in names}
    if not _named(said, link.answer) or link.relation not in relations:
        return f"does not state the relation of evidence {ground.ground.n}"
    if link.relation in _SYMMETRIC:
        return None
    ends = (link.source, link.target) if link.relation in _OWNED_BY_SOURCE else (link.target, link.source)
    owners, members = (_named(said, end) for end in ends)
    placed = sorted([*owners, *members], key=lambda token: token.start)
    verdicts = []
    for names, start, end in wordings("cues", said.language).find(said.text):
        following = [token for token in placed if token.start >= end][:1]
        preceding = [token for token in placed if token.end <= start][-1:]
        if "member_follows" in names:
            verdicts += [token in members for token in following]
        elif names & {"owner_follows", "owner_precedes"}:
            verdicts += [token in owners for token in (following if "owner_follows" in names else preceding)]
    # Where no wording shows the direction, the ends must come in the evidence's order.
    right = verdicts[0] if verdicts else placed[-1] in _named(said, link.answer)
    return None if right else "reverses a relation"


def word_fault(said: Reading, cited: Sequence[ReadGround], asked: Reading, encoders: Encoders) -> str | None:
    """Also gives a word the keys of the evidence's word that the encoder finds it to translate."""
    everything = frozenset().union(*(ground.keys for ground in cited))
    text = " ".join(ground.ground.text for ground in cited)
    unknown = [t for t in content(said.tokens) if t.kind == "word" and not _supported(t, everything, text)]
    unknown = [t for t in unknown if not (t.keys & {"~serial", "~revision", "~scope"} and cited[0].limits)]
    if len(unknown) > _MOST_UNKNOWN or any(_is_name(token, said) for token in unknown):
        return "adds a claim"
    unused = [t for g in cited for t in content(g.tokens) if t.kind == "word" and not t.keys & said.keys]
    if unknown and unused:
        vectors = encoders.embed([token.text.lower() for token in (*unknown, *unused)])
        for token, row in zip(list(unknown), vectors[: len(unknown)] @ vectors[len(unknown) :].T, strict=True):
            if row.max() >= _SAME_WORD and not (_listed(token) and _listed(unused[row.argmax()])):
                token.keys |= unused[row.argmax()].keys
                unknown.remove(token)
    said.keys = keys_of(said.tokens)
    for piece in split(said.tokens, COMMA):
        if content(piece) and all(token in unknown for token in content(piece)):
            return "adds a claim"
    if not any(_supported(token, ground.claim.keys, text) for ground in cited for token in content(said.tokens)):
        return "says nothing of its evidence"
    return "adds a claim" if unknown and not _vouched(unknown, said, cited, asked, encoders) else None


def _supported(token: Token, keys: frozenset[str], text: str) -> bool:
    shared = {key for key in token.keys & keys if key != "^must"}
    return bool(shared) or "^must" in token.keys or (is_han(token.text) and token.text in text)


def _listed(token: Token) -> bool:
    return any(key[0] in "#!" for key in token.keys)


def _is_name(token: Token, said: Reading) -> bool:
    """A material, a colour, a button or a maker is never guessed to be a translation."""
    opens = not said.text[: token.start].strip() or said.text[: token.start].rstrip()[-1] in ":."
    capital = token.text.isupper() or (token.text[0].isupper() and said.language != "de" and not opens)
    return capital or any(key[0] == "!" for key in token.keys)


def _vouched(
    unknown: Sequence[Token], said: Reading, cited: Sequence[ReadGround], asked: Reading, encoders: Encoders
) -> bool:
    """A translated word brings the sentence nearer to its evidence; an invented one takes it away."""
    dropped = [
        token
        for ground in cited
        for clause in ground.claim.clauses
        if keys_of(content(clause)) & said.keys
        for token in content(clause)
        if token.kind == "word" and not _supported(token, said.keys, said.text)
    ]
    foreign = any(g.claim.language != said.language or g.ground.kind != "quote" for g in cited)
    doubtful = [token for token in unknown if dropped or not token.keys & asked.keys]
    if not dropped and len(doubtful) <= 1 and not any(map(_listed, doubtful)):
        return True
    if not foreign or (any(map(_listed, doubtful)) and any(map(_listed, dropped))):
        return False  # the glossary knows both words, and they differ
    shortened = [said.text[: token.start] + said.text[token.end :] for token in doubtful]
    evidence, *vectors = encoders.embed([" ".join(ground.ground.text for ground in cited), said.text, *shortened])
    whole, *others = (float(vector @ evidence) for vector in vectors)
    return all(whole - other > (0.004 if _listed(t) else -0.004) for t, other in zip(doubtful, others, strict=True))
