import pytest
from readers.documents.pdf_samples import drawn, flowed, lines, quoted, text
from reportlab.platypus import PageBreak, Table

GRID = [("GRID", (0, 0), (-1, -1), 0.5, "black")]
BOLD = [("FONTNAME", (0, 0), (-1, 0), "Helvetica-Bold")]
LOOKS = {
    "grid": GRID,
    "inner rules": [("INNERGRID", (0, 0), (-1, -1), 0.5, "black")],
    "rules between rows": [("LINEBELOW", (0, 0), (-1, -1), 0.5, "black"), *BOLD],
    "rule under header": [("LINEBELOW", (0, 0), (-1, 0), 0.5, "black")],
    "stripes": [("ROWBACKGROUNDS", (0, 0), (-1, -1), ["lightgrey", "white"]), *BOLD],
    "bare": [],
}


@pytest.mark.parametrize("look", LOOKS)
@pytest.mark.parametrize("repeat", [0, 1])
def test_a_long_table_keeps_its_header_on_every_page(read, look, repeat):
    rows = [[f"P-{n:03}", f"{n + 10} mm", "Brass" if n % 3 else ""] for n in range(90)]
    table = Table([["Code", "Bore", "Body"], *rows], [110] * 3, style=LOOKS[look], repeatRows=repeat)
    document = read(
        flowed(text("Fittings", "Heading1"), table, text("All threads are metric."), header="Catalogue"), ".pdf"
    )
    *found, note = document.passages
    assert [passage.cells for passage in found] == [tuple(zip(["Code", "Bore", "Body"], r, strict=True)) for r in rows]
    assert {(passage.table, passage.headings) for passage in found} == {(0, ("Fittings",))}
    assert (found[-1].page, found[1].text) == (3, "Code: P-001; Bore: 11 mm; Body: Brass")
    assert note.text == "All threads are metric."


@pytest.mark.parametrize("look", LOOKS)
@pytest.mark.parametrize("align", ["TOP", "MIDDLE", "BOTTOM"])
def test_cells_of_several_lines_stay_in_their_row(read, look, align):
    rows = [
        ["E1", "The motor is too hot because the fan is blocked by dust.", "Clean the fan."],
        ["E2", "No water.", "Open the inlet valve and prime the pump again before you start it."],
        [
            "E3",
            "The supply voltage has fallen below the permitted range.",
            "Have an electrician check all of the fuses.",
        ],
    ]
    cells = [["Code", "Cause", "Remedy"], *([text(cell) for cell in row] for row in rows)]
    table = Table(cells, [60, 170, 170], style=[*LOOKS[look], ("VALIGN", (0, 0), (-1, -1), align)])
    document = read(flowed(table), ".pdf")
    assert [[value for _, value in passage.cells] for passage in document.passages] == rows


@pytest.mark.parametrize("look", LOOKS)
def test_two_wide_columns_of_a_table_are_read_across(read, look):
    rows = [
        [
            "The pump runs but does not deliver any water at the outlet.",
            "Fill the housing with water and start it again.",
        ],
        [
            "The motor hums loudly and the shaft does not begin to turn.",
            "Free the impeller and then replace the capacitor.",
        ],
        [
            "Water drips from the joint between the motor and the housing.",
            "Replace the seal, and the shaft if it is scored.",
        ],
    ]
    table = Table([["Problem", "Solution"], *([text(c) for c in row] for row in rows)], [200, 200], style=LOOKS[look])
    assert quoted(read(flowed(table), ".pdf")) == [f"Problem: {a}; Solution: {b}" for a, b in rows]


def test_merged_cells_are_repeated_and_the_caption_is_the_last_heading(read):
    cells = [["Model", "Flow", ""], ["", "min", "max"], ["A1", "2", "9"], ["", "3", "12"]]
    spans = [("SPAN", (1, 0), (2, 0)), ("SPAN", (0, 0), (0, 1)), ("SPAN", (0, 2), (0, 3))]
    story = [text("Data", "Heading1"), text("Table 3: Flow rates"), Table(cells, [80] * 3, style=GRID + spans)]
    document = read(flowed(*story), ".pdf")
    assert quoted(document) == ["Model: A1; Flow min: 2; Flow max: 9", "Model: A1; Flow min: 3; Flow max: 12"]
    assert document.passages[0].headings == ("Data", "Table 3: Flow rates")


@pytest.mark.parametrize("style", [GRID, []])
@pytest.mark.parametrize("header", [[], [["Parameter", "Value"]]])
def test_labels_and_values(read, style, header):
    table = Table([*header, ["Housing", "Cast iron"], ["Weight", "12 kg"], ["Noise", "61 dB"]], [120] * 2, style=style)
    document = read(flowed(table), ".pdf")
    assert quoted(document, "row") == ["Housing: Cast iron", "Weight: 12 kg", "Noise: 61 dB"]
    assert [name for name, _ in document.passages[0].cells] == (header[0] if header else ["", ""])


@pytest.mark.parametrize("style", [GRID, []])
def test_another_table_on_the_next_page_has_its_own_header(read, style):
    first = Table([["Code", "Bore", "Body"], ["P-1", "8 mm", "Brass"]], [110] * 3, style=style)
    second = Table([["Model", "Weight", "Type"], ["Q-2", "3 kg", "Inline"]], [110] * 3, style=style)
    document = read(flowed(first, PageBreak(), second), ".pdf")
    assert quoted(document) == ["Code: P-1; Bore: 8 mm; Body: Brass", "Model: Q-2; Weight: 3 kg; Type: Inline"]


def test_a_boxed_warning_is_not_a_table(read):
    box = Table([["DANGER", text("The terminals are live. Pull the plug.")]], [80, 300], style=GRID)
    (passage,) = read(flowed(box), ".pdf").passages
    assert [line.kind for line in passage.lines] == ["warning", "warning"]
    assert passage.text == "DANGER: The terminals are live. Pull the plug."


def test_narrow_centred_tables_stay_under_their_own_headings(read):
    story = []
    for name, weight in [("A1", "3 kg"), ("B2", "5 kg"), ("C3", "9 kg")]:
        story += [text(name, "Heading2"), Table([["Weight", weight], ["Body", "Brass"]], [60, 60], style=GRID)]
    document = read(
        flowed(*story, text("A sentence below them all, which is long enough to span the page. " * 2)), ".pdf"
    )
    found = [(*passage.headings, passage.text) for passage in document.passages[:6:2]]
    assert found == [("A1", "Weight: 3 kg"), ("B2", "Weight: 5 kg"), ("C3", "Weight: 9 kg")]


def cells(document):
    return [[value for _, value in passage.cells] for passage in document.passages if passage.kind == "row"]


def ruled(canvas, xs, top, rows, height=20):
    canvas.grid(xs, [top - height * index for index in range(len(rows) + 1)])
    for index, row in enumerate(rows):
        for x, cell in zip(xs, row, strict=False):
            canvas.drawString(x + 4, top - height * index - 14, cell)


def test_a_table_goes_on_past_a_footer_although_its_columns_are_merged_differently(read):
    def page(number, xs, top, rows):
        def draw(canvas):
            ruled(canvas, xs, top, rows)
            canvas.setFont("Helvetica", 14)
            canvas.drawString(280, 25, f"~ {number} ~")

        return draw

    pdf = drawn(
        page(1, [60, 200, 300, 400], 130, [["Model", "KX-1", "KX-2"], ["Weight", "3 kg", "5 kg"]]),
        page(2, [60, 200, 400], 760, [["Body", "Brass"], ["Seal", "Rubber"]]),
    )
    document = read(pdf, ".pdf")
    assert cells(document) == [["Weight", "3 kg", "5 kg"], ["Body", "Brass", "Brass"], ["Seal", "Rubber", "Rubber"]]
    assert {passage.table for passage in document.passages} == {0}


def test_an_empty_column_of_a_continued_table_stays_empty(read):
    xs = [60, 160, 300, 400]
    pdf = drawn(
        lambda canvas: ruled(canvas, xs, 130, [["Code", "Meaning", "Default"], ["R1", "Speed", "50"]]),
        lambda canvas: ruled(canvas, xs, 760, [["R2", "Status"], ["R3", "Position"]]),
    )
    assert cells(read(pdf, ".pdf")) == [["R1", "Speed", "50"], ["R2", "Status", ""], ["R3", "Position", ""]]


def test_words_that_a_narrow_cell_breaks_are_joined(read):
    rows = [["Problem", "Remedy"], [text("Condensation"), "Dry it."], [text("Low oil in to sump"), "Pour oil into it."]]
    table = Table(rows, [68, 200], style=GRID)
    document = read(flowed(table, text("Condensation forms in cold rooms, close to walls.")), ".pdf")
    assert [row[0] for row in cells(document)] == ["Condensation", "Low oil in to sump"]


def test_rules_between_groups_do_not_merge_the_rows_of_a_group(read):
    rows = [["Ambient temperature range", "0 to 40 °C, no frost"], ["Noise", "50 dB"], ["Mass", "3 kg"]]
    rows += [["Voltage", "24 V"], ["Current", "2 A"], ["Fuse", "4 A"], ["Cable", "2 m"]]
    style = [("LINEBELOW", (0, row), (-1, row), 0.5, "black") for row in (0, 2, 4)]
    assert cells(read(flowed(Table(rows, [200, 200], style=style)), ".pdf"))[-6:] == rows[1:]


def test_the_labels_of_a_wiring_diagram_are_one_figure(read):
    def page(canvas):
        canvas.drawString(60, 780, "Connect the unit as the drawing shows, with the supply switched off.")
        canvas.rect(200, 560, 120, 160)
        for y, (outer, inner) in zip((700, 660, 620), [("Start", "DI1"), ("Halt", "DI2"), ("Jog", "DI3")], strict=True):
            canvas.line(100, y, 200, y)
            canvas.circle(200, y, 5)
            canvas.drawString(110 + y % 7 * 4, y + 3, outer)
            canvas.drawString(210 + y % 9, y - 4, inner)
        canvas.line(100, 620, 100, 700)

    sentence, figure = read(drawn(page), ".pdf").passages
    assert (sentence.kind, figure.kind) == ("prose", "figure")
    assert {line.text for line in figure.lines} == {"Start", "Halt", "Jog", "DI1", "DI2", "DI3"}


def test_the_border_of_a_drawing_sheet_is_not_a_table(read):
    def page(canvas):
        canvas.rect(40, 40, 520, 760)
        ruled(canvas, [40, 300, 560], 60, [["Sheet title", "No. 77"]])
        canvas.drawString(60, 770, "The sensor measures distance.")
        ruled(canvas, [60, 200, 400], 740, [["Weight", "3 kg"], ["Body", "Brass"]])

    document = read(drawn(page), ".pdf")
    assert quoted(document)[:3] == ["The sensor measures distance.", "Weight: 3 kg", "Body: Brass"]


def test_footnotes_in_columns_stay_separate_and_in_order(read):
    notes = ["1) At full load", "2) Without cable", "3) On request", "4) Indoors only"]
    document = read(drawn([*lines(60, 700, *notes[:2]), *lines(300, 700, *notes[2:])]), ".pdf")
    assert quoted(document) == notes
