"""Write a large Codex or opencode history into a new home folder, and time the work on it.

python -m tests.bench.other_agents codex FOLDER
"""

import argparse
import os
import random
import shutil
import time
from pathlib import Path

from sessionview import config
from sessionview.history import History
from sessionview.query import Query
from sessionview.transcript import Transcript
from tests.agents.writers import Codex, Opencode, Opencode2
from tests.bench.corpus import Corpus

WRITERS = {"codex": Codex, "opencode": Opencode, "opencode-v2": Opencode2}
RARE = "quokkaberry"
VIEWER_STEP = 256 << 10


def work(log, corpus, turns):
    rng = corpus.rng
    for _ in range(turns):
        log.prompt(corpus.prose(200))
        for _ in range(round(corpus.around(8))):
            if rng.random() < 0.3:
                log.think(corpus.prose(300))
            if rng.random() < 0.2:
                log.edit(*corpus.change(900))
            else:
                output = corpus.output(3000)
                if rng.random() < 0.0005:
                    output += RARE
                log.shell(f"grep -rn '{corpus.title()}' src", output, int(rng.random() < 0.05))
        log.reply(corpus.markdown(700))


def generate(writer, home, sessions):
    """Log-normal sessions, some forked, rewound or with a subagent, and one that is a tenth of the whole."""
    rng = random.Random(0)
    corpus = Corpus(rng)
    for number in range(sessions):
        log = writer(home, f"/home/ada/code/project-{number % 40}")
        work(log, corpus, sessions // 2 if number == 0 else round(corpus.around(4)) + 1)
        if number % 20 == 1:
            log.undo()
        elif number % 10 == 2:
            other = log.fork() if rng.random() < 0.5 else log.delegate(corpus.title())
            work(other, corpus, 1)
            other.close()
        log.close()


def timed(name, action):
    start = time.perf_counter()
    result = action()
    print(f"{name:<36}{(time.perf_counter() - start) * 1000:7.0f} ms")
    return result


def refreshed():
    history = History.open()
    return history.with_fresh_index(lambda: history)


def read_in_steps(thread):
    transcript, steps = Transcript(thread), []
    while not transcript.facts:
        start = time.perf_counter()
        transcript.advance(VIEWER_STEP)
        steps.append(time.perf_counter() - start)
    return transcript, steps


def measure():
    shutil.rmtree(config.cache_folder(), ignore_errors=True)
    timed("index from nothing", refreshed)
    history = timed("warm refresh", refreshed)
    found = timed("search all, rare word", lambda: sum(map(len, history.search(Query.parse(RARE), "all", fork=True))))
    largest = max(history.sessions.values(), key=lambda session: session.size)
    transcript, steps = timed("read the largest session", lambda: read_in_steps(history.main_thread(largest)))
    timed("poll it 1,000 times", lambda: [transcript.advance(VIEWER_STEP) for _ in range(1000)])
    print(f"{len(history.sessions)} sessions, {found} hits; the largest has {len(transcript.blocks)} blocks,", end=" ")
    print(f"about {largest.size / 1e6:.0f} MB, in {len(steps)} steps of at most {max(steps) * 1000:.0f} ms")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("agent", choices=WRITERS)
    parser.add_argument("folder", type=Path, help="an earlier run's history is used again")
    parser.add_argument("--sessions", type=int, default=1000)
    options = parser.parse_args()
    home = options.folder.absolute() / options.agent
    if not home.exists():
        generate(WRITERS[options.agent], home, options.sessions)
    os.environ.clear()
    os.environ["HOME"] = str(home)
    store = home / WRITERS[options.agent].root
    print(f"{options.agent}: {sum(path.stat().st_size for path in store.rglob('*')) / 1e6:.0f} MB")
    measure()


if __name__ == "__main__":
    main()
