"""What a language model does to a set of questions, and how much of its prompts the server had cached.

    python benchmarks/language_model.py FOLDER QUESTIONS.jsonl --url URL --model NAME > answers.jsonl

The answers go to standard output, for a scorer; the figures go to standard error.
"""

import argparse
import json
import shutil
import sys
import tempfile
from collections import Counter
from pathlib import Path
from statistics import median

from fonte import Fonte


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("questions", type=Path)
    parser.add_argument("--url", required=True)
    parser.add_argument("--model", required=True)
    parser.add_argument("--assist", action="append", default=[], help="a line of [assist], such as 'pin_after = 0'")
    args = parser.parse_args()

    answers = []
    with tempfile.TemporaryDirectory() as scratch, Fonte(Path(scratch, "store")) as fonte:
        folder = shutil.copytree(args.folder, Path(scratch, "files"), copy_function=shutil.copyfile)
        model = ["[models.local]", f'base_url = "{args.url}"', f'model = "{args.model}"', "seconds = 120"]
        with (folder / "fonte.toml").open("a", encoding="utf-8") as settings:
            settings.write("\n".join(["", *model, "[assist]", *args.assist]))
        fonte.ingest(folder)
        for line in map(json.loads, args.questions.read_text(encoding="utf-8").splitlines()):
            answers.append(fonte.ask(line["question"], user=line.get("user"), conversation=line.get("conversation")))
            print(json.dumps({"id": line["id"], **answers[-1].to_dict()}, ensure_ascii=False), flush=True)

    calls = [call for answer in answers for call in answer.trace.get("calls", ())]
    finished = [c for a in answers for c in a.trace.get("calls", ()) if c["role"] == "write" and c["cached_tokens"]]
    figures = {
        "questions": len(answers),
        "with_no_call": sum("calls" not in answer.trace for answer in answers),
        "calls": Counter(call["role"] for call in calls),
        "written": sum("written_by" in answer.trace for answer in answers),
        "fallbacks": Counter(answer.trace["fallback"] for answer in answers if "fallback" in answer.trace),
        "counted_writing_calls": len(finished),
        **{name: sum(call[name] for call in finished) for name in ("input_tokens", "cached_tokens")},
        "median_call_ms": median(call["call_ms"] for call in calls) if calls else None,
    }
    print(json.dumps(figures, indent=1), file=sys.stderr)


if __name__ == "__main__":
    main()
