"""Time and peak memory of ingesting a CSV, a workbook and a PDF, and then ten times as much of each."""

import argparse
import csv
import random
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import psutil
from openpyxl import Workbook
from reportlab.pdfgen.canvas import Canvas

from fonte import Fonte

WORDS = ("pump", "valve", "seal", "steel", "brass", "flange", "hose", "filter", "gear", "shaft", "cover", "spring")
TARGET = 12


def rows(count: int, chance: random.Random) -> Iterator[list[object]]:
    yield ["code", "name", "category", "length (mm)", "weight (g)", "material"]
    for number in range(count):
        name = f"{' '.join(chance.sample(WORDS, 3))} {chance.randrange(10**6)}"
        yield [f"PX-{number:06}", name, chance.choice(WORDS), chance.randrange(900), chance.randrange(900), "steel"]


def write_csv(path: Path, count: int, chance: random.Random) -> None:
    with path.open("w", newline="") as file:
        csv.writer(file).writerows(rows(count, chance))


def write_workbook(path: Path, count: int, chance: random.Random) -> None:
    book = Workbook(write_only=True)
    sheet = book.create_sheet()
    for row in rows(count, chance):
        sheet.append(row)
    book.save(path)


def write_pdf(path: Path, count: int, chance: random.Random) -> None:
    canvas = Canvas(str(path))
    for _ in range(count):
        for line in range(12):
            first, second = chance.sample(WORDS, 2)
            sentence = f"Tighten the {first} on the {second} to {chance.randrange(900)} Nm, then check it for leaks."
            canvas.drawString(72, 640 - 15 * line, sentence)
        canvas.showPage()
    canvas.save()


def usage() -> tuple[float, float]:
    """CPU seconds and resident megabytes of this process and its workers."""
    me = psutil.Process()
    seconds, resident = sum(me.cpu_times()[:4]), me.memory_info().rss
    for worker in me.children():
        with suppress(psutil.NoSuchProcess):
            seconds, resident = seconds + sum(worker.cpu_times()[:2]), resident + worker.memory_info().rss
    return seconds, resident / 2**20


def measure(folder: Path) -> tuple[float, float, float]:
    done, peaks = threading.Event(), [0.0]

    def sample() -> None:
        while not done.wait(0.1):
            peaks.append(usage()[1])

    threading.Thread(target=sample, daemon=True).start()
    cpu, wall = usage()[0], time.perf_counter()
    with Fonte(folder / ".fonte") as fonte:
        assert not fonte.ingest(folder).skipped
    done.set()
    return usage()[0] - cpu, time.perf_counter() - wall, max(peaks)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=500, help="of the smaller tables")
    parser.add_argument("--pages", type=int, default=20, help="of the smaller PDF")
    arguments = parser.parse_args()
    chance, missed = random.Random(0), False
    kinds = (("csv", write_csv, arguments.rows), ("xlsx", write_workbook, arguments.rows))
    print(f"{'file':6}{'size':>8}{'CPU s':>8}{'wall s':>8}{'peak MB':>9}")
    for suffix, write, size in (*kinds, ("pdf", write_pdf, arguments.pages)):
        results = []
        for count in (3, size, 10 * size):  # the first only warms up, as imports would flatter the ratio
            with tempfile.TemporaryDirectory() as scratch:
                write(Path(scratch, f"file.{suffix}"), count, chance)
                results.append(measure(Path(scratch)))
        for count, (cpu, wall, peak) in zip((size, 10 * size), results[1:], strict=True):
            print(f"{suffix:6}{count:8}{cpu:8.1f}{wall:8.1f}{peak:9.0f}")
        cpu, wall, peak = (large / small for small, large in zip(*results[1:], strict=True))
        print(f"{suffix:6}{'ratio':>8}{cpu:8.1f}{wall:8.1f}{peak:9.1f}", flush=True)
        missed |= cpu > TARGET
    raise SystemExit(f"Ten times the size took more than {TARGET} times the CPU time." if missed else 0)


if __name__ == "__main__":
    main()
