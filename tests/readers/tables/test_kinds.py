import json
from datetime import date

import pytest

from fonte.errors import UnreadableError


@pytest.mark.parametrize(
    "header",
    [
        "From,Relation,To,Validated,Valid to",
        "da,relazione,a,validato,valido fino al",
        "VON,BEZIEHUNG,ZU,GEPRÜFT,GÜLTIG BIS",
    ],
)
def test_relations(read, header):
    reading = read(f"{header}\nA-1,HA_RICAMBIO,B-2,,31.12.2021\nA-1,x,B-3,nein,\nA-1,x,B-4,maybe,\nA-1,x,B-5,,soon\n")
    assert [(r.relation, r.target, r.validated, r.valid_to) for r in reading.records] == [
        ("HA_RICAMBIO", "B-2", True, date(2021, 12, 31)),
        ("x", "B-3", False, None),
        ("x", "B-4", False, None),
    ]
    assert [warning[:5] for warning in reading.warnings] == ["row 4", "row 5"]


@pytest.mark.parametrize(
    "header",
    ["Assembly,Pos.,Part No.,Qty", "Codice padre,Posizione,Componente,Q.tà", "Baugruppe,Pos,Artikelnummer,Menge"],
)
def test_a_parts_list(read, header):
    records = read(f"{header}\nK-200,1,0088,2\n,2,MD-13,1\n").records
    assert [(r.source, r.relation, r.target, r.position, r.quantity) for r in records] == [
        ("0088", "component_of", "K-200", "1", "2"),
        ("MD-13", "component_of", "K-200", "2", "1"),
    ]


def test_a_shop_export_with_parents_and_files_is_still_products(read):
    assert read("SKU,Parent SKU,Name,Qty,File\nA-1-S,A-1,Glove,4,a.pdf\n").kind == "products"


def test_terms(read):
    (term,) = read("Begriff;Synonyme\nEdelstahl;inox | 1,4301\n").records
    assert (term.term, term.synonyms) == ("Edelstahl", ("inox", "1,4301"))


def test_documents(read):
    content = (
        "Datei;Typ;Sprache;Datum;Gilt für;Status;Rollen\n"
        '.\\docs\\a.pdf;Betriebsanleitung;Deutsch;01/02/2024;K-1|K-2;Entwurf;"sales, service;admin"\n'
        "b.pdf;policy;en-GB;30/01/2024;;;-\n"
        "c.pdf;Scheda di sicurezza;;;;obsolete;n/a\n"
    )
    assert [(e.file, e.type, e.language, e.issued, e.applies_to, e.status, e.roles) for e in read(content).records] == [
        ("docs/a.pdf", "manual", "de", date(2024, 2, 1), ("K-1", "K-2"), "draft", ("sales", "service", "admin")),
        ("b.pdf", "policy", "en", date(2024, 1, 30), (), "current", ()),
        ("c.pdf", "safety_data_sheet", "", None, (), "withdrawn", ("n/a",)),
    ]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("file,type,roles\na.pdf,sales\n", "row 2: it has fewer cells"),
        ("file,roles\na.pdf,sales,admin\n", "row 2: it has more cells"),
        ("file,roles\n,sales\n", "row 2: it names no file"),
        ("file,date\na.pdf,soon\n", "is not a date"),
        ("file,date\na.pdf,01/02/2024\n", "day first or month first"),
        ("file,status\na.pdf,curent\n", "none of draft, current, withdrawn"),
        ("file,roels\na.pdf,sales\n", "looks like roles"),
        ("file,Allowed roles\na.pdf,sales\n", "looks like roles"),
        ("file,Zugriff\na.pdf,sales\n", "looks like roles"),
        ("file,roles,roles\na.pdf,,sales\n", "looks like roles"),
        ("file,type,\na.pdf,manual,sales\n", "values and no header"),
        ("flie,roles\na.pdf,sales\n", "none of its headers is `file`"),
    ],
)
def test_a_documents_table_is_never_read_in_part(read, content, cause):
    with pytest.raises(UnreadableError, match=cause):
        read(content)


def test_no_row_of_a_documents_table_is_taken_for_layout(read):
    records = read("a.pdf,sales\nfile,roles\nz.pdf,\n").records
    assert [(edition.file, edition.roles) for edition in records] == [("a.pdf", ("sales",)), ("z.pdf", ())]


def test_serial_numbers_lose_what_a_spreadsheet_added(read):
    records = read("file;serial_from;serial_to\na.pdf;200 001;249999.0\nb.pdf;A-1.000;007\n").records
    assert [(e.serial_from, e.serial_to) for e in records] == [("200001", "249999"), ("A-1.000", "007")]


def test_an_unknown_column_of_documents_is_reported(read):
    assert '"notes"' in read("file,notes\na.pdf,old\n").warnings[0]


def test_the_order_of_dates_can_be_set(read):
    assert read("file,date\na.pdf,01/02/2024\n", dates="month-first").records[0].issued == date(2024, 1, 2)


def test_passages(read):
    reading = read('{"_id": 7, "title": "T", "text": "Long text.", "metadata": {}}\n\n{"_id": "8", "te\n', "a.jsonl")
    assert [(passage.id, passage.title, passage.text) for passage in reading.records] == [("7", "T", "Long text.")]
    assert reading.warnings == ["row 3: skipped, because it is not a JSON object"]


def test_nested_json_products(read):
    second = {
        "sku": 12345678901234567890,
        "category": ["Tools", "Saws"],
        "specs": {"weight_kg": 1.125, "length": {"value": 5, "unit": "cm"}, "note": None},
        "features": [{"name": "Voltage", "value": 18, "unit": "V"}],
    }
    _, product = read(f'{{"sku": "A-1"}}\n{json.dumps(second)}\n', "a.jsonl").records
    assert (product.code, product.category) == ("12345678901234567890", ("Tools", "Saws"))
    assert [(v.column.label, v.quantities[0].si[0], v.quantities[0].alternative) for v in product.values] == [
        ("weight", 1.125, None),
        ("length", 0.05, None),
        ("Voltage", 18, None),
    ]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ('[{"sku": "A-1"}]', "line 1 is not a JSON object"),
        ('{"a":' * 300 + "1" + "}" * 300, "limits.nesting"),
        ('{"file": "a.pdf", "roles": ["sales"]}\n{"file": "b', "row 2: it is not a JSON object"),
    ],
    ids=["array", "deep", "documents"],
)
def test_bad_json_lines(read, content, cause):
    with pytest.raises(UnreadableError, match=cause):
        read(content, "a.jsonl")
