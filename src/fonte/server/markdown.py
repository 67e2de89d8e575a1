"""An answer for a client that reads Markdown. What the sources say stays text there."""

import re

from fonte.domain.answer import Answer, Source

# Chat clients take \( and \[ for mathematics, and look for tags before they parse, so these become entities.
_AS_ENTITY = re.compile(r"[<\\]|&(?=#?\w+;)|(?<=\])\(")
_ESCAPED = re.compile(
    r"""[*`~|$^@] | (?<![^\W_])_ | _(?![^\W_])
    | (?<=\]): | :(?=//) | (?<=www)\.  # a link's definition, and addresses that would become links
    | ^[#>+=:-]""",
    re.VERBOSE | re.IGNORECASE,
)
_NUMBERED = re.compile(r"^(\d+)([.)])(?!\S)")  # as a list it would be numbered afresh
_SETTLED = re.compile(r".*\S(?=\s)", re.DOTALL)


def literal(text: str) -> str:
    """Markdown that shows exactly this text, with its line breaks."""
    lines = "\n".join(_line(line.strip()) for line in text.splitlines()).strip()
    return re.sub(r"(?<=[^\n])\n(?=[^\n])", "  \n", lines)


def _line(line: str) -> str:
    line = _ESCAPED.sub(r"\\\g<0>", _AS_ENTITY.sub(lambda found: f"&#{ord(found[0])};", line))
    return _NUMBERED.sub(lambda found: f"{found[1]}\\." if found[2] == "." else f"{found[1]}&#41;", line)


class Rendering:
    """Takes an answer's text in pieces. What it gives back adds up to the Markdown of the whole."""

    def __init__(self) -> None:
        self._text, self._given = "", 0

    def more(self, piece: str) -> str:
        self._text += piece
        settled = _SETTLED.match(self._text)  # how a word is escaped may depend on its end
        return self._beyond_given(settled[0]) if settled else ""

    def rest(self, answer: Answer) -> str:
        """The last word, then the sources."""
        return self._beyond_given(f"{self._text}\n\n{_sources(answer, self._text)}")

    def _beyond_given(self, text: str) -> str:
        new = literal(text)[self._given :]
        self._given += len(new)
        return new


def _sources(answer: Answer, text: str) -> str:
    cited = [f"[{each.n}] {_place(each.source)}" for each in answer.evidence if f"[{each.n}]" in text]
    overruled = [
        f"≠ {claim.value} ({_place(claim.source)}): {conflict.why}"
        for conflict in answer.conflicts
        for claim in conflict.claims
        if claim != conflict.prevailed
    ]
    return "\n".join(" ".join(line.split()) for line in (*cited, *overruled))


def _place(source: Source) -> str:
    edition = " ".join(filter(None, (source.document, source.revision and f"rev. {source.revision}")))
    return f"{source} ({edition})" if source.revision else str(source)
