"""A file inside an archive or a mail is at least as closed as that is."""

import pytest
from access.conftest import FILES, REBATES, USERS, visible
from readers.samples import compound_file, mail, outlook_properties, zipped

BUNDLE = zipped({"a.eml": mail("Hello.", ("rebates.md", REBATES))})
OPEN = {"care.md": FILES["care.md"], "fonte.toml": USERS}


def build(company, files, rules):
    company(OPEN, ingest=False)
    (files / "old [1].zip").write_bytes(BUNDLE)
    return company(rules)


@pytest.mark.parametrize("name", ["old [1].zip", "old [1].zip/a.eml", "old [1].zip/a.eml/rebates.md"])
@pytest.mark.parametrize("by_row", [True, False])
def test_a_rule_reaches_every_file_inside_and_its_copies_until_it_is_lifted(company, files, name, by_row):
    row = {"documents.csv": f"file,roles\n{name},sales\n"}
    fonte = build(company, files, row if by_row else {"fonte.toml": f'{USERS}[access.files]\n"{name}" = ["sales"]'})
    assert (visible(fonte), visible(fonte, "clerk"), fonte.ingest(files).warnings) == (set(), {"wombat"}, ())
    assert visible(company({"unpacked.md": REBATES})) == set()
    company({"documents.csv": f"file,roles\n{name},\n"} if by_row else {"fonte.toml": f"{USERS}[access.files]\n"})
    assert "old [1].zip/a.eml/rebates.md" in {hit.source.file for hit in fonte.search("yearly rebate for dealers")}


def test_a_closed_mail_stays_closed_when_it_is_forwarded(company, files):
    closed = mail(REBATES).replace(b"\n", b"\r\n")
    (files / "internal").mkdir(parents=True)
    (files / "internal/a.eml").write_bytes(closed)
    (files / "b.eml").write_bytes(b"Subject: Fwd\r\nContent-Type: message/rfc822\r\n\r\n" + closed)
    fonte = company(FILES | {"internal/rebates.md": "Nothing is agreed."})
    assert (visible(fonte), fonte.search("Fwd")[0].source.file) == (set(), "b.eml")


def test_a_withdrawn_archive_withdraws_its_files(company, files):
    fonte = build(company, files, {"documents.csv": "file,status\nold [1].zip,withdrawn\nrebates.md,current\n"})
    assert visible(fonte) == set()


def test_a_closed_file_stays_closed_in_an_archive_that_has_wider_roles(fonte, company, files):
    (files / "all.zip").write_bytes(BUNDLE)
    assert visible(company({})) == set()
    company({"documents.csv": FILES["documents.csv"] + "all.zip,customer\n"})
    assert visible(fonte, "buyer") == set()


@pytest.mark.parametrize("key", [{}, {0x1035: "<1@firm.example>"}], ids=["unsent", "sent"])
def test_a_closed_outlook_message_stays_closed_inside_another(company, files, key):
    closed = {0x37: "Terms", 0x1000: REBATES} | key
    outer = outlook_properties({0x37: "News", 0x1000: "See the attached mail."}, 32)
    outer["__attach_version1.0_#00000000"] = outlook_properties({0x3701: outlook_properties(closed, 24)}, 8)
    company(OPEN, ingest=False)
    (files / "closed.msg").write_bytes(compound_file(outlook_properties(closed, 32)))
    (files / "open.msg").write_bytes(compound_file(outer))
    fonte = company({"fonte.toml": f'{USERS}[access.files]\n"closed.msg" = ["sales"]'})
    assert (visible(fonte), visible(fonte, "clerk")) == (set(), {"wombat"})
