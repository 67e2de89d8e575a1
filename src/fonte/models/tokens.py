"""Turns a text, or a query and a text, into the token ids that a model expects."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from fonte.models.cache import SENTENCEPIECE, TOKENIZER

_START, _END, _UNKNOWN = 0, 2, 3  # XLM-RoBERTa's; its other ids are sentencepiece's plus one
_CHARS_PER_TOKEN = 16  # more than any real text averages, so the rest would be cut anyway


class Tokens(NamedTuple):
    ids: list[int]
    types: list[int]


Tokenize = Callable[[str | None, str], Tokens]


def load_tokenizer(folder: Path, limit: int) -> Tokenize:
    """A function of an optional query and a text, which gives at most `limit` tokens."""
    pieces = folder / SENTENCEPIECE
    tokenize = _sentencepiece(pieces, limit) if pieces.is_file() else _general(folder / TOKENIZER, limit)

    def clean(text: str) -> str:
        return text[: limit * _CHARS_PER_TOKEN].encode(errors="replace").decode()  # both refuse lone surrogates

    return lambda query, text: tokenize(None if query is None else clean(query), clean(text))


def _sentencepiece(file: Path, limit: int) -> Tokenize:
    from sentencepiece import SentencePieceProcessor

    processor = SentencePieceProcessor(model_proto=file.read_bytes())

    def encode(text: str) -> list[int]:
        return [piece + 1 if piece else _UNKNOWN for piece in processor.encode(text)]

    def tokenize(query: str | None, text: str) -> Tokens:
        opening = [_START] if query is None else [_START, *encode(query)[: limit // 2], _END, _END]
        ids = [*opening, *encode(text)[: limit - len(opening) - 1], _END]
        return Tokens(ids, [0] * len(ids))

    return tokenize


def _general(file: Path, limit: int) -> Tokenize:
    from tokenizers import Tokenizer, Truncation

    tokenizer, truncation = Tokenizer.from_file(str(file)).compile(), Truncation(limit)

    def tokenize(query: str | None, text: str) -> Tokens:
        texts = text if query is None else (query, text)
        encoding = tokenizer.encode(texts, encode_special_tokens=True, padding=None, truncation=truncation)
        return Tokens(encoding.ids, encoding.type_ids)

    return tokenize
