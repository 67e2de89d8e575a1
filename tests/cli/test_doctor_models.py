import json

import pytest
from local_model import MODEL, local_model  # noqa: F401
from model_server import model  # noqa: F401
from servers import LOOPBACK, Response, closed_port, sites  # noqa: F401
from stores import make_folder
from typer.testing import CliRunner

from fonte import Fonte
from fonte.cli import app


@pytest.fixture
def checks(tmp_path):
    folder = make_folder(tmp_path / "company")
    with Fonte(tmp_path / "store") as fonte:
        fonte.ingest(folder)

    def run(**models):
        tables = (
            f'[models.{name}]\nbase_url = "{url}"\nmodel = "{id_}"\napi_key = "{key}"\n'
            for name, (url, id_, key) in models.items()
        )
        (folder / "fonte.toml").write_text("".join(tables))
        result = CliRunner().invoke(
            app, ["doctor", "--json", "--store", str(tmp_path / "store")], catch_exceptions=False
        )
        assert "canary" not in result.output
        return {check["name"].removeprefix("models."): check for check in json.loads(result.stdout)["checks"]}

    return run


def test_each_model_has_a_line_with_no_secret(checks, model, sites, closed_port, monkeypatch):
    monkeypatch.setenv("TEST_KEY", "canary-key")
    monkeypatch.delenv("TEST_UNSET", raising=False)
    model.script = lambda request: {"name": "green"} if request["model"] == "scripted" else Response({}, 404)
    locked, page = sites(), sites()
    locked.routes["/v1/chat/completions"] = Response({"error": {"message": "bad key canary-key"}}, 401)
    page.routes["/v1/chat/completions"] = "<p>Sign in</p>"
    found = checks(
        sound=(model.url, "scripted", "${TEST_KEY}"),
        misnamed=(model.url, "scriptde", ""),
        down=(f"http://me:canary-password@{LOOPBACK}:{closed_port}/v1", "scripted", ""),
        locked=(f"{locked.url}/v1", "scripted", "${TEST_KEY}"),
        page=(f"{page.url}/v1", "scripted", ""),
        keyless=(model.url, "scripted", "${TEST_UNSET}"),
    )
    faults = {name: f"{check['detail']} {check['remedy']}" for name, check in found.items() if not check["ok"]}
    causes = {
        "misnamed": "such as scripted",
        "down": "reached",
        "locked": "401: the key is refused Check `api_key`",
        "page": "base_url",
        "keyless": "TEST_UNSET",
    }
    assert all(found[name]["ok"] for name in ("sound", "sound.form", "sound.tools"))
    assert {name: causes[name] for name, fault in faults.items() if causes[name] in fault} == causes


def test_a_real_server_takes_each_kind_of_call(checks, local_model):
    found = checks(local=(local_model, MODEL, ""))
    assert [found[name]["remedy"] for name in ("local", "local.form", "local.tools")] == [None] * 3
