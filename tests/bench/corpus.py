"""Prose, code and command output cut from Python's standard library, since repeated filler flatters every search."""

import functools
import io
import math
import re
import sysconfig
from pathlib import Path

from PIL import Image

SKIPPED = {"site-packages", "dist-packages", "test", "tests", "idle_test", "encodings"}
FOREIGN = [
    "— naïve café →",
    "连接超时，请重试。",
    "設定を保存しました。",
    "Ошибка чтения файла.",
    "Größe geändert ✓",
    "🚀",
]
SIGNS = "—", "→", "✓", "…", "────"
LINES_PER_SIGN = 250


@functools.cache
def library():
    """The library's modules as (path, lines), and the sentences of their docstrings and comments."""
    root = Path(sysconfig.get_path("stdlib"))
    modules, sentences = [], []
    for folder in [root, *sorted(path for path in root.iterdir() if path.is_dir() and path.name not in SKIPPED)]:
        for path in sorted(folder.glob("*.py") if folder == root else folder.rglob("*.py")):
            name = path.relative_to(root)
            if SKIPPED & set(name.parts) or path.stat().st_size < 4000:
                continue
            text = path.read_text("utf-8", "replace")
            modules.append((f"src/{name.as_posix()}", text.splitlines(keepends=True)))
            for docstring, comment in re.findall(r'(?s:"""(.*?)""")|((?:^ *# .*\n)+)', text, re.MULTILINE):
                words = " ".join((docstring or comment.replace("#", "")).split())
                sentences += [s for s in re.split(r"(?<=[.?]) ", words) if 20 < len(s) < 300 and s[0].isupper()]
    return modules, list(dict.fromkeys(sentences))


class Corpus:
    """Every `size` is a mean in bytes, around which the results are log-normal."""

    def __init__(self, rng):
        self.rng = rng
        self.modules, self.sentences = library()

    def around(self, mean, sigma=1.0):
        return self.rng.lognormvariate(math.log(mean) - sigma**2 / 2, sigma)

    def title(self):
        return " ".join(re.findall(r"\w+", self.rng.choice(self.sentences))[:6])

    def prose(self, size):
        first = self.rng.randrange(len(self.sentences))
        text = " ".join(self.sentences[first : first + max(round(self.around(size) / 80), 1)])
        return f"{text} {self.rng.choice(FOREIGN)}" if self.rng.random() < 0.05 else text

    def markdown(self, size):
        parts = [self.prose(200)]
        for _ in range(round(self.around(size, 0.8) / 290)):
            kind = self.rng.random()
            if kind < 0.15:
                parts.append(f"```python\n{self.code(400)[1].rstrip()}\n```")
            elif kind < 0.4:
                parts.append("\n".join(f"- **{self.title()}**: {self.prose(60)}" for _ in range(3)))
            elif kind < 0.55:
                parts.append(f"## {self.title()}\n\n{self.prose(220)}")
            else:
                parts.append(self.prose(220))
        return "\n\n".join(parts)

    def lines(self, size):
        """A path and a run of lines from it."""
        count = max(round(self.around(size) / 36), 1)
        for _ in range(20):
            path, lines = self.rng.choice(self.modules)
            if len(lines) >= count:
                break
        first = self.rng.randrange(max(len(lines) - count, 0) + 1)
        return path, lines[first : first + count]

    def code(self, size):
        """A path and a text. Real code has a dash or an arrow here and there, and a few words in other scripts."""
        path, lines = self.lines(size)
        if self.rng.random() < len(lines) / LINES_PER_SIGN:
            signs = FOREIGN if self.rng.random() < 0.05 else SIGNS
            lines.insert(self.rng.randrange(len(lines)), f"# {self.title()} {self.rng.choice(signs)}\n")
        return path, "".join(lines)

    def edited(self, text):
        """A text with a few lines reworded and a few added."""
        lines = text.splitlines(keepends=True)
        first = self.rng.randrange(len(lines))
        last = first + self.rng.randint(1, 12)
        changed = [reword(line) for line in lines[first:last]] + self.lines(300)[1]
        return "".join(lines[:first] + changed + lines[last:])

    def change(self, size):
        """A path, its text, and that text after an edit."""
        path, text = self.code(size)
        return path, text, self.edited(text)

    def matches(self, size):
        path, lines = self.lines(size / 2)
        return "".join(f"{path}:{number}:{line}" for number, line in enumerate(lines, self.rng.randint(1, 900)))

    def output(self, size):
        if self.rng.random() < 0.85:
            return self.code(size)[1]
        path, lines = self.lines(size / 2)
        return "".join(f"\x1b[1m{path}\x1b[0m \x1b[3{1 + len(line) % 3}m{line.strip()}\x1b[0m\n" for line in lines)

    def stream(self):
        """Lines of code without end."""
        while True:
            yield from self.rng.choice(self.modules)[1]

    def png(self, size):
        """Noise, because a real screenshot's bytes do not compress either."""
        side = int(math.sqrt(min(self.around(size, 0.7), 800_000) / 3)) + 1
        file = io.BytesIO()
        Image.frombytes("RGB", (side, side), self.rng.randbytes(3 * side * side)).save(file, "PNG", compress_level=0)
        return file.getvalue()


def reword(line):
    return re.sub(r"[a-z_]{4,}", r"new_\g<0>", line, count=1)
