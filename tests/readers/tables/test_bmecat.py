import gzip

import pytest

from fonte.errors import UnreadableError
from fonte.readers.tables import OtherFormatError

VERSION_1 = """<BMECAT version="1.2">
<HEADER><CATALOG><LANGUAGE>deu</LANGUAGE><CURRENCY>EUR</CURRENCY></CATALOG></HEADER>
<T_NEW_CATALOG><CATALOG_GROUP_SYSTEM>
  <CATALOG_STRUCTURE type="root"><GROUP_ID>1</GROUP_ID><GROUP_NAME>Katalog</GROUP_NAME></CATALOG_STRUCTURE>
  <CATALOG_STRUCTURE><GROUP_ID>2</GROUP_ID><GROUP_NAME>Werkzeug</GROUP_NAME><PARENT_ID>1</PARENT_ID></CATALOG_STRUCTURE>
  <CATALOG_STRUCTURE><GROUP_ID>3</GROUP_ID><GROUP_NAME>Sägen</GROUP_NAME><PARENT_ID>2</PARENT_ID></CATALOG_STRUCTURE>
</CATALOG_GROUP_SYSTEM>
<ARTICLE><SUPPLIER_AID>007</SUPPLIER_AID>
  <ARTICLE_DETAILS>
    <DESCRIPTION_SHORT>Säge</DESCRIPTION_SHORT><DESCRIPTION_SHORT lang="eng">Saw</DESCRIPTION_SHORT>
    <DESCRIPTION_LONG>&lt;p&gt;Sehr scharf&lt;/p&gt;</DESCRIPTION_LONG>
    <EAN>4006381333931</EAN><MANUFACTURER_NAME>Norvex</MANUFACTURER_NAME>
  </ARTICLE_DETAILS>
  <ARTICLE_FEATURES><FEATURE><FNAME>Gewicht</FNAME><FVALUE>1.250</FVALUE><FUNIT>KGM</FUNIT></FEATURE></ARTICLE_FEATURES>
  <ARTICLE_PRICE_DETAILS>
    <ARTICLE_PRICE price_type="net_list"><PRICE_AMOUNT>20</PRICE_AMOUNT></ARTICLE_PRICE>
    <ARTICLE_PRICE price_type="net_customer"><PRICE_AMOUNT>12</PRICE_AMOUNT></ARTICLE_PRICE>
  </ARTICLE_PRICE_DETAILS>
  <ARTICLE_REFERENCE type="sparepart"><ART_ID_TO>B-1</ART_ID_TO></ARTICLE_REFERENCE>
  <ARTICLE_REFERENCE type="followup"><ART_ID_TO>008</ART_ID_TO></ARTICLE_REFERENCE>
  <ARTICLE_REFERENCE type="similar"><ART_ID_TO>009</ART_ID_TO></ARTICLE_REFERENCE>
</ARTICLE>
<ARTICLE_TO_CATALOGGROUP_MAP><ART_ID>007</ART_ID><CATALOG_GROUP_ID>3</CATALOG_GROUP_ID></ARTICLE_TO_CATALOGGROUP_MAP>
</T_NEW_CATALOG></BMECAT>"""
BOXES = "<ARTICLE_ORDER_DETAILS><ORDER_UNIT>BX</ORDER_UNIT></ARTICLE_ORDER_DETAILS>"
VERSION_2005 = (
    VERSION_1.replace('version="1.2"', 'version="2005" xmlns="http://www.bmecat.org/bmecat/2005"')
    .replace("ARTICLE", "PRODUCT")
    .replace("_AID", "_PID")
    .replace("ART_ID", "PROD_ID")
    .replace("EAN>", "INTERNATIONAL_PID>")
    .replace("<FNAME>Gewicht</FNAME>", "<FTEMPLATE><FT_NAME>Gewicht</FT_NAME></FTEMPLATE>")
)


@pytest.mark.parametrize(
    "content",
    [
        VERSION_1,
        gzip.compress(VERSION_2005.encode()),
        ('<?xml version="1.0" encoding="ISO-8859-1"?>' + VERSION_1).encode("latin-1"),
    ],
    ids=["1.2", "2005", "latin-1"],
)
def test_a_catalogue(read, content):
    product, *relations = read(content, "a.xml").records
    assert (product.code, product.name, product.description, product.brand) == ("007", "Säge", "Sehr scharf", "Norvex")
    assert (product.category, product.translations) == (("Werkzeug", "Sägen"), (("en", "Saw"),))
    assert [alias for _, alias in product.aliases] == ["4006381333931"]
    assert [(v.column.role, v.column.unit, v.quantities[0].low) for v in product.values] == [
        ("attribute", "kg", 1.25),
        ("price", "EUR", 20),
        ("cost", "EUR", 12),
    ]
    assert [(r.source, r.relation, r.target, r.validated) for r in relations] == [
        ("007", "has_spare_part", "B-1", True),
        ("008", "replaces", "007", True),
        ("007", "equivalent_to", "009", False),
    ]


def test_no_entity_or_dtd_is_loaded(read, tmp_path):
    (other := tmp_path / "other.txt").write_text("elsewhere")
    (dtd := tmp_path / "broken.dtd").write_text("<!not a DTD")
    doctype = f'<!DOCTYPE BMECAT SYSTEM "{dtd.as_uri()}" [<!ENTITY other SYSTEM "{other.as_uri()}">]>'
    product = read(doctype + VERSION_1.replace("Norvex", "Nor&other;vex"), "a.xml").records[0]
    assert product.brand == "Norvex"


def test_other_xml_is_another_format(read):
    with pytest.raises(OtherFormatError):
        read("<project><PRODUCT/></project>", "a.xml")


def test_a_catalogue_cut_short_is_refused(read):
    with pytest.raises(UnreadableError, match="cut short") as caught:
        read(VERSION_1[:-40], "a.xml")
    assert not isinstance(caught.value, OtherFormatError)


@pytest.mark.parametrize(
    ("name", "more", "bounds"),
    [
        ("Spannung", "<FVALUE_TYPE>range</FVALUE_TYPE>", [(110, 230)]),
        ("Spannungsbereich", "", [(110, 230)]),
        ("EF000001", "", [(110, 230)]),
        ("Spannung", "", [(110, 110), (230, 230)]),
        ("Spannungsbereich", "<FVALUE_TYPE>set</FVALUE_TYPE>", [(110, 110), (230, 230)]),
    ],
)
def test_two_values_are_a_range_where_the_feature_says_so(read, name, more, bounds):
    feature = f"{name}</FNAME><FVALUE>110</FVALUE><FVALUE>230</FVALUE>{more}<FUNIT>VLT"
    product = read(VERSION_1.replace("Gewicht</FNAME><FVALUE>1.250</FVALUE><FUNIT>KGM", feature), "a.xml").records[0]
    assert [(q.low, q.high, q.unit.symbol) for q in product.values[0].quantities] == [(*each, "V") for each in bounds]


@pytest.mark.parametrize(
    "period",
    ['<DATETIME type="valid_end_date"><DATE>{}-12-31</DATE></DATETIME>', "<VALID_END_DATE>{}</VALID_END_DATE>"],
)
def test_a_price_has_its_factor_and_its_terms_and_an_expired_one_is_left_out(read, period):
    price = '<ARTICLE_PRICE price_type="net_list"><PRICE_AMOUNT>{}</PRICE_AMOUNT><PRICE_FACTOR>0.9</PRICE_FACTOR>'
    prices = "".join(
        f"<ARTICLE_PRICE_DETAILS>{period.format(year)}{price.format(amount)}<TERRITORY>DE</TERRITORY></ARTICLE_PRICE>"
        "</ARTICLE_PRICE_DETAILS>"
        for year, amount in ((2001, 10), (2999, 25))
    )
    start, end = VERSION_1.index("<ARTICLE_PRICE_DETAILS>"), VERSION_1.index("<ARTICLE_REFERENCE")
    reading = read(f"{VERSION_1[:start]}{BOXES}{prices}{VERSION_1[end:]}", "a.xml")
    assert [(v.column.label, v.text, [q.low for q in v.quantities]) for v in reading.records[0].values[1:]] == [
        ("Price (net_list)", "22.50 EUR (order unit BX; DE; until 2999-12-31)", [22.5]),
        ("Price (net_list) ends", "2999-12-31", []),
    ]
    assert str(reading.calendar.next_change) == "3000-01-01"
    assert "expired" in reading.warnings[0]


def tags(**texts):
    return "".join(f"<{tag}>{text}</{tag}>" for tag, text in texts.items())


def stated(product):
    return {value.column.label: f"{value.text} {value.column.unit}".strip() for value in product.values}


def test_variants_are_products_whose_supplements_follow_in_their_order(read):
    def feature(name, order, unit, **supplements):
        variants = "".join(tags(VARIANT=tags(FVALUE=v, SUPPLIER_AID_SUPPLEMENT=s)) for s, v in supplements.items())
        return tags(FEATURE=tags(FNAME=name, VARIANTS=variants + tags(VORDER=order), FUNIT=unit))

    features = feature("Farbe", 2, "", R="rot", B="blau") + feature("Länge", 1, "MMT", K=300, L=500)
    records = read(VERSION_1.replace("</ARTICLE_FEATURES>", f"{features}</ARTICLE_FEATURES>"), "a.xml").records
    found = {record.code: record for record in records if hasattr(record, "code")}
    assert list(found) == ["007", "007KR", "007KB", "007LR", "007LB"]
    assert (found["007LB"].name, found["007LB"].aliases) == ("Säge - 500 / blau", ())
    assert stated(found["007LB"]) == {"Länge": "500 mm", "Farbe": "blau"} | stated(found["007"])
    assert [r.target for r in records if getattr(r, "relation", "") == "variant_of"] == ["007"] * 4
    many = "".join(feature(f"F{n}", n, "", A=1, B=2) for n in range(30))
    reading = read(VERSION_1.replace("</ARTICLE_FEATURES>", f"{many}</ARTICLE_FEATURES>"), "a.xml")
    assert len(reading.records) == 4 and "over 1,000 variants" in reading.warnings[0]


def test_features_and_values_are_named_by_the_catalogues_own_classification(read):
    template = tags(FT_ID="f1", FT_NAME="Hub", FEATURE_CONTENT=tags(FT_UNIT_IDREF="u1"))
    system = tags(
        ALLOWED_VALUES=tags(ALLOWED_VALUE=tags(ALLOWED_VALUE_ID="v1", ALLOWED_VALUE_NAME="Stahl")),
        UNITS=tags(UNIT=tags(UNIT_ID="u1", UNIT_CODE="MMT")),
        CLASSIFICATION_SYSTEM_FEATURE_TEMPLATES=tags(CLASSIFICATION_SYSTEM_FEATURE_TEMPLATE=template),
    )
    features = tags(FEATURE=tags(FT_IDREF="f1", FVALUE=26)) + tags(FEATURE=tags(FNAME="Blatt", VALUE_IDREF="v1"))
    content = VERSION_2005.replace("<T_NEW_CATALOG>", f"<T_NEW_CATALOG>{tags(CLASSIFICATION_SYSTEM=system)}")
    product = read(content.replace("</PRODUCT_FEATURES>", f"{features}</PRODUCT_FEATURES>"), "a.xml").records[0]
    assert stated(product).items() >= {"Hub": "26 mm", "Blatt": "Stahl"}.items()


def test_what_belongs_to_a_packing_unit_or_a_configuration_is_not_the_products(read):
    surcharge = f'<PRODUCT_PRICE price_type="nrp">{tags(PRICE_AMOUNT=3)}</PRODUCT_PRICE>'
    more = tags(
        PRODUCT_ORDER_DETAILS=tags(QUANTITY_MIN=2, PACKING_UNITS=tags(PACKING_UNIT=tags(QUANTITY_MIN=50))),
        PRODUCT_CONFIG_DETAILS=tags(CONFIG_STEP=tags(PRODUCT_PRICE_DETAILS=surcharge)),
        MIME_INFO=tags(MIME=tags(MIME_SOURCE="saw 1.jpg", MIME_PURPOSE="normal")),
    )
    content = (
        VERSION_2005.replace("</PRODUCT>", f"{more}</PRODUCT>")
        .replace("</CATALOG>", f"{tags(MIME_ROOT='https://cdn.example/', TERRITORY='AT')}</CATALOG>")
        .replace("20</PRICE_AMOUNT>", f"20</PRICE_AMOUNT>{tags(PRICE_BASE=tags(PRICE_UNIT='MTR'))}")
        .replace(tags(PRICE_AMOUNT=12), tags(PRICE_FORMULA=tags(FORMULA_IDREF=1)))
    )
    reading = read(content, "a.xml")
    assert [(value.column.label, value.text) for value in reading.records[0].values[1:]] == [
        ("Minimum order quantity", "2"),
        ("Picture", "https://cdn.example/saw%201.jpg"),
        ("Price (net_list, per MTR)", "20 EUR (AT)"),
    ]
    assert "formula" in reading.warnings[0]
