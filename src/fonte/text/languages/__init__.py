"""Words and phrasings: one folder a language, one TOML file a topic."""

import tomllib
from functools import cache
from pathlib import Path
from typing import Any


@cache
def language_data(topic: str) -> dict[str, dict[str, Any]]:
    """Each language's `<topic>.toml`, by language code, English first."""
    files = sorted(Path(__file__).parent.glob(f"*/{topic}.toml"), key=lambda file: (file.parent.name != "en", file))
    return {file.parent.name: tomllib.loads(file.read_text(encoding="utf-8")) for file in files}
