"""Small archives, mails and OpenDocument files."""

import io
import struct
import zipfile
from email.message import EmailMessage

_ODF = "urn:oasis:names:tc:opendocument:xmlns:"
_PREFIXES = {name: name for name in ("office", "text", "table", "style")} | {
    "fo": "xsl-fo-compatible",
    "draw": "drawing",
    "svg": "svg-compatible",
}
_END, _NONE, _SECTOR = 0xFFFFFFFE, 0xFFFFFFFF, 512


def zipped(files, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        for name, content in files.items():
            archive.writestr(zipfile.ZipInfo(name, (2024, 5, 6, 0, 0, 0)), content, method)
    return file.getvalue()


def mail(text, *attachments):
    message = EmailMessage()
    message["Subject"], message["From"] = "Papers", "service@example.com"
    message.set_content(text)
    for name, content in attachments:
        data = content.encode() if isinstance(content, str) else content
        message.add_attachment(data, "application", "octet-stream", filename=name)
    return bytes(message)


def opendocument(kind, body, styles=""):
    media_type = f"application/vnd.oasis.opendocument.{kind}"
    spaces = " ".join(f'xmlns:{prefix}="{_ODF}{name}:1.0"' for prefix, name in _PREFIXES.items())
    content = (
        f"<office:document-content {spaces}><office:automatic-styles>{styles}</office:automatic-styles>"
        f"<office:body><office:{kind}>{body}</office:{kind}></office:body></office:document-content>"
    )
    entries = "".join(
        f'<m:file-entry m:full-path="{path}" m:media-type="{media}"/>'
        for path, media in (("/", media_type), ("content.xml", "text/xml"))
    )
    manifest = f'<m:manifest xmlns:m="{_ODF}manifest:1.0">{entries}</m:manifest>'
    parts = {"mimetype": media_type, "content.xml": content, "META-INF/manifest.xml": manifest}
    return zipped(parts, zipfile.ZIP_STORED)


def outlook_properties(values, header):
    """A storage's streams. Texts and bytes have one each, and a dict is an attached message."""
    kinds = {str: "001F", bytes: "0102", dict: "000D"}
    streams = {
        f"__substg1.0_{key:04X}{kinds[type(value)]}": value.encode("utf-16-le") if isinstance(value, str) else value
        for key, value in values.items()
    }
    return streams | {"__properties_version1.0": bytes(header) + struct.pack("<HH4xQ", 3, 0x3FDE, 65001)}


def compound_file(tree):
    """Of nested dicts of short streams (MS-CFB). Each storage's entries are a chain of right siblings."""
    entries, mini, mini_table = [], b"", []

    def add(name, value, kind):
        nonlocal mini
        entries.append(entry := {"name": name, "kind": kind, "right": _NONE, "child": _NONE, "start": _END, "size": 0})
        if isinstance(value, dict):
            before, link = entry, "child"
            for inner, content in value.items():
                before[link] = len(entries)
                before, link = add(inner, content, 1 if isinstance(content, dict) else 2), "right"
        else:
            entry |= {"start": len(mini_table), "size": len(value)}
            mini += (value := _padded(value, 64))
            mini_table.extend([*range(len(mini_table) + 1, len(mini_table) + len(value) // 64), _END])
        return entry

    root, table, body = add("Root Entry", tree, 5), [0xFFFFFFFD], b""

    def store(data):
        nonlocal body
        body += (data := _padded(data, _SECTOR))
        start = len(table)
        table.extend([*range(start + 1, start + len(data) // _SECTOR), _END])
        return start

    root |= {"start": store(mini), "size": len(mini)}
    mini_start = store(struct.pack(f"<{len(mini_table)}I", *mini_table))
    listing = b"".join(
        struct.pack(
            "<64sHBBIII36xIQ",
            e["name"].encode("utf-16-le"),
            2 * len(e["name"]) + 2,
            e["kind"],
            1,
            _NONE,
            e["right"],
            e["child"],
            e["start"],
            e["size"],
        )
        for e in entries
    )
    numbers = (1, store(listing), 0, 4096, mini_start, len(mini_table) // 128 + 1, _END, 0, 0, *[_NONE] * 108)
    head = bytes.fromhex("d0cf11e0a1b11ae1") + struct.pack("<16x5H10x117I", 0x3E, 3, 0xFFFE, 9, 6, *numbers)
    return head + struct.pack("<128I", *table, *[_NONE] * (128 - len(table))) + body


def _padded(data, size):
    return data + bytes(-len(data) % size)
