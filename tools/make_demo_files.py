"""Writes the sample company's PDFs and database. Its other files are text, and are edited in place."""

import csv
import sqlite3
from contextlib import closing
from pathlib import Path

from reportlab import rl_config
from reportlab.lib.pagesizes import A4
from reportlab.lib.styles import getSampleStyleSheet
from reportlab.platypus import Flowable, PageBreak, Paragraph, SimpleDocTemplate, Table

COMPANY = Path(__file__).resolve().parents[1] / "src/fonte/demo/company"
STYLES = getSampleStyleSheet()
rl_config.useA85 = False  # plainly binary files, whose line ends git leaves alone


def text(words: str, style: str = "BodyText") -> Paragraph:
    return Paragraph(words, STYLES[style])


def section(heading: str, *parts: str | Flowable) -> list[Flowable]:
    return [text(heading, "Heading2"), *(text(part) if isinstance(part, str) else part for part in parts)]


def steps(*lines: str) -> list[str]:
    return [f"{number}. {line}" for number, line in enumerate(lines, 1)]


def table(header: tuple[str, ...], *rows: tuple[str, ...]) -> Table:
    cells = [[text(f"<b>{cell}</b>") for cell in header], *([text(cell) for cell in row] for row in rows)]
    return Table(cells, style=[("GRID", (0, 0), (-1, -1), 0.5, "grey"), ("VALIGN", (0, 0), (-1, -1), "TOP")])


def write_pdf(file: str, title: str, body: list[Flowable]) -> None:
    def footer(canvas, document) -> None:
        canvas.setFont("Helvetica", 8)
        canvas.drawString(72, 40, f"Ventalba Air | {title} | {document.page}")

    pdf = SimpleDocTemplate(str(COMPANY / file), pagesize=A4, title=title, author="Ventalba Air", invariant=True)
    pdf.build([text(title, "Title"), *body], onFirstPage=footer, onLaterPages=footer)


def compressor_manual(revision: int, serials: str, oil_hours: int, filter_torque: int, hottest: int) -> None:
    body = [
        text(f"Revision {revision}. For serial numbers {serials}."),
        *section(
            "1 Installation",
            "Install the compressor indoors, on a level floor, at least 80 cm from any wall. "
            "The room temperature must stay between 5 °C and 40 °C.",
        ),
        *section(
            "2 Maintenance",
            f"Change the oil every {oil_hours} hours. The oil circuit holds 4 litres of LU-460. "
            "Replace the intake filter every 1000 hours, and drain the condensate from the tank every day.",
        ),
        *section(
            "3 Replacing the oil filter",
            "<b>WARNING:</b> Hot oil under pressure causes burns. Vent the tank and let the compressor cool first.",
            *steps(
                "Stop the compressor and lock the main switch.",
                "Check that the gauge reads 0 bar.",
                "Unscrew the old filter and wipe its seat.",
                f"Oil the gasket of the new filter and tighten it to {filter_torque} Nm.",
                "Run the compressor for 5 minutes and check for leaks.",
            ),
        ),
        PageBreak(),
        *section(
            "4 Error codes",
            table(
                ("Code", "Cause", "Remedy"),
                ("E11", f"Oil temperature above {hottest} °C", "Clean the cooler and check the oil level."),
                ("E12", "Temperature sensor disconnected", "Check the cable, then replace sensor TS-350."),
                ("E21", "Motor overload", "Check the supply voltage and the belt tension."),
                ("E22", "Wrong direction of rotation", "Have an electrician swap two supply phases."),
                ("E31", "Oil separator clogged", "Replace cartridge OS-330."),
            ),
        ),
    ]
    write_pdf(f"manuals/SC-750_rev{revision}_en.pdf", "SC-750 screw compressor: user manual", body)


def dryer_manual() -> None:
    body = [
        text("Revisione 1."),
        *section(
            "1 Installazione",
            "Installare l'essiccatore a valle del serbatoio, in un locale ventilato. "
            "La temperatura dell'aria in ingresso non deve superare 55 °C.",
        ),
        *section(
            "2 Manutenzione",
            "Pulire il condensatore ogni 3 mesi con un getto d'aria. "
            "Controllare lo scarico della condensa una volta alla settimana.",
        ),
        *section(
            "3 Sostituzione del ventilatore",
            "<b>ATTENZIONE:</b> Il ventilatore può avviarsi da solo. Scollegare l'alimentazione prima di aprire.",
            *steps(
                "Togliere il pannello laterale.",
                "Staccare il connettore e svitare le quattro viti del ventilatore.",
                "Montare il nuovo ventilatore CF-410 con la freccia verso l'esterno.",
                "Ricollegare il connettore e richiudere il pannello.",
            ),
        ),
        *section(
            "4 Codici di allarme",
            table(
                ("Codice", "Causa", "Rimedio"),
                ("A01", "Punto di rugiada troppo alto", "Pulire il condensatore e ridurre la portata."),
                ("A02", "Ghiaccio nello scambiatore", "Portare il locale sopra 5 °C."),
            ),
        ),
    ]
    write_pdf("manuals/RD-120_rev1_it.pdf", "Essiccatore RD-120: manuale d'uso", body)


def datasheet() -> None:
    body = [
        *section("Description", "The QC-050 needs no oil. Its tank is coated inside against corrosion."),
        *section(
            "Technical data",
            table(
                ("Property", "Value"),
                ("Max pressure", "8 bar"),
                ("Noise level", "59 dB"),
                ("Supply voltage", "230 V"),
                ("Duty cycle", "70%"),
                ("Tank filling time", "110 s"),
            ),
        ),
    ]
    write_pdf("datasheets/QC-050.pdf", "QC-050 silent compressor: datasheet", body)


def erp() -> None:
    """Prices follow from weight, and stock from the row's number, so that every product has both."""
    with (COMPANY / "catalogue/products.csv").open(encoding="utf-8", newline="") as file:
        products = list(csv.DictReader(file))
    path = COMPANY / "erp.sqlite"
    path.unlink(missing_ok=True)
    with closing(sqlite3.connect(path)) as database, database:
        database.execute("CREATE TABLE stock (code TEXT PRIMARY KEY, quantity INTEGER)")
        database.execute("CREATE TABLE prices (code TEXT PRIMARY KEY, list_price REAL, currency TEXT)")
        for number, product in enumerate(products, 1):
            code, price = product["Code"], round(float(product["Weight (kg)"]) * 17) + 14.5
            database.execute("INSERT INTO stock VALUES (?, ?)", (code, number * 7 % 39))
            database.execute("INSERT INTO prices VALUES (?, ?, 'EUR')", (code, price))


if __name__ == "__main__":
    compressor_manual(1, "710001 to 739999", oil_hours=2000, filter_torque=18, hottest=105)
    compressor_manual(2, "from 740000", oil_hours=4000, filter_torque=22, hottest=110)
    dryer_manual()
    datasheet()
    erp()
