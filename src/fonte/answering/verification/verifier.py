"""Checks written sentences against the evidence that they cite."""

from collections.abc import Sequence

from fonte.answering.package import Package
from fonte.answering.verification.stream import MARK
from fonte.models.encoders import Encoders
from fonte.text.words import words


class Verifier:
    def __init__(self, package: Package, question: str, language: str, encoders: Encoders) -> None:
        self._grounds = {ground.n: ground for ground in package.grounds}

    def fault(self, sentence: str) -> str | None:
        cited = [self._grounds.get(int(n)) for n in MARK.findall(sentence)]
        if not cited or not all(cited):
            return "cites no evidence"
        said = words(MARK.sub("", sentence))
        return None if any(ground and said == words(ground.text) for ground in cited) else "differs from the evidence"

    def omission(self, sentences: Sequence[str]) -> str | None:
        left = self._grounds.keys() - set(map(int, MARK.findall(" ".join(sentences))))
        return f"leaves out evidence {min(left)}" if left else None
