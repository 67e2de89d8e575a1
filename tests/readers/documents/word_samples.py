"""DOCX files from the markup of their paragraphs."""

import docx
from docx.opc.packuri import PackURI
from docx.opc.part import Part
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from readers.documents.hidden_samples import saved

_NAMESPACES = nsdecls("w", "m", "w14", "wp", "a", "r") + (
    ' xmlns:wps="http://schemas.microsoft.com/office/word/2010/wordprocessingShape"'
    ' xmlns:v="urn:schemas-microsoft-com:vml"'
)
_STYLES = {"Old": "<w:strike/>", "Up": '<w:vertAlign w:val="superscript"/>', "Greek": '<w:rFonts w:ascii="Symbol"/>'}
_STYLES["Tiny"] = '<w:sz w:val="2"/>'


def run(text, properties=""):
    """`properties` are markup, or the name of a style."""
    properties = f'<w:rStyle w:val="{properties}"/>' if properties in _STYLES else properties
    content = text if text.startswith("<") else f'<w:t xml:space="preserve">{text}</w:t>'
    return f"<w:r><w:rPr>{properties}</w:rPr>{content}</w:r>"


def paragraph(*parts):
    return "<w:p>" + "".join(part if part.startswith("<") else run(part) for part in parts) + "</w:p>"


def table(*rows):
    def cell(content):
        inner = f"{content}<w:p/>" if content.startswith("<w:tbl>") else paragraph(content)
        return f"<w:tc>{inner}</w:tc>"

    grid = "<w:tblGrid>" + '<w:gridCol w:w="2000"/>' * len(rows[0]) + "</w:tblGrid>"
    body = "".join(f"<w:tr>{''.join(map(cell, row))}</w:tr>" for row in rows)
    return f'<w:tbl><w:tblPr><w:tblStyle w:val="TableGrid"/></w:tblPr>{grid}{body}</w:tbl>'


def field(instruction, data=""):
    begin = f'<w:fldChar w:fldCharType="begin">{data and f"<w:ffData>{data}</w:ffData>"}</w:fldChar>'
    return run(begin) + run(f"<w:instrText>{instruction}</w:instrText>") + run('<w:fldChar w:fldCharType="end"/>')


def floating(left, top, width, height, text="", fill='<a:solidFill><a:srgbClr val="FFFFFF"/></a:solidFill>', behind=0):
    """A rectangle in front of the text. Its place is in points, from the column and the paragraph."""
    left, top, width, height = (round(each * 12700) for each in (left, top, width, height))
    box = text and f"<wps:txbx><w:txbxContent>{paragraph(text)}</w:txbxContent></wps:txbx>"
    return run(
        f'<w:drawing><wp:anchor simplePos="0" relativeHeight="9" behindDoc="{behind}" locked="0" layoutInCell="1" '
        'allowOverlap="1"><wp:simplePos x="0" y="0"/>'
        f'<wp:positionH relativeFrom="column"><wp:posOffset>{left}</wp:posOffset></wp:positionH>'
        f'<wp:positionV relativeFrom="paragraph"><wp:posOffset>{top}</wp:posOffset></wp:positionV>'
        f'<wp:extent cx="{width}" cy="{height}"/><wp:wrapNone/><wp:docPr id="1" name="Box"/><a:graphic>'
        '<a:graphicData uri="http://schemas.microsoft.com/office/word/2010/wordprocessingShape"><wps:wsp><wps:cNvSpPr/>'
        f'<wps:spPr><a:xfrm><a:off x="0" y="0"/><a:ext cx="{width}" cy="{height}"/></a:xfrm><a:prstGeom prst="rect"/>'
        f'{fill}</wps:spPr>{box}<wps:bodyPr lIns="0" tIns="0" rIns="0" bIns="0"/></wps:wsp></a:graphicData></a:graphic>'
        "</wp:anchor></w:drawing>"
    )


def word_file(*blocks, footnotes=()):
    document = docx.Document()
    for name, properties in _STYLES.items():
        style = f'<w:style {_NAMESPACES} w:type="character" w:styleId="{name}"><w:name w:val="{name}"/>'
        document.styles.element.append(parse_xml(f"{style}<w:rPr>{properties}</w:rPr></w:style>"))
    for block in parse_xml(f"<w:body {_NAMESPACES}>{''.join(blocks)}</w:body>"):
        document.element.body[-1].addprevious(block)
    if footnotes:
        notes = "".join(f'<w:footnote w:id="{n}">{paragraph(note)}</w:footnote>' for n, note in enumerate(footnotes, 1))
        kind = "application/vnd.openxmlformats-officedocument.wordprocessingml.footnotes+xml"
        blob = f"<w:footnotes {_NAMESPACES}>{notes}</w:footnotes>".encode()
        part = Part(PackURI("/word/footnotes.xml"), kind, blob, document.part.package)
        document.part.relate_to(part, "http://schemas.openxmlformats.org/officeDocument/2006/relationships/footnotes")
    return saved(document)
