"""A plainer wording of a question that found nothing: with its slips mended, and without the reason for asking."""

from fonte.parser.reading import Reading
from fonte.text.glossary import listed_words
from fonte.text.words import stem

_TYPO_FROM = 6  # letters; a shorter word is one slip away from many


def plainer(reading: Reading) -> Reading | None:
    sentence = reading.sentence
    text = sentence.original[: _end_of_question(reading)]
    for word in reversed(reading.words()):
        token = sentence.tokens[word.positions[0]]
        if word.kind == "word" and token.end <= len(text) and (mended := _mended(token.folded, reading)):
            text = text[: token.start] + mended + text[token.end :]
    return None if text == sentence.original else Reading(text, sentence.language, reading.view)


def _end_of_question(reading: Reading) -> int | None:
    """Where only an aside follows: "How tall is it? The cellar is low." A code or a figure is no aside."""
    sentence = reading.sentence
    aside = next((n for n, token in enumerate(sentence.tokens) if "?" in token.joint), None)
    if aside is None or "?" in sentence.text[sentence.tokens[aside].start :]:
        return None
    ends = [*(mark.end for mark in reading.marks), *(measure.end for measure in reading.measures)]
    return sentence.tokens[aside].start if max(ends, default=0) <= aside else None


def _mended(folded: str, reading: Reading) -> str | None:
    """The listed word that is one slip away from one that neither the lists nor the sources know."""
    from rapidfuzz.distance import OSA

    listed, view = listed_words(reading.sentence.language), reading.view
    if len(folded) < _TYPO_FROM or not folded.isalpha() or folded in listed:
        return None
    near = {stem(word): word for word in sorted(listed) if word[0] == folded[0] and OSA.distance(word, folded) == 1}
    if len(near) != 1 or view.products.known_terms([stem(folded)]) or view.passages.counts([stem(folded)]):
        return None
    return near.popitem()[1]
