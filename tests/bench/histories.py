"""The histories to measure on. Each is a home folder, which is only ever read."""

import shutil
import subprocess
import sys
import tarfile
from pathlib import Path

from tests.bench.results import note

CLAUDE_PARTS = "projects", "file-history", "history.jsonl"
OTHER_AGENTS = ".codex", ".local/share/opencode", ".pi", ".kimi-code", ".grok", ".gemini/antigravity-cli"


def stores(folder):
    """What the agents keep in a home folder, by its place there. A Claude config folder will do as well."""
    config = folder if (folder / "projects").is_dir() and not (folder / ".claude").is_dir() else folder / ".claude"
    places = {f".claude/{name}": config / name for name in CLAUDE_PARTS}
    places |= {name: folder / name for name in OTHER_AGENTS}
    return {place: path.resolve() for place, path in places.items() if path.exists()}


def generated(data, shape, scale=1.0):
    home = data.resolve() / (shape if scale == 1 else f"{shape}-{scale:.3g}")
    config = home / ".claude"
    if not (config / "manifest.json").exists():
        note(f"Generating {home}")
        shutil.rmtree(config, ignore_errors=True)
        command = [sys.executable, "-m", "tests.bench.generate", config, "--shape", shape, "--scale", str(scale)]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    return home


def real(data, samples):
    """The published sessions among the samples, unpacked."""
    home = data.resolve() / "real"
    unpacked = home / "unpacked"
    if not unpacked.exists():
        note(f"Unpacking {home}")
        with tarfile.open(Path(samples, "real/home.tar.xz")) as archive:
            archive.extractall(home, filter="data")
        unpacked.touch()
    return home
