"""What the retrieval benchmarks share: labelled search sets.

A set is a folder with `files/corpus.jsonl` (`_id`, `title`, `text`) and `queries.jsonl` (`question`, `relevant`).
"""

import json
from pathlib import Path
from typing import Any


def search_sets(data: Path) -> list[Path]:
    """`data` itself if it is a set, or else its `search-*` folders."""
    sets = [data] if (data / "queries.jsonl").is_file() else sorted(data.glob("search-*"))
    if not sets:
        raise SystemExit(f"{data} holds neither queries.jsonl nor search-* folders.")
    return sets


def read_lines(file: Path) -> list[dict[str, Any]]:
    with file.open(encoding="utf-8") as lines:
        return [json.loads(line) for line in lines if line.strip()]
