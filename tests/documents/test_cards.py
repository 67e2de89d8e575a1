"""What each document is about: in the ingest report, in the exported table, and as that table corrects it."""

import csv
import io

import pytest
from documents.conftest import CONTROLLER, DRIVE, DRYER, HEATER, INVERTERS, METER, ODD_TEXT, PUMPS, assert_answers
from hypothesis import given
from hypothesis import strategies as st
from typer.testing import CliRunner

from fonte.cli import app
from fonte.domain.content import Document, Line, Passage
from fonte.ingest.cards import CardReader

CORRECTION = f"file,maker,product kind,family,applies_to\n{METER},Nimbrel,flow gauge,NG,NG-310|NG-320\n"


def understood(report, file):
    return next(each.understood for each in report.files if each.file == file)


def exported(store):
    result = CliRunner().invoke(app, ["documents", "export", "--store", str(store)])
    assert result.exit_code == 0, result.output
    return result.stdout


def exported_card(store, file):
    row = next(row for row in csv.DictReader(io.StringIO(exported(store))) if row["file"] == file)
    return row["maker"], row["product_kind"], row["family"], row["applies_to"]


@pytest.mark.parametrize(
    ("file", "maker", "kind", "models"),
    [
        (DRYER, "Quorrel", "dehumidifier", {"DH-42C"}),
        (METER, "Taldera", "energy meter", {"TDM72-M"}),
        (CONTROLLER, "Ostrevo", "wind and solar controller", {"WS-600"}),
        (DRIVE, "Zelmora", "frequency inverter", {"ZD-200"}),
        (HEATER, "Velsund", "patio heater", {"VH-90"}),
        (INVERTERS, "Brenvik", "hybrid inverter", {"BX-3000", "BX-5000", "BX-7500", "BX-10000"}),
        (PUMPS, "Halvorn", "borehole pump", {"HV-25", "HV-40", "HV-65"}),
    ],
)
def test_the_report_shows_each_card(report, file, maker, kind, models):
    card = understood(report, file)
    assert (card["maker"].split()[0], card["product_kind"]) == (maker, kind)
    assert set(card["applies_to"].split("|")) == models


def test_a_series_is_the_family(report):
    assert [understood(report, file).get("family") for file in (INVERTERS, PUMPS)] == ["BX", "HV"]


def test_the_command_prints_the_card(own, tmp_path):
    printed = CliRunner().invoke(app, ["ingest", str(tmp_path / "files"), "--store", str(tmp_path / "new")]).stdout
    assert all(each in printed for each in ("Taldera", "energy meter", "TDM72-M")), printed


@pytest.mark.parametrize(
    ("name", "line"),
    [
        ("guide.md", "Hotline 0800-555-0199"),
        ("guide.md", "TEL 400-820-1177 FAX 400-820-1178"),
        ("guide.md", "Conforms to EN 62109-1, IEC62040, UL1741 and ISO 9001"),
        ("guide.md", "RS485 IP65 230V 50Hz"),
        ("guide.md", "File: kettle_v2_final3.docx"),
        ("IMG_20310.md", "Read this first"),
        ("scan0047.md", "Read this first"),
        ("download (3).md", "Read this first"),
        ("8f3a91c2d7e04b56.md", "Read this first"),
    ],
)
def test_a_telephone_number_a_standard_or_a_file_name_is_no_model(company, tmp_path, name, line):
    fonte = company({name: f"# Kettle user manual\n\n{line}\n\n## Care\n\nDescale the kettle monthly.\n"}, ingest=False)
    assert understood(fonte.ingest(tmp_path / "files"), name).get("applies_to") is None


def test_the_report_gives_the_language_of_each_section(report):
    assert understood(report, HEATER)["sections"] == "en (pages 1-2), de (pages 3-3)"
    assert "sections" not in understood(report, DRYER)


@pytest.mark.parametrize(
    ("question", "page"),
    [
        ("What is the minimum distance to the ceiling for the VH-90?", 2),
        ("Wie groß ist der Mindestabstand zur Decke beim VH-90?", 3),
    ],
)
def test_the_section_in_the_questions_language_is_cited(manuals, question, page):
    answer = manuals.ask(question)
    assert_answers(answer, HEATER, "65 cm")
    assert {each.source.page for each in answer.evidence} == {page}


def test_the_export_holds_the_card(report, store):
    maker, *rest = exported_card(store, INVERTERS)
    assert maker.startswith("Brenvik") and rest == ["hybrid inverter", "BX", "BX-3000|BX-5000|BX-7500|BX-10000"]


def test_the_table_corrects_a_card_without_an_ingest(own, tmp_path):
    (tmp_path / "files/documents.csv").write_text(CORRECTION)
    for name in ("Nimbrel", "flow gauge", "NG-320"):
        assert_answers(own.ask(f"What is the weight of the {name}?"), METER, "325 g")
    assert own.search("default baud rate")[0].about == "Nimbrel NG flow gauge"
    assert exported_card(tmp_path / "store", METER) == ("Nimbrel", "flow gauge", "NG", "NG-310|NG-320")
    card = understood(own.ingest(tmp_path / "files"), METER)
    assert (card["maker"], card["product_kind"], card["applies_to"]) == ("Nimbrel", "flow gauge", "NG-310|NG-320")


def test_correcting_one_column_keeps_the_rest_of_the_card(own, tmp_path):
    (tmp_path / "files/documents.csv").write_text(f"file,maker\n{METER},Nimbrel\n")
    assert own.search("default baud rate")[0].about == "Nimbrel TDM72-M energy meter"
    assert_answers(own.ask("What is the weight of the TDM72?"), METER, "325 g")


def test_an_export_put_in_the_folder_changes_nothing(own, tmp_path):
    questions = [f"What is the weight of the {name}?" for name in ("BX-5000", "Taldera", "42C", "dehumidifier")]
    table, before = exported(tmp_path / "store"), [own.ask(question).answer for question in questions]
    (tmp_path / "files/documents.csv").write_text(table)
    assert [own.ask(question).answer for question in questions] == before
    assert exported(tmp_path / "store") == table


@given(ODD_TEXT, st.lists(ODD_TEXT, max_size=4), ODD_TEXT, st.booleans(), st.sampled_from(["en", "de", "it", "zh"]))
def test_any_text_gives_a_card(name, cover, body, sized, language):
    passage = Passage("prose", (Line(body),), tuple(cover[:1]))
    sizes = tuple((line, 2.0) for line in cover if sized)
    document = Document("".join(cover[:1]), (passage,), "\n".join(cover), 1 if sized else None, cover=sizes)
    card = CardReader(name, document, cover, cover[-1:], language).card(())
    assert all(model.strip() for model in card.models) and card.product in card.label
