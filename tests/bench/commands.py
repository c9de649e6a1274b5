"""The targets for the command line. Each is timed as a whole process, taking turns with its peer."""

import shutil
from collections import Counter
from datetime import date, timedelta
from functools import partial
from pathlib import Path

from tests.bench.results import Peer, Target, medians, note, report, shown, times
from tests.bench.rig import FAST_RESUME, RIPGREP
from tests.terminal import SESSIONVIEW

RARE_WORDS = "quokkaberry", "flasks", "ERR_SSL_PROTO", "src/quokka.ts", "fußgänger", "连接池", "привет"
SENTENCE = "why the tests fail after the file was changed"
EVER = "since:2000-01-01"


def _command(rig, *arguments, expect=""):
    return partial(rig.timed, SESSIONVIEW, *arguments, expect=expect)


def _listing(rig):
    return _command(rig, "list", expect=rig.sessions[0]["id"][:8])


def index(rig, runs):
    def ours():
        rig.cool()
        return rig.timed(SESSIONVIEW, "list", "--limit", "1", expect=rig.sessions[0]["id"][:8])

    def theirs():
        shutil.rmtree(rig.home / ".cache/fast-resume", ignore_errors=True)
        return rig.timed(FAST_RESUME, "--list", "--limit", "1", expect="-")

    took, peer_took = medians(runs, ours, FAST_RESUME and theirs)
    peer = Peer("fast-resume", peer_took)
    report("Index from nothing", took, peer=peer, must=times(1.25, peer), goal=times(0.5, peer))


def cache(rig, runs):
    """From nothing, since another row may have left the index of a second root."""
    rig.cool()
    rig.warm()
    report("Cache on disk, of the history", 100 * rig.cache_bytes() / rig.bytes, must=10, goal=7, unit="%")


def best(rig, runs):
    rig.warm()
    for topic in rig.old_word, SENTENCE:
        took, listing = medians(runs, _command(rig, "search", "--best", topic), _listing(rig))
        peer = Peer("`list`", listing)
        report(f"`search --best {topic}`", took, peer=peer, must=times(1.5, peer), goal=times(1.1, peer))


def search(rig, runs):
    rig.warm()
    for word in RARE_WORDS:
        ours = _command(rig, "search", "--in", "all", word)
        theirs = RIPGREP and partial(rig.timed, RIPGREP, "-ilF", word, *rig.stores.values())
        took, listing, peer_took = medians(runs, ours, _listing(rig), theirs)
        peer = Peer("`rg -il`", peer_took)
        limit = listing + 1.5 * peer_took
        must = RIPGREP and Target(f"`list` + 1.5× = {shown(limit)}", limit)
        report(f"`search --in all {word}`", took, peer=peer, must=must, goal=times(1, peer))
    (took,) = medians(runs, _command(rig, "search", "--in", "all", "the", "--limit", "50", expect=" "))
    report("`search --in all the --limit 50`", took)


def usage(rig, runs):
    rig.warm()
    largest, _ = rig.large_sessions[-1]
    week_before = date.fromisoformat(rig.sessions[0]["updated"][:10]) - timedelta(7)
    commands = {
        "`stats`": _command(rig, "stats", expect="Models"),
        "`stats session:ID`, the largest": _command(rig, "stats", f"session:{largest['id']}", expect="Models"),
        "`log`, the last week": _command(rig, "log", f"since:{week_before}", expect="#"),
        "`log`, all days": _command(rig, "log", EVER, expect="#"),
    }
    for work, took in zip(commands, medians(runs, *commands.values()), strict=True):
        report(work, took, must=0.35, goal=0.1)


def _most_edited_file(rig, session):
    """The path and last text of the file with the most changed lines, among those of a session that are known whole."""
    changed = Counter()
    for day in rig.objects("log", "--json", EVER, f"session:{session['id']}"):
        for file in day["files"]:
            changed[file["path"]] += file["added"] + file["removed"]
    for path, _ in changed.most_common(20):
        done = rig.attempt(SESSIONVIEW, "cat", path)
        if done.returncode == 0:
            return path, done.stdout
    return None


def files(rig, runs):
    """Blame gets a copy of the file, in a repository of its own."""
    rig.warm()
    for session, size in rig.large_sessions:
        of_size = f"a session of {shown(size / 1e6, 'MB')}"
        (took,) = medians(1, _command(rig, "show", session["id"], "--format", "patch"))
        report(f"`show --format patch`, {of_size}", took)
        found = _most_edited_file(rig, session)
        if not found:
            note(f"No file is known whole to {of_size}, so cat and blame are left out.")
            continue
        path, text = found
        inside = Path(path).relative_to(session["cwd"] if path.startswith(session["cwd"] + "/") else "/")
        rig.write("clone/.git/HEAD", "ref: refs/heads/main\n")
        copy = rig.write(Path("clone", inside), text)
        cat, blame = medians(runs, _command(rig, "cat", path), _command(rig, "blame", copy, expect=" "))
        report(f"`cat`, a file of {of_size}", cat, must=0.6, goal=0.3)
        report(f"`blame`, a file of {of_size}", blame, must=0.6, goal=0.3)
