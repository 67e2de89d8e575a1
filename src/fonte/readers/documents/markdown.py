"""Markdown, by way of HTML."""

import re
from pathlib import Path

from markdown_it import MarkdownIt
from markdown_it.token import Token

from fonte.readers.documents.blocks import Content
from fonte.readers.documents.cues import has_label, is_listed, is_warning
from fonte.readers.documents.plain import read_text
from fonte.readers.documents.web import html_content
from fonte.settings.reading import Limits

_FRONT_MATTER = re.compile(
    r"(---|\+\+\+)[ \t]*\n((?:#.*\n)*[\w\"-]+[ \t]*[:=].*\n(?:.*\n){0,200}?)(?:\1|\.\.\.)[ \t]*\n"
)
_TITLE = re.compile(r"""^title[ \t]*[:=][ \t]*["']?(.*?)["']?$""", re.M)
_ALERT = re.compile(r"^(> ?)\[!(\w+)\]", re.M)


def read(path: Path, limits: Limits) -> Content:
    text = markdown_text(path)
    front = _FRONT_MATTER.match(text)
    parser = markdown_parser(limits)
    content = rendered(parser, parser.parse(_ALERT.sub(r"\1\2:", text[front.end() :] if front else text)), limits)
    if front:
        content.margins += front[2].splitlines()
        content.title = title[1] if (title := _TITLE.search(front[2])) else content.title
    return content


def markdown_text(path: Path) -> str:
    return "\n".join(read_text(path.read_bytes()).replace("\xa0", " ").splitlines()) + "\n"


def markdown_parser(limits: Limits) -> MarkdownIt:
    # The parser drops what is nested past its own limit, so that lies beyond the one that refuses the file.
    return MarkdownIt("commonmark", {"maxNesting": limits.nesting + 5}).enable(["table", "strikethrough"])


def rendered(parser: MarkdownIt, tokens: list[Token], limits: Limits) -> Content:
    for token in tokens:
        children = token.children or []
        for index, child in enumerate(children):
            if child.type == "softbreak":
                line = "".join(each.content for each in children[index + 1 : index + 6])
                if has_label(line) or is_warning(line) or is_listed(line):
                    child.type = "hardbreak"
    return html_content(f"<body>{parser.renderer.render(tokens, parser.options, {})}</body>", limits)
