"""Retyped codes: each should resolve to itself or ask back, and none to another product."""

import argparse
import csv
import gzip
import random
import re
import time
from collections import Counter
from pathlib import Path

from measuring import percentiles

from fonte import Fonte


def retyped(code: str, chance: random.Random) -> str:
    """In another case, with other separators between its letters and digits."""
    runs = re.findall(r"\d+|[A-Za-z]+|[^\w\s.-]", code)
    return chance.choice([str.upper, str.lower])(chance.choice([" ", "-", "", ".", "–"]).join(runs))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="holds one gzipped CSV, with the code in its first column")
    parser.add_argument("store", type=Path)
    parser.add_argument("--sample", type=int, default=1000)
    arguments = parser.parse_args()
    with gzip.open(next(arguments.folder.glob("*.csv.gz")), "rt", encoding="utf-8") as table:
        codes = [row[0] for row in csv.reader(table)][1:]
    chance = random.Random(1)
    outcomes: Counter[str] = Counter()
    times = []
    with Fonte(arguments.store) as fonte:
        print(f"ingest: {fonte.ingest(arguments.folder).total_ms / 1000:.0f} s")
        for code in chance.sample(codes, arguments.sample):
            question = chance.choice(["Do you have {}?", "{}", "What is {}?"]).format(retyped(code, chance))
            started = time.perf_counter()
            answer = fonte.ask(question)
            times.append((time.perf_counter() - started) * 1000)
            resolved = [entity.code for entity in answer.entities]
            asked_back = answer.status == "clarify" and code in answer.options
            outcome = (
                "resolved" if resolved == [code] else "wrong" if resolved else "asked back" if asked_back else "missed"
            )
            outcomes[outcome] += 1
            if outcome in ("wrong", "missed"):
                print(f"{outcome}: {code}: {question} -> {resolved}")
    p50, p95 = percentiles(times)
    print(dict(outcomes), f"p50 {p50:.1f} ms, p95 {p95:.1f} ms")


if __name__ == "__main__":
    main()
