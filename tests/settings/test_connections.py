import re

import pytest

from fonte.errors import SettingsError
from fonte.settings.file import parse_settings

SYSTEMS = {"databases": {"erp": "sqlite:///erp.db"}, "apis": {"pim": {"base_url": "${PIM_URL}"}}}
ON_ERP = {"database": "erp", "sql": "SELECT 1"}


def live(**query):
    return parse_settings(SYSTEMS | {"live": {"q": query}}).live["q"]


def test_binds_are_the_names_that_a_query_uses():
    query = live(database="erp", sql="SELECT ' :no', x::int, '10:30' /* :no */ WHERE a = :code::text AND b = :user_id")
    assert (query.system, query.binds) == ("erp", {"code", "user_id"})
    query = live(api="pim", path="/machines/{serial}?key=${KEY}")
    assert (query.system, query.binds) == ("pim", {"serial"})


def test_a_staff_variant_inherits_all_but_roles_and_statement():
    staff = {"roles": ["sales"], "sql": "SELECT :order, :customer", "parameters": {"customer": r"C\d+"}}
    parameters = {"order": r"OV-\d+", "line": r"L\d"}
    query = live(**ON_ERP, roles=["customer"], rows=3, parameters=parameters, staff=staff).staff
    assert (query.system, query.roles, query.rows, query.binds) == ("erp", ("sales",), 3, {"order", "customer"})
    assert query.parameters == {"order": r"OV-\d+", "customer": r"C\d+"}


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ({"database": "erp"}, "either database and sql, or api and path"),
        (ON_ERP | {"api": "pim"}, "either database and sql, or api and path"),
        (ON_ERP | {"database": "ERP"}, 'live.q: "ERP" is not in [databases] (valid: erp)'),
        ({"api": "erp", "path": "/a"}, '"erp" is not in [apis] (valid: pim)'),
        ({"api": "pim", "path": "http://127.0.0.1/a"}, "follows the API's base_url"),
        ({"api": "pim", "path": "/{sku}"}, 'nothing gives a value to "sku"'),
        (ON_ERP | {"sql": "SELECT :sku"}, "valid: code, serial, user_*"),
        (ON_ERP | {"sql": "COMMIT; DELETE FROM stock"}, "one statement"),
        (ON_ERP | {"parameters": {"order": "OV-("}}, "not a regular expression"),
        (ON_ERP | {"parameters": {"order": r"\d*"}}, "matches empty text"),
        (ON_ERP | {"parameters": {"user_customer": r"C\d+"}}, "cannot be taken from a question"),
        (ON_ERP | {"roles": ["sales"], "staff": {"sql": "SELECT 2"}}, "staff needs roles"),
        (ON_ERP | {"staff": {"roles": ["sales"], "sql": "SELECT :customer"}}, "live.q.staff: nothing gives"),
        (ON_ERP | {"staff": ON_ERP | {"roles": ["sales"], "database": "crm"}}, 'live.q.staff: "crm"'),
        (ON_ERP | {"staff": {"role": ["sales"], "sql": "SELECT 2"}}, 'did you mean "roles"'),
    ],
)
def test_a_faulty_live_query_is_refused_at_load(query, message):
    with pytest.raises(SettingsError, match=re.escape(message)):
        live(**query)


@pytest.mark.parametrize(
    ("section", "message"),
    [
        ({"imports": {"q": ON_ERP | {"sql": "SELECT :code"}}}, "an import has no question"),
        ({"imports": {"q": ON_ERP | {"paging": {"by": "page"}}}}, "paging is for an api"),
        ({"apis": {"pim": {"base_url": "pim.example/hunter2"}}}, "should start with http"),
        ({"web": {}}, "either searxng or brave_api_key"),
        ({"web": {"searxng": "http://127.0.0.1", "brave_api_key": "hunter2"}}, "either searxng or brave_api_key"),
    ],
)
def test_other_faulty_sections(section, message):
    with pytest.raises(SettingsError, match=message) as caught:
        parse_settings(SYSTEMS | section)
    assert "hunter2" not in str(caught.value)


def test_keys_are_neither_shown_nor_stored():
    api = {"base_url": "http://me:hunter2@127.0.0.1", "headers": {"X-Key": "hunter2"}}
    query = {"api": "pim", "path": "/a?key=hunter2"}
    settings = parse_settings({"apis": {"pim": api}, "live": {"q": query}, "web": {"brave_api_key": "hunter2"}})
    assert "hunter2" not in f"{settings} {settings!r} {settings.without_secrets()}"
