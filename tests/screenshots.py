"""The README's pictures: the demo in a pty, drawn cell by cell."""

import json
import subprocess
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

import pyte
from PIL import Image, ImageDraw, ImageFont

from sessionview import demo
from sessionview.demo.script import Script
from tests.terminal import ENTER, SESSIONVIEW, Terminal

FOLDER = Path(__file__).parents[1] / "screenshots"
HOME = "/home/ada"
"""The made-up sessions lie in this home. Nothing is read from it or written to it."""
WIDTH, HEIGHT, MARGIN = 14, 28, 14
# The font's own blocks leave gaps between cells. These are shares of a cell: left, top, right, bottom.
BLOCKS = {"▎": (0, 0, 0.25, 1), **{block: (0, 1 - n / 8, 1, 1) for n, block in enumerate("▁▂▃▄▅▆▇█", 1)}}
SCENES = {
    "viewer": ((160, 44), {}, [("jjj", "Back off webhook retries ─")]),
    "search": ((100, 30), {}, [("/accents that got mangled in a url or export", "1 of")]),
    "overview": ((100, 30), {}, [("/rate limits" + ENTER + "o", "Commits")]),
    "changes": ((100, 30), {}, [("/rate limits" + ENTER + "d", "Commits")]),
    "blocked": ((100, 30), {"COLORFGBG": "0;15"}, []),
}
RUNNING = [
    ("Rotate the database password", "infra", "waiting", "terraform apply -target=module.db", 7),
    ("Drop the old invoices table", "ledger", "waiting", "alembic upgrade head", 2),
    ("Upgrade to React 19", "storefront", "busy", "npm test", 1),
]


def start_sessions(root, stack):
    """Sessions in the middle of a call, each entered in Claude Code's register under a process of ours."""
    (root / "sessions").mkdir()
    for title, project, status, command, minutes in RUNNING:
        since = time.time() - minutes * 60
        script = Script(f"{HOME}/work/{project}", start=since - 40).title(title).prompt(f"{title}, please.")
        script.reply("The change is ready, and the plan touches nothing else. Applying it now.")
        script.call("Bash", {"command": command})
        script.save(root)
        pid = stack.enter_context(subprocess.Popen(["cat"], stdin=subprocess.PIPE)).pid
        entry = {"pid": pid, "sessionId": script.id, "status": status, "statusUpdatedAt": since * 1000}
        (root / f"sessions/{pid}.json").write_text(json.dumps({**entry, "waitingFor": "permission prompt"}))


def picture(screen):
    names = "DejaVuSansMono.ttf", "DejaVuSansMono-Bold.ttf"
    fonts = [ImageFont.truetype(name, 23.5) for name in names]
    size = screen.columns * WIDTH + 2 * MARGIN, screen.lines * HEIGHT + 2 * MARGIN
    image = Image.new("RGB", size, "#" + screen.buffer[0][0].bg)
    draw = ImageDraw.Draw(image)
    cells = [
        (MARGIN + x * WIDTH, MARGIN + y * HEIGHT, screen.buffer[y][x])
        for y in range(screen.lines)
        for x in range(screen.columns)
    ]
    for x, y, cell in cells:
        draw.rectangle((x, y, x + WIDTH - 1, y + HEIGHT - 1), "#" + (cell.fg if cell.reverse else cell.bg))
    for x, y, cell in cells:
        ink = "#" + (cell.bg if cell.reverse else cell.fg)
        if cell.data in BLOCKS:
            left, top, right, bottom = BLOCKS[cell.data]
            draw.rectangle((x + left * WIDTH, y + top * HEIGHT, x + right * WIDTH - 1, y + bottom * HEIGHT - 1), ink)
        elif cell.data.strip():
            draw.text((x, y), cell.data, ink, fonts[cell.bold])
    return image.quantize(256, Image.Quantize.MAXCOVERAGE, dither=Image.Dither.NONE)


def main():
    FOLDER.mkdir(exist_ok=True)
    for name, (size, extra, steps) in SCENES.items():
        with tempfile.TemporaryDirectory() as scratch, ExitStack() as stack:
            root = Path(scratch, "claude")
            demo.build(root, time.time())
            (root / "settings.json").write_text('{"cleanupPeriodDays": 36500}')
            start_sessions(root, stack)
            env = {"HOME": HOME, "LANG": "C.UTF-8", "CLAUDE_CONFIG_DIR": str(root), **extra}
            env |= {f"XDG_{kind}_HOME": scratch for kind in ("CONFIG", "DATA", "CACHE")}
            subprocess.run([SESSIONVIEW, "list"], env=env, check=True, capture_output=True)
            with Terminal([SESSIONVIEW], env, size, scratch, pyte.Screen(*size)) as terminal:
                terminal.wait("quit")
                for keys, sign in steps:
                    terminal.press(keys, sign)
                terminal.settle(1)
                picture(terminal.screen).save(FOLDER / f"{name}.png", optimize=True)
                terminal.send("\x03")
                terminal.finish()


if __name__ == "__main__":
    main()
