"""pg_restore brings back nothing that was revoked or erased since the dump."""

import shutil
import subprocess
from contextlib import closing
from pathlib import Path

from fonte.domain.answer import Answer
from fonte.domain.conversation import Memory
from fonte.secrets import Secrets
from fonte.store.shared import erasures
from fonte.store.shared.address import read_address
from fonte.store.state import State


def run(program, store, *arguments):
    url = Secrets("").expand_url(read_address(store / "store.toml").database.url)
    found = shutil.which(program) or max(Path("/usr/lib/postgresql").glob(f"*/bin/{program}"))
    subprocess.run([found, "--dbname", url, *arguments], check=True)


def test_neither_a_running_replica_nor_a_new_one_sees_them(shared, tmp_path, monkeypatch):
    monkeypatch.setattr(erasures, "_MOST_OBJECTS", 2)  # so that they are merged too
    schema, dump = read_address(shared / "store.toml").database.prefix + "_state", tmp_path / "state.dump"
    (other := tmp_path / "other").mkdir()
    shutil.copy(shared / "store.toml", other)
    with closing(State(shared)) as running, closing(State(other)) as new:
        tokens = [running.tokens.create(user) for user in ("anna", "bruno", "cleo", "dirk")]
        running.conversations.add("anna", "c", "first", Answer("answered", "Yes.", "en"), Memory(serial="1"))
        run("pg_dump", shared, "--format=custom", "--schema", schema, "--file", dump)
        for user in ("bruno", "cleo", "dirk"):
            running.tokens.revoke(user)
        running.conversations.erase("anna", "c")
        for state in (running, new):
            run("pg_restore", shared, "--clean", dump)
            assert list(map(state.tokens.user_of, tokens)) == ["anna", None, None, None]
            assert state.conversations.memory("anna", "c") == Memory()
