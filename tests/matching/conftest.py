import json

import pytest
from typer.testing import CliRunner

from fonte import Fonte
from fonte.cli import app

FILES = {
    "products.csv": """code,name,brand,ean,Voltage (V),Weight (kg),Cost (EUR)
1001,Velta KD-4400B cordless drill black,Velta,4006381333931,18,1.6,41.37
1002,Velta KD-4400W cordless drill white,Velta,,18,1.6,41.37
1003,Velta KD-4500 cordless drill,Velta,,36,2.1,63.11
1004,Carrying case for KD-4500,Velta,,,0.9,7.77
1005,Norrik SG-120 angle grinder 125 mm,Norrik,0036000291452,230,2.4,28.19
1006,Norrik SG-180 angle grinder 180 mm,Norrik,,230,4.9,52.53
HS-0010,Garden hose 10 m,,,,1.2,3.33
HS-0025,Garden hose 25 m,,,,2.9,6.66
HM-300,Claw hammer with ash handle,,,,0.5,4.44
SF-9,Safety goggles,,,,0.1,1.11
""",
    "internal/prototypes.csv": "code,name\nPX-7000,Plasma cutter prototype\n",
    "relations.csv": """from,relation,to,to_brand,scope,validated
HM-300,equivalent_to,ZX-8800,Zentrix,,yes
SF-9,equivalent_to,TQ 120/B,Norvex,indoors only,no
""",
    "fonte.toml": '[access.files]\ninternal = ["staff"]\n[users.clerk]\nroles = ["staff"]\n',
}


@pytest.fixture(scope="session")
def store(tmp_path_factory):
    folder = tmp_path_factory.mktemp("matching")
    (folder / "files/internal").mkdir(parents=True)
    for name, text in FILES.items():
        (folder / "files" / name).write_text(text, encoding="utf-8")
    with Fonte(folder / "store") as fonte:
        fonte.ingest(folder / "files")
    return folder / "store"


@pytest.fixture
def match(store, tmp_path):
    """The JSON lines of `fonte match` for a list with this text."""

    def run(text, *options, name="theirs.csv"):
        if text is not None:
            (tmp_path / name).write_text(text, encoding="utf-8")
        arguments = ["match", str(tmp_path / name), "--json", "--store", str(store), *map(str, options)]
        result = CliRunner().invoke(app, arguments, catch_exceptions=False)
        assert result.exit_code == 0, result.output
        return [json.loads(line) for line in result.stdout.splitlines()]

    return run
