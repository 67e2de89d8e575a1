"""Reads which live queries a question asks for."""

import re
from collections.abc import Sequence

from fonte.domain.plan import Word
from fonte.parser.reading import LIVE_CUES, Reading
from fonte.text.glossary import detect_language, stop_words
from fonte.text.headers import held, match_headers
from fonte.text.words import has_digit, terms_of, words


def asked_queries(reading: Reading) -> tuple[tuple[str, ...], set[int]]:
    """The queries' names, and the positions of the words that ask for them."""
    left = reading.beyond(reading.subjects, reading.words(*LIVE_CUES, "available", "customer"))
    tokens, settings = reading.sentence.tokens, reading.view.settings
    cues = reading.cued(*LIVE_CUES)
    if cues and match_headers(left, (), reading.view.products.columns.values()):  # "how much is the weight"
        cues = [cue for cue in cues if any(not tokens[p].stop and tokens[p].text.isalpha() for p in cue.positions)]
    if reading.cued("procedure") or "time" in reading.dimensions:  # "how long can it be kept in stock"
        cues = []
    # "do you stock X" asks whether it is sold; "available in red" asks for a variant.
    offered = {position for cue in reading.cued("shopping") for position in cue.positions}
    cues = [cue for cue in cues if not offered.issuperset(cue.positions)]
    names = [cue.name for cue in cues]
    if reading.cued("available") and "stock" in settings.live and not left and not reading.measures:
        cues += reading.cued("available")
        names.append("stock")
    spent = {position for cue in cues for position in cue.positions}

    related = {position for cue in reading.relation_cues() for position in cue.positions}
    for name, query in settings.live.items():
        patterns = [
            pattern for key, pattern in query.parameters.items() if key in query.binds and key not in ("code", "serial")
        ]
        found = [
            re.search(rf"(?<![^\W_])(?:{pattern})(?![^\W_])", reading.sentence.text, re.IGNORECASE | re.ASCII)
            for pattern in patterns
        ]
        bound = {
            n
            for n, token in enumerate(tokens)
            for match in found
            if match and match.start() <= token.start < match.end()
        }
        asked = [
            word
            for word in reading.beyond(reading.subjects, reading.words(beside=bound | related))
            if word.kind != "code"
        ]
        examples = [*query.examples, *([] if name in LIVE_CUES else [name.replace("_", " ")])]
        like = max((_like(asked, example) for example in examples), key=len, default=[])
        by_pattern = bool(found) and all(found) and not reading.subjects and any(not m[0].isdigit() for m in found if m)
        if by_pattern or (
            like and (name in LIVE_CUES or not spent.issuperset(p for word in like for p in word.positions))
        ):
            names.append(name)
            spent |= bound | {position for word in like for position in word.positions}
    staff = settings.live["customer_price"].staff if "customer_price" in settings.live else None
    if (
        "price" in names
        and staff
        and any(re.search(pattern, reading.sentence.text) for pattern in staff.parameters.values())
    ):
        names.append("customer_price")  # the price for a customer who is named
    if "customer_price" in names and len([cue for cue in cues if cue.name == "price"]) == 1 and not reading.cued("and"):
        names.remove("price")
    return tuple(dict.fromkeys(names)), spent


def _like(asked: Sequence[Word], example: str) -> list[Word]:
    """The words that a question shares with an example, if they make up most of both."""
    skipped = stop_words(detect_language(example))
    chunks = [word for chunk in example.split() if not has_digit(chunk) for word in words(chunk)]
    terms = {term for word in chunks if word not in skipped for term in terms_of(word)}
    shared = [word for word in asked if held(word, terms)]
    covered = {term for word in shared for term in held(word, terms)}
    shares = len(covered) / max(len(terms), 1), len(shared) / max(len(asked), 1)
    return shared if min(shares) >= 0.5 and max(shares) > 0.5 else []
