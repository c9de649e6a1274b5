"""Write a Claude Code config folder to measure against, with a `manifest.json` that says what is in it."""

import argparse
import itertools
import json
import random
import time
from pathlib import Path

from sessionview.demo.log import make_uuid
from sessionview.demo.script import Script
from tests.bench.corpus import Corpus, reword
from tests.bench.work import Work

MB = 1_000_000
HOUR, DAY = 3600, 86_400
MODELS = {"claude-opus-5-6": 6, "claude-sonnet-5-6": 3, "claude-haiku-4-5": 1}
BRANCHES = ["main", "main", "main", "develop", "fix/timeouts", "feature/export"]
WORDS = {"output": "quokkaberry", "prompt": "zymurgical"}
PHRASES = {"huge": "vermilion heron lands", "large": "saffron otter dives", "newest": "cobalt marten wakes"}


class Generator:
    def __init__(self, root, scale, seed, now):
        self.root = root
        self.scale = scale
        self.now = now
        self.rng = random.Random(seed)
        self.corpus = Corpus(self.rng)
        self.manifest = {}
        self.sessions = 0
        self.bytes = 0

    def scaled(self, count):
        return max(round(count * self.scale), 1)

    def begin(self, age, project=0, lean=False):
        """Work on a new session that starts `age` seconds ago."""
        rng = self.rng
        name = Path(self.corpus.modules[project * 37 % len(self.corpus.modules)][0]).stem.strip("_")
        cwd = f"/home/ada/{('code', 'work', 'work/clients')[project % 3]}/{name}-{project}"
        model = rng.choices(list(MODELS), list(MODELS.values()))[0]
        script = Script(cwd, id=make_uuid(rng), start=self.now - age, branch=rng.choice(BRANCHES), model=model)
        return Work(script, self.corpus, lean)

    def finish(self, work, role=None):
        """Save a session. One with a role ends on that role's phrase, and is named in the manifest."""
        script, title = work.script, self.corpus.title()
        if role:
            script.prompt("Is that everything?").reply(f"Yes: {PHRASES[role]}.")
        if role or self.rng.random() < 0.85:
            script.title(title)
        path = script.save(self.root)
        self.sessions += 1
        self.bytes += work.size + work.side_bytes
        if role:
            facts = {"id": script.id, "path": str(path), "title": title, "bytes": work.size, "phrase": PHRASES[role]}
            self.manifest[role] = facts

    def spread(self, sessions, size, projects, large=(), lean=False):
        """Sessions of log-normal size over the last 180 days, `size` bytes in all."""
        rng, count, total = self.rng, self.scaled(sessions), size * self.scale
        for role, size in large:
            work = self.begin(rng.uniform(30, 60) * DAY)
            work.fill(size * min(self.scale, 1), own=True)
            self.finish(work, role)
        self.plant(lean)
        weights = [min(self.corpus.around(1, 1.3), 40) for _ in range(count)]
        popularity = [1 / (rank + 2) for rank in range(projects)]
        remaining = sum(weights)
        while self.sessions < count - 1:
            # Sharing out what is left makes up for the sessions that overshot.
            weight = weights.pop()
            size = max(total - self.bytes, 0) * weight / remaining
            remaining -= weight
            # The margin lets every session end before the newest one starts.
            age = rng.uniform(6 * HOUR + size / 100, 180 * DAY)
            work = self.begin(age, rng.choices(range(projects), popularity)[0], lean)
            work.script.automated = rng.random() < 0.03
            work.fill(size)
            self.finish(work)
            if size < MB and rng.random() < 0.035 and self.sessions < count - 1:
                remaining -= weights.pop()
                fork = Work(work.script.fork(), self.corpus, lean)
                fork.fill(fork.size + size / 2)
                self.finish(fork)
        work = self.begin(HOUR, lean=lean)
        work.fill(min(total / count, 200_000))
        self.finish(work, "newest")

    def plant(self, lean):
        """Each rare word goes in an old session, so that a newest-first search has to go nearly all the way."""
        for where, word in WORDS.items():
            work = self.begin(175 * DAY, lean=lean)
            work.turn()
            text = f"{self.corpus.prose(200)} {word} {self.corpus.prose(200)}"
            work.script.prompt(text if where == "prompt" else self.corpus.prose(200))
            work.script.bash("cat NOTES", text if where == "output" else self.corpus.output(500))
            work.script.reply(self.corpus.markdown(500))
            self.finish(work)
            self.manifest.setdefault("words", {})[where] = {"word": word, "id": work.script.id}

    def single(self, write):
        work = self.begin(30 * DAY, lean=True)
        write(self, work)
        self.finish(work, "newest")


def long_session(history, work):
    while len(work.script.records) < history.scaled(80_000):
        work.turn()


def long_turn(history, work):
    work.turn(steps=history.scaled(5000))


def long_diff(history, work):
    """Ten lines in every sixteen are reworded, which makes one unbroken hunk of pairs and context."""
    lines = (line for line in history.corpus.stream() if reword(line) != line)
    before = list(itertools.islice(lines, history.scaled(3077)))
    after = [reword(line) if number % 16 < 10 else line for number, line in enumerate(before)]
    work.script.prompt("Rename everything.").edit("src/everything.py", "".join(before), "".join(after)).reply("Done.")


def long_output(history, work):
    size = history.scaled(20 * MB)
    for separator in "\n", " ":
        text = "".join(itertools.islice(history.corpus.stream(), size // 25 + 100))[:size].replace("\n", separator)
        work.script.prompt("Show me all of it.").bash("cat dump.txt", text).reply("That is all of it.")


def swarm(history):
    """The newest session is huge, and so are its subagents together."""
    history.spread(200, 60 * MB, 10)
    work = history.begin(30 * DAY)
    work.fill(100 * MB * history.scale, own=True)
    for _ in range(history.scaled(800)):
        work.delegate()
    work.script.clock = history.now
    history.finish(work, "newest")


SHAPES = {
    "reference": lambda history: history.spread(2000, 1300 * MB, 40, large=[("huge", 170 * MB), ("large", 9 * MB)]),
    "small": lambda history: history.spread(20, 5 * MB, 4),
    "many": lambda history: history.spread(15_000, 200 * MB, 100, lean=True),
    "crowded": lambda history: history.spread(1200, 40 * MB, 1, lean=True),
    "swarm": swarm,
    "long": lambda history: history.single(long_session),
    "turn": lambda history: history.single(long_turn),
    "diff": lambda history: history.single(long_diff),
    "output": lambda history: history.single(long_output),
}


def generate(root, shape="reference", scale=1.0, seed=0, now=None):
    """Write the history and return its manifest. The two large sessions shrink with `scale` but never grow."""
    root = Path(root).resolve()
    (root / "projects").mkdir(parents=True)
    history = Generator(root, scale, seed, time.time() if now is None else now)
    SHAPES[shape](history)
    files = [path for path in (root / "projects").rglob("*") if path.is_file()]
    totals = {
        "sessions": history.sessions,
        "projects": len(list((root / "projects").iterdir())),
        "files": sum(path.suffix == ".jsonl" for path in files),
        "bytes": sum(path.stat().st_size for path in files),
    }
    manifest = {"shape": shape, "scale": scale, "seed": seed, **history.manifest, "totals": totals}
    (root / "manifest.json").write_text(json.dumps(manifest, indent=2) + "\n")
    return manifest


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dir", type=Path)
    parser.add_argument("--shape", choices=SHAPES, default="reference")
    parser.add_argument("--scale", type=float, default=1.0, help="multiplies the number of sessions and bytes")
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    if (args.dir / "projects").exists():
        parser.error(f"{args.dir} already holds a history")
    print(json.dumps(generate(args.dir, args.shape, args.scale, args.seed)["totals"]))


if __name__ == "__main__":
    main()
