"""Small PDFs in the styles that manuals come in."""

from io import BytesIO

from reportlab.lib.pagesizes import A4
from reportlab.lib.styles import getSampleStyleSheet
from reportlab.pdfgen.canvas import Canvas
from reportlab.platypus import BaseDocTemplate, Frame, PageTemplate, Paragraph

STYLES = getSampleStyleSheet()


def text(markup, style="BodyText"):
    return Paragraph(markup, STYLES[style])


def flowed(*story, columns=1, header="", **options):
    """A document with a running header and a numbered footer."""

    def margins(canvas, document):
        canvas.setFont("Helvetica", 8)
        canvas.drawString(60, 810, header)
        canvas.drawString(280, 30, f"Page {document.page}")

    file = BytesIO()
    width = 480 / columns
    frames = [Frame(56 + index * width, 60, width, 720) for index in range(columns)]
    template = PageTemplate(frames=frames, onPage=margins)
    BaseDocTemplate(file, pagesize=A4, pageTemplates=[template], **options).build(list(story))
    return file.getvalue()


def drawn(*pages):
    """Each page is a function of the canvas, or a list of (x, y, text)."""
    file = BytesIO()
    canvas = Canvas(file, pagesize=A4)
    for page in pages:
        canvas.setFont("Helvetica", 10)
        if callable(page):
            page(canvas)
        else:
            for x, y, words in page:
                canvas.drawString(x, y, words)
        canvas.showPage()
    canvas.save()
    return file.getvalue()


def lines(x, y, *texts):
    return [(x, y - 12 * index, words) for index, words in enumerate(texts)]


def quoted(document, kind=None):
    return [line.text for passage in document.passages if kind in (None, passage.kind) for line in passage.lines]
