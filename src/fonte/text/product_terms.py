"""The terms under which a product is found."""

from functools import cache, lru_cache

from fonte.text.glossary import compound_parts, phrase_key
from fonte.text.languages import language_data
from fonte.text.phrases import phrasebook
from fonte.text.words import entries, fold, is_han, text_terms, word_spans, words


@lru_cache(maxsize=8192)
def searchable_terms(text: str, language: str) -> frozenset[str]:
    terms = text_terms(text)
    if language == "de":
        terms.update(part for word in words(text) for part in compound_parts(word) or ())
    return frozenset(terms)


def whole(phrase: str) -> str:
    """The term that only this entire name, family or category has."""
    return "=" + phrase_key(phrase)


def split_purpose(name: str) -> tuple[str, str]:
    """What a product is, and what it is for: a "seal kit for pumps" is no pump."""
    for start, end in word_spans(name)[1:]:
        if not is_han(name[start]) and _is_purpose(fold(name[start:end])):
            return name[:start], name[end:]
    return name, ""


@lru_cache(maxsize=65536)
def _is_purpose(word: str) -> bool:
    return any(cue.name == "purpose" for cue in phrasebook("cues").find([word]))


@cache
def _yes_words() -> frozenset[str]:
    return frozenset(fold(word) for data in language_data("words").values() for word in entries(data["yes"]))


def is_yes(cell: str) -> bool:
    return len(cell) < 8 and fold(cell) in _yes_words()
