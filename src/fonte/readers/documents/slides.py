"""PPTX: each slide is a section under its title."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from pptx import Presentation
from pptx.shapes.group import GroupShape

from fonte.errors import UnreadableError
from fonte.readers.documents.blocks import Block, Content, Grid, GridRow, Heading, Paragraph
from fonte.readers.documents.cues import is_listed
from fonte.readers.documents.office import office_file
from fonte.readers.documents.typography import superscript
from fonte.settings.reading import Limits


def read(path: Path, limits: Limits) -> Content:
    content = Content([])
    with office_file(path, "PPTX", limits) as file:
        slides = Presentation(file).slides
        if len(slides) > limits.pages:
            raise UnreadableError(f"the file has more than {limits.pages} slides (limits.pages)")
        for slide in slides:
            if slide.element.get("show") in ("0", "false"):
                continue
            title = slide.shapes.title
            content.blocks.append(Heading(title.text if title is not None else "", 1))
            for shape in _in_reading_order(slide.shapes):
                if shape.element.xpath(".//p:ph[@type='ftr' or @type='dt']"):
                    content.margins.append(shape.text)
                elif shape != title and not shape.element.xpath(".//p:ph[@type='sldNum']"):
                    content.blocks += _shape_blocks(shape)
            if slide.has_notes_slide and slide.notes_slide.notes_text_frame is not None:
                content.blocks += _paragraphs(slide.notes_slide.notes_text_frame, listed=False)
    return content


def _in_reading_order(shapes: Iterable[Any]) -> Iterator[Any]:
    for shape in sorted(shapes, key=lambda shape: (shape.top or 0, shape.left or 0)):
        yield from _in_reading_order(shape.shapes) if isinstance(shape, GroupShape) else [shape]


def _shape_blocks(shape: Any) -> Iterator[Block]:
    if getattr(shape, "has_table", False):
        rows: list[GridRow] = []
        for row in shape.table.rows:
            cells: list[str] = []
            for cell in row.cells:
                if cell._tc.vMerge and rows and len(cells) < len(rows[-1].cells):
                    cells.append(rows[-1].cells[len(cells)])
                elif cell._tc.hMerge and cells:
                    cells.append(cells[-1])
                else:
                    cells.append(" ".join(map(_text, cell.text_frame.paragraphs)))
            rows.append(GridRow(cells))
        yield Grid(rows)  # every new table has its header style on, so that says nothing
    elif shape.has_text_frame:
        body = shape.element.xpath(".//p:ph[not(@type) or @type='body']")
        yield from _paragraphs(shape.text_frame, listed=bool(body))


def _text(paragraph: Any) -> str:
    runs = paragraph._p.content_children
    return "".join(superscript(run.text) if run.xpath("a:rPr[@baseline > 0]") else run.text for run in runs)


def _paragraphs(frame: Any, listed: bool) -> Iterator[Paragraph]:
    number = 0
    for paragraph in frame.paragraphs:
        if not (text := _text(paragraph).strip()):
            continue
        if paragraph._p.xpath("a:pPr/a:buAutoNum") and paragraph.level == 0:
            number += 1
            yield Paragraph(f"{number}. {text}")
        else:
            bulleted = paragraph._p.xpath("a:pPr/a:buChar") or (listed and not paragraph._p.xpath("a:pPr/a:buNone"))
            yield Paragraph(f"• {text}" if bulleted and not is_listed(text) else text)
