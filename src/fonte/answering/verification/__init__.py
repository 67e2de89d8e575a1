"""Decides whether a sentence that a language model wrote may be shown."""

from fonte.answering.verification.stream import sentences
from fonte.answering.verification.verifier import Verifier

__all__ = ["Verifier", "sentences"]
