import io

import pikepdf
import pytest
from pikepdf import Dictionary, Name
from readers.documents.pdf_samples import drawn, flowed, text
from reportlab.pdfbase.pdfmetrics import stringWidth

LINE = "Set the valve to 72 bar, then close the lid."
START, END = (60 + stringWidth(LINE[:n], "Helvetica", 10) for n in (17, 23))
STRUCK = {"Subtype": Name.StrikeOut, "Rect": [START, 697, END, 709]}


def annotated(*annotations):
    file = io.BytesIO()
    with pikepdf.open(io.BytesIO(drawn([(60, 700, LINE)]))) as pdf:
        pdf.pages[0].Annots = [pdf.make_indirect(Dictionary(**each)) for each in annotations]
        pdf.save(file)
    return file.getvalue()


def typed(left, bottom, words="45 bar", **more):
    return {"Subtype": Name.FreeText, "Rect": [left, bottom, left + 32, bottom + 13], "Contents": words, **more}


def test_type_is_read_as_it_is_set(seen):
    lines, report = seen(
        flowed(
            text("Use <strike>72</strike>45 Nm, <u>never 90 Nm</u>."),
            text("Use <strike>a brush and 2 l of oil</strike> a cloth on the seat."),
            text("Use 12 µm mesh for H<sub>2</sub>S. Heater <font face=ZapfDingbats>✔</font>"),
        ),
        ".pdf",
    )
    assert lines == ["Use 45 Nm, never 90 Nm.", "Use a cloth on the seat.", "Use 12 µm mesh for H₂S.", "Heater ✔"]
    assert report == ["left out: struck-out text (page 1)"]


@pytest.mark.parametrize(("width", "grey", "clipped"), [(11, 0.8, False), (0.5, 1, False), (0.5, 0, True)])
def test_a_highlight_or_a_line_that_does_not_show_strikes_nothing(seen, width, grey, clipped):
    def page(canvas):
        canvas.saveState()
        canvas.setLineWidth(width)
        canvas.setStrokeGray(grey)
        if clipped:
            canvas.addLiteral("0 0 9 9 re W n")
        canvas.line(START, 703, END, 703)
        canvas.restoreState()
        canvas.drawString(60, 700, LINE)

    assert seen(drawn(page), ".pdf") == ([LINE], [])


@pytest.mark.parametrize(
    "annotations",
    [
        (STRUCK, typed(300, 697)),
        (STRUCK, {"Subtype": Name.Caret, "Rect": [END - 3, 696, END + 3, 703], "Contents": "45 bar"}),
        ({"Subtype": Name.Line, "Rect": [0, 0, 9, 9], "L": [START, 702, END, 704]}, typed(START, 710)),
        ({"Subtype": Name.Ink, "Rect": [0, 0, 9, 9], "InkList": [[START, 702, END, 705]]}, typed(START, 710)),
        (typed(START - 2, 697),),
    ],
    ids=["beside", "insertion", "line", "ink", "over"],
)
def test_a_correction_takes_the_place_of_what_it_corrects(seen, annotations):
    lines, report = seen(annotated(*annotations, typed(60, 300, "Canary")), ".pdf")
    assert lines == [LINE.replace("72", "45")]
    assert "left out: comments (page 1)" in report


def test_hidden_annotations_correct_nothing_and_a_stamp_is_named(seen):
    stamp = {"Subtype": Name.Stamp, "Rect": [60, 300, 160, 340]}
    lines, report = seen(annotated(STRUCK | {"F": 2}, typed(START, 697, F=2), stamp), ".pdf")
    assert (lines, report[0]) == ([LINE], "not read: stamps (page 1)")


def test_a_filled_form_is_read(seen):
    def page(canvas):
        form = canvas.acroForm
        for y, label in ((700, "Load: __________ kg"), (660, "Medium:"), (620, "Heater:"), (580, "Key:")):
            canvas.drawString(60, y, label)
        form.textfield(value="310", x=87, y=696, width=55, height=15, fillColor=None)
        form.choice(value="a", options=[("oil", "o"), ("air", "a")], x=105, y=656, width=60, height=15)
        for x, label, checked in ((100, "fitted", False), (150, "loose", True)):
            form.checkbox(checked=checked, x=x, y=618, size=10)
            canvas.drawString(x + 14, 620, label)
        form.textfield(value="Canary", x=90, y=576, width=55, height=15, fieldFlags="password")
        form.textfield(value="Canary", x=190, y=576, width=55, height=15, annotationFlags="hidden")

    assert seen(drawn(page), ".pdf")[0] == ["Load: 310 kg", "Medium: air", "Heater: ☐ fitted ☑ loose", "Key:"]


@pytest.mark.parametrize(
    ("path", "sign"),
    [
        ("0 4 m 3 0 l 10 10 l S", "✓"),
        ("0 4 m 3 0 l S 3 0 m 10 10 l S", "✓"),
        ("0 4 m 3.5 0 l 11 9 l 9.7 10 l 3.5 3 l 1.3 5.3 l f", "✓"),
        ("0 0 m 9 9 l S 0 9 m 9 0 l S", "✗"),
        ("0 0 9 9 re S 1 1 m 8 8 l 1 8 m 8 1 l S", "☑"),
        ("8 4 m 8 6.2 6.2 8 4 8 c 1.8 8 0 6.2 0 4 c 0 1.8 1.8 0 4 0 c 6.2 0 8 1.8 8 4 c f", "●"),
    ],
)
def test_drawn_marks_fill_their_cells_and_a_struck_row_goes(seen, path, sign):
    def page(canvas):
        canvas.grid([60, 160, 260, 360], [720, 700, 680, 660, 640])
        for y, row in ((706, "Model Oil Air"), (686, "T-10"), (666, "T-20"), (646, "T-30 no never")):
            for column, cell in enumerate(row.split()):
                canvas.drawString(66 + 100 * column, y, cell)
        for x, y in ((170, 685), (270, 665), (170, 665)):
            canvas.addLiteral(f"q 1 0 0 1 {x} {y} cm {path} Q")
        canvas.line(62, 649, 358, 649)
        canvas.addLiteral("1 g 165 662 40 16 re f")

    assert seen(drawn(page), ".pdf")[0] == [f"Model: T-10; Oil: {sign}", f"Model: T-20; Air: {sign}"]


def test_a_stacked_fraction_and_a_footnote_are_read_in_their_sentence(seen):
    def page(canvas):
        for x, y, words in ((60, 700, "The gap is 2"), (120, 705.5, "5"), (117, 693, "16"), (131, 700, "inch.")):
            canvas.drawString(x, y, words)
        canvas.line(117, 703, 128, 703)
        for y, markup in ((600, "Drain it weekly<super>1</super>. Wipe it."), (90, "<super>1</super> Daily in frost.")):
            block = text(markup)
            block.wrapOn(canvas, 400, 20)
            block.drawOn(canvas, 60, y)

    assert seen(drawn(page), ".pdf")[0][:3] == [
        "The gap is 2 5/16 inch.",
        "Drain it weekly¹. (Daily in frost.)",
        "Wipe it.",
    ]


@pytest.mark.parametrize(("old", "new", "rise"), [("72 bar", "45 bar", 0), ("72 bar", "9 bar", 1.5), ("2", "5", 0)])
def test_a_patch_is_read_in_place_of_what_it_covers(seen, old, new, rise):
    def page(canvas):
        left, width = 60 + stringWidth(LINE[: LINE.index(old)], "Helvetica", 10), stringWidth(old, "Helvetica", 10)
        canvas.drawString(60, 700, LINE)
        canvas.drawString(60, 688, "Wipe the seat.")
        canvas.addLiteral(f"q 1 g {left} 697.5 {width} 12 re f Q")
        canvas.drawString(left, 700 + rise, new)

    first, second = seen(drawn(page), ".pdf")[0]
    assert (first.replace(" ,", ","), second) == (LINE.replace(old, new), "Wipe the seat.")


@pytest.mark.parametrize(
    ("ticks", "cells", "is_chart"),
    [("0 20 40 60", "", True), ("1 10 100 1000", "", True), ("60 40 20 0", "", False), ("0 20 40 60", "ABCD", False)],
    ids=["linear", "logarithmic", "list", "table"],
)
def test_a_chart_is_named_in_the_report(seen, ticks, cells, is_chart):
    def page(canvas):
        canvas.drawString(60, 780, "The head falls as the flow rises.")
        for step, tick in enumerate(ticks.split()):
            canvas.drawRightString(90, 500 + 40 * step, tick)
            canvas.drawString(120, 500 + 40 * step, cells[step : step + 1])
        canvas.bezier(200, 630, 260, 620, 320, 580, 380, 505)

    assert ("not read: the values that a chart shows (page 1)" in seen(drawn(page), ".pdf")[1]) == is_chart
