import zipfile
from io import BytesIO

import docx
import pptx
import pytest
from readers.documents.pdf_samples import quoted

from fonte.errors import UnreadableError


def saved(document):
    document.save(file := BytesIO())
    return file.getvalue()


def test_docx(read):
    source = docx.Document()
    source.sections[0].footer.paragraphs[0].text = "Revision 5"
    source.add_heading("Pump", 0)
    source.add_heading("Care", 1)
    source.add_paragraph().add_run("Seal").bold = True
    source.add_paragraph("ATTENZIONE: staccare la spina.")
    source.add_paragraph("Open the cover.", "List Number")
    source.add_paragraph("Fit a 4 mm", "List Number").add_run("2").font.superscript = True
    source.add_heading("Data", 1)
    table = source.add_table(3, 3)
    for row, cells in zip(table.rows, [["Model", "Speed", "Flow"], ["A1", "low", "2"], ["", "high", "5"]], strict=True):
        for cell, text in zip(row.cells, cells, strict=True):
            cell.text = text
    table.cell(1, 0).merge(table.cell(2, 0))
    document = read(saved(source), ".docx")
    procedure, _, row = document.passages
    assert procedure.headings == ("Pump", "Care", "Seal")
    assert quoted(document, "procedure") == ["ATTENZIONE: staccare la spina.", "1. Open the cover.", "2. Fit a 4 mm²"]
    assert row.text == "Model: A1; Speed: high; Flow: 5"
    assert (document.title, document.front.splitlines()[-1]) == ("Pump", "Revision 5")


def test_pptx(read):
    source = pptx.Presentation()
    slide = source.slides.add_slide(source.slide_layouts[1])
    slide.shapes.title.text = "Pump P-20"
    slide.placeholders[1].text = "Runs dry for a minute\nNeeds no oil"
    table = source.slides.add_slide(source.slide_layouts[6]).shapes.add_table(2, 2, 0, 0, 900, 900).table
    for cell, text in zip(table.iter_cells(), ["Weight", "3 kg", "Noise", "61 dB"], strict=True):
        cell.text = text
    document = read(saved(source), ".pptx")
    assert quoted(document) == ["Runs dry for a minute", "Needs no oil", "Weight: 3 kg", "Noise: 61 dB"]
    assert [passage.headings for passage in document.passages] == [("Pump P-20",), (), ()]


@pytest.mark.parametrize("suffix", [".docx", ".pptx"])
def test_archives_that_cannot_be_read_name_the_cause(read, suffix):
    with zipfile.ZipFile(padded := BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("word/document.xml", bytes(2**21))
    other = saved(pptx.Presentation() if suffix == ".docx" else docx.Document())
    for content, limits, cause in [
        (padded.getvalue(), {"unpacked_mb": 1}, "limits.unpacked_mb"),
        (padded.getvalue(), {}, "damaged"),
        (other, {}, "not a"),
        (other[:5000], {}, "cut short"),
        (b"\xd0\xcf\x11\xe0" + bytes(600), {}, "password"),
    ]:
        with pytest.raises(UnreadableError, match=cause):
            read(content, suffix, **limits)
