"""BMEcat 1.2 and 2005 catalogues, a product at a time."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any

from fonte.domain.records import Column, Place, ProductRecord, Record, RelationRecord, Value
from fonte.errors import UnreadableError
from fonte.readers.tables.cells import plain_text
from fonte.readers.tables.measures import Measures, Role, column_for
from fonte.readers.tables.reading import OtherFormatError, Reading, Warnings
from fonte.readers.tables.source import Source
from fonte.readers.tables.vocabulary import language_code
from fonte.text.units import symbol_for_code

Element = Any  # lxml's, which is imported late

_PRODUCTS = ("ARTICLE", "PRODUCT")
_GROUPS = ("CATALOG_STRUCTURE", "CLASSIFICATION_GROUP")
_GROUP_MAPS = ("ARTICLE_TO_CATALOGGROUP_MAP", "PRODUCT_TO_CATALOGGROUP_MAP")
_ALIASES = {
    "EAN": "EAN",
    "INTERNATIONAL_PID": "EAN",
    "MANUFACTURER_AID": "MPN",
    "MANUFACTURER_PID": "MPN",
    "MANUFACTURER_TYPE_DESCR": "Type",
    "SUPPLIER_ALT_AID": "Alternative code",
    "SUPPLIER_ALT_PID": "Alternative code",
    "BUYER_AID": "Buyer's code",
    "BUYER_PID": "Buyer's code",
}
# Elements that are attributes, with the unit that the standard gives them.
_DETAILS = {
    "DELIVERY_TIME": "Delivery time (days)",
    "NO_CU_PER_OU": "Pack quantity",
    "QUANTITY_MIN": "Minimum order quantity",
    "COUNTRY_OF_ORIGIN": "Country of origin",
    "WEIGHT": "Weight (kg)",
    "LENGTH": "Length (m)",
    "WIDTH": "Width (m)",
    "DEPTH": "Depth (m)",
    "VOLUME": "Volume (m³)",
}
# The relation that a reference states, and whether it runs from the other product to this one.
_REFERENCES = {
    "sparepart": ("has_spare_part", False),
    "accessories": ("has_accessory", False),
    "accessory": ("has_accessory", False),
    "mandatory": ("has_accessory", False),
    "select": ("has_accessory", False),
    "followup": ("replaces", True),
    "consists_of": ("component_of", True),
    "similar": ("equivalent_to", False),
    "diff_orderunit": ("variant_of", True),
    "base_product": ("variant_of", False),
}


@dataclass(slots=True)
class _Catalogue:
    """What products refer to. Groups are assigned after the last product, so this takes a pass of its own."""

    language: str = ""
    currency: str = ""
    groups: dict[tuple[str, str], tuple[str, str]] = field(default_factory=dict)  # (system, id): name, parent
    group_of: dict[str, str] = field(default_factory=dict)

    def path(self, system: str, group: str) -> tuple[str, ...]:
        names: dict[str, str] = {}
        while (system, group) in self.groups and group not in names:
            names[group], group = self.groups[system, group]
        return tuple(name for name in reversed(names.values()) if name)


def read_bmecat(source: Source) -> Reading:
    catalogue, warnings = _Catalogue(), Warnings()
    for tag, element in _elements(source):
        if tag == "CATALOG":
            default = element.find("{*}LANGUAGE[@default='true']")
            catalogue.language = _text(element, "LANGUAGE") if default is None else (default.text or "").strip()
            catalogue.currency = _text(element, "CURRENCY")
        elif tag in _GROUPS:
            name = _in_language(element, catalogue.language, "GROUP_NAME", "CLASSIFICATION_GROUP_NAME")
            catalogue.groups[tag, _text(element, "GROUP_ID", "CLASSIFICATION_GROUP_ID")] = (
                "" if element.get("type") == "root" else next(iter(name), ""),
                _text(element, "PARENT_ID", "CLASSIFICATION_GROUP_PARENT_ID"),
            )
        elif tag in _GROUP_MAPS:
            catalogue.group_of.setdefault(_text(element, "ART_ID", "PROD_ID"), _text(element, "CATALOG_GROUP_ID"))
    records = (
        record
        for tag, element in _elements(source)
        if tag in _PRODUCTS
        for record in _product(element, catalogue, warnings)
    )
    return Reading("products", None, (), {}, False, records, warnings.lines)


def _elements(source: Source) -> Iterator[tuple[str, Element]]:
    """Products, groups and the header, each dropped once it has been seen. Nothing is fetched or expanded."""
    from lxml import etree

    wanted = [f"{{*}}{tag}" for tag in ("CATALOG", *_PRODUCTS, *_GROUPS, *_GROUP_MAPS)]
    closed: dict[str, Any] = {"resolve_entities": False, "load_dtd": False, "no_network": True}
    try:
        with source.open() as file:
            _, root = next(etree.iterparse(file, events=("start",), **closed))
            if root.tag.rpartition("}")[2] != "BMECAT":
                raise OtherFormatError("it is XML, but not a BMEcat catalogue")
            file.seek(0)
            for _, element in etree.iterparse(file, tag=wanted, remove_comments=True, **closed):
                yield element.tag.rpartition("}")[2], element
                element.clear()
                while element.getprevious() is not None:
                    del element.getparent()[0]
    except etree.XMLSyntaxError as error:
        raise UnreadableError(f"its XML is damaged or cut short: {error.msg}") from None


def _product(element: Element, catalogue: _Catalogue, warnings: Warnings) -> Iterator[Record]:
    code, line = _text(element, "SUPPLIER_AID", "SUPPLIER_PID"), element.sourceline
    if not code or element.get("mode") == "delete":
        warnings.add("skipped, because the product has no code or is marked as deleted", line)
        return
    details = next(element.iterchildren("{*}ARTICLE_DETAILS", "{*}PRODUCT_DETAILS"), element)
    aliases = {
        (Column(header, header), alias): None
        for tag, header in _ALIASES.items()
        for alias in _texts(details, tag)
        if alias != code
    }
    translations = tuple(
        (language, text)
        for child in details.iterchildren("{*}DESCRIPTION_SHORT", "{*}DESCRIPTION_LONG")
        if child.get("lang", catalogue.language) != catalogue.language
        and (language := language_code(child.get("lang")))
        and (text := _content(child))
    )
    yield ProductRecord(
        code=code,
        name=" ".join(_in_language(details, catalogue.language, "DESCRIPTION_SHORT")),
        description=" ".join(_in_language(details, catalogue.language, "DESCRIPTION_LONG")),
        category=catalogue.path("CATALOG_STRUCTURE", catalogue.group_of.get(code, "")) or _class(element, catalogue),
        brand=_text(details, "MANUFACTURER_NAME"),
        aliases=tuple(aliases),
        translations=translations,
        values=tuple(dict.fromkeys(_values(element, details, catalogue, warnings))),
        place=Place(line),
    )
    if element.find(".//{*}VARIANTS") is not None:
        warnings.add("the product's variants are not read", line)
    for reference in element.iterchildren("{*}ARTICLE_REFERENCE", "{*}PRODUCT_REFERENCE"):
        kind, other = reference.get("type", ""), _text(reference, "ART_ID_TO", "PROD_ID_TO")
        if kind not in _REFERENCES or not other:
            warnings.add(f'a reference of type "{kind}" states no relation that Fonte knows', reference.sourceline)
            continue
        relation, inverse = _REFERENCES[kind]
        yield RelationRecord(
            other if inverse else code,
            relation,
            code if inverse else other,
            validated=kind != "similar",  # alike, which is less than approved as a substitute
            quantity=reference.get("quantity", ""),
            place=Place(reference.sourceline),
        )


def _class(product: Element, catalogue: _Catalogue) -> tuple[str, ...]:
    for features in product.iterchildren("{*}ARTICLE_FEATURES", "{*}PRODUCT_FEATURES"):
        path = catalogue.path("CLASSIFICATION_GROUP", _text(features, "REFERENCE_FEATURE_GROUP_ID"))
        if names := path or tuple(_in_language(features, catalogue.language, "REFERENCE_FEATURE_GROUP_NAME")):
            return names
    return ()


def _values(product: Element, details: Element, catalogue: _Catalogue, warnings: Warnings) -> Iterator[Value]:
    def value(header: str, text: str, unit: str = "", role: Role | None = None) -> list[Value]:
        column = column_for(header, role)
        column = replace(column, unit=symbol_for_code(unit)) if unit else column
        found = Measures(column, [], warnings, ".").value(text, product.sourceline)
        return [found] if found else []

    features = list(product.iter("{*}FEATURE"))
    blocks = {_text(feature, "FPARENT_ID") for feature in features} - {""}
    for feature in features:
        named = next(feature.iterchildren("{*}FTEMPLATE"), feature)
        name = _in_language(named, catalogue.language, "FNAME", "FT_NAME") or _texts(feature, "FT_IDREF")
        texts = _in_language(feature, catalogue.language, "FVALUE")
        # eCl@ss names a coded value in the details, and gives a block of features its own name as a value.
        if not texts or re.fullmatch(r"EV\d{6}", texts[0]):
            texts = _in_language(feature, catalogue.language, "FVALUE_DETAILS") or texts
        if name and texts and _text(feature, "FID") not in blocks:
            described = _in_language(feature, catalogue.language, "FDESCR") if re.fullmatch(r"EF\d{6}", name[0]) else []
            yield from value((described or name)[0], " | ".join(texts), _text(feature, "FUNIT"))
    for detail in product.iter(*(f"{{*}}{tag}" for tag in _DETAILS)):
        yield from value(_DETAILS[detail.tag.rpartition("}")[2]], _content(detail))
    yield from value("Keywords", " | ".join(_texts(details, "KEYWORD")))
    per = product.findtext(".//{*}PRICE_QUANTITY", "").strip()
    for price in product.iter("{*}ARTICLE_PRICE", "{*}PRODUCT_PRICE"):
        kind, least = price.get("price_type", ""), _text(price, "LOWER_BOUND")
        terms = [
            f"{word} {count}"
            for word, count in (("per", per), ("from", least))
            if not re.fullmatch(r"[01]?(\.0*)?", count)
        ]
        header = f"Price ({', '.join([kind, *terms])})"
        # Only list and recommended prices are public; the others are what one buyer pays.
        role: Role = "price" if kind in ("net_list", "gros_list", "nrp") else "cost"
        yield from value(
            header, _text(price, "PRICE_AMOUNT"), _text(price, "PRICE_CURRENCY") or catalogue.currency, role
        )


def _content(element: Element) -> str:
    # An entity that is left unexpanded is a child, and the text goes on in its tail.
    return plain_text((element.text or "") + "".join(child.tail or "" for child in element))


def _texts(parent: Element, *tags: str) -> list[str]:
    return [text for child in parent.iterchildren(*(f"{{*}}{tag}" for tag in tags)) if (text := _content(child))]


def _text(parent: Element, *tags: str) -> str:
    return next(iter(_texts(parent, *tags)), "")


def _in_language(parent: Element, language: str, *tags: str) -> list[str]:
    """The texts in the catalogue's own language, or else in the first one given."""
    texts = defaultdict(list)
    for child in parent.iterchildren(*(f"{{*}}{tag}" for tag in tags)):
        if text := _content(child):
            texts[child.get("lang", language)].append(text)
    return texts.get(language) or next(iter(texts.values()), [])
