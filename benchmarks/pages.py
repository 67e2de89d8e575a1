"""Pages a second over a folder of PDFs, and the time of another ingest after one of them has changed.

The pages are filled with sentences drawn from an English search set, so that no two passages are alike.
"""

import argparse
import random
import tempfile
import textwrap
from pathlib import Path

from measuring import FONTE, disk_mb, run
from reportlab.pdfgen.canvas import Canvas
from retrieval_sets import read_lines

from fonte.text.sentences import split_sentences

PAGES, PARAGRAPHS, SENTENCES = 5, 3, 4  # a file, a page and a paragraph


def write_pdf(path: Path, sentences: list[str], chance: random.Random) -> int:
    """Gives the number of words."""
    canvas, words = Canvas(str(path)), 0
    for page in range(1, PAGES + 1):
        canvas.setFont("Helvetica-Bold", 14)
        canvas.drawString(72, 760, f"{page} {' '.join(chance.choice(sentences).split()[:4]).title()}")
        text = canvas.beginText(72, 730)
        text.setFont("Helvetica", 10)
        for _ in range(PARAGRAPHS):
            paragraph = " ".join(chance.sample(sentences, SENTENCES))
            words += len(paragraph.split())
            text.textLines([*textwrap.wrap(paragraph, 95), ""])
        canvas.drawText(text)
        canvas.showPage()
    canvas.save()
    return words


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a search set")
    parser.add_argument("--files", type=int, default=1000)
    arguments = parser.parse_args()
    corpus = read_lines(arguments.data / "files" / "corpus.jsonl")
    sentences = [sentence for row in corpus for sentence in split_sentences(row["text"]) if 40 < len(sentence) < 200]
    chance, pages = random.Random(0), arguments.files * PAGES
    with tempfile.TemporaryDirectory() as scratch:
        (folder := Path(scratch, "files")).mkdir()
        store = Path(scratch, "store")
        words = sum(write_pdf(folder / f"manual {n}.pdf", sentences, chance) for n in range(arguments.files))
        first = run(*FONTE, "ingest", folder, "--store", store, sample_seconds=1)
        size = disk_mb(store)
        print(
            f"{pages:,} pages of {words / pages:.0f} words: {first}, {pages / first.wall:.1f} a second, {size:.0f} MB"
        )
        write_pdf(folder / "manual 0.pdf", sentences, chance)
        again = run(*FONTE, "ingest", folder, "--store", store)
        print(f"one file changed: {again}, {again.wall / first.wall:.1%} of the first")


if __name__ == "__main__":
    main()
