"""How often a half-remembered query puts its session first, and in the first five, beside fast-resume.

Run `python -m tests.bench.ranking HOME queries.json`. A query is an object with `query` and the right `sessions`.
"""

import argparse
import json
import shutil
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.terminal import SESSIONVIEW

FAST_RESUME = shutil.which("fr", path=SESSIONVIEW.parent) or shutil.which("fr")


def ours(query, run):
    output = run(SESSIONVIEW, "search", "--best", "--json", "--limit", "5", "--", query)
    return [json.loads(line)["id"] for line in output.splitlines()]


def fast_resume(query, run):
    output = run(FAST_RESUME, "--json", "--limit", "5", "--", query)
    return [session["id"] for session in json.loads(output)["sessions"]]


def shares(queries, answers):
    """Of queries whose session came first, and in the first five."""
    right = [[id in query["sessions"] for id in ids] for query, ids in zip(queries, answers, strict=True)]
    return [sum(any(marks[:depth]) for marks in right) / len(right) for depth in (1, 5)]


def report(home, queries_file):
    """Print a Markdown table. The queries for every second session were held out when the weights were chosen."""
    queries = json.loads(Path(queries_file).read_text())
    sessions = list(dict.fromkeys(query["sessions"][0] for query in queries))
    held_out = [place for place, query in enumerate(queries) if query["sessions"][0] in sessions[1::2]]
    print("| Right session | First | In the first five | Held-out half: first | In the first five |")
    print("|---|---|---|---|---|")
    print("| Must | 72% | 93% | | |")
    print("| Goal | 85% | 97% | | |")
    with TemporaryDirectory(prefix="sessionview-bench-") as scratch:
        # The history is linked into a home of its own, so that nothing is written beside it.
        for folder in Path(home).resolve().iterdir():
            if folder.name in (".claude", ".codex"):
                Path(scratch, folder.name).symlink_to(folder)
        env = {"HOME": scratch, "PATH": "/usr/bin:/bin", "LANG": "C.UTF-8"}

        def run(*argv):
            done = subprocess.run(argv, env=env, capture_output=True, text=True)
            assert done.returncode in (0, 1), done
            return done.stdout

        tools = {"sessionview": ours, "fast-resume": fast_resume} if FAST_RESUME else {"sessionview": ours}
        for name, ask in tools.items():
            answers = [ask(query["query"], run) for query in queries]
            figures = shares(queries, answers)
            figures += shares([queries[place] for place in held_out], [answers[place] for place in held_out])
            print(f"| {name} |", " | ".join(f"{share:.0%}" for share in figures), "|", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("home")
    parser.add_argument("queries")
    arguments = parser.parse_args()
    report(arguments.home, arguments.queries)
