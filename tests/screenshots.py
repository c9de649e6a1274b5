"""The README's pictures: the demo in a pty, drawn cell by cell."""

import tempfile
from pathlib import Path

import pyte
from PIL import Image, ImageDraw, ImageFont

from tests.terminal import ENTER, ESC, SESSIONVIEW, Terminal

FOLDER = Path(__file__).parents[1] / "screenshots"
WIDTH, HEIGHT, MARGIN = 14, 28, 14
# The font's own blocks leave gaps between cells. These are shares of a cell: left, top, right, bottom.
BLOCKS = {"▎": (0, 0, 0.25, 1), **{block: (0, 1 - n / 8, 1, 1) for n, block in enumerate("▁▂▃▄▅▆▇█", 1)}}
SCENES = {
    "viewer": ((160, 44), {}, []),
    "diff": ((112, 33), {}, [("/gift cards at", "1 of"), (ENTER + "d", "Changes · ")]),
    "search": ((128, 39), {}, [("/accent\t\t", "1 of 6"), (f"{ESC}[B" * 4, "5 of ")]),
    "usage": ((128, 39), {}, [("u", "Costliest")]),
    "80x24": ((80, 24), {"COLORFGBG": "0;15"}, []),
}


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
        with tempfile.TemporaryDirectory() as scratch:
            # The demo's sessions lie in this home. Nothing is read from it or written to it.
            env = {"HOME": "/home/ada", "LANG": "C.UTF-8", **extra}
            env |= {f"XDG_{kind}_HOME": scratch for kind in ("CONFIG", "DATA", "CACHE")}
            with Terminal([SESSIONVIEW, "--demo"], env, size, scratch, pyte.Screen(*size)) as terminal:
                terminal.wait(lambda text: "1/32" in text and "indexing" not in text)
                for keys, sign in steps:
                    terminal.press(keys, sign)
                terminal.settle(1)
                picture(terminal.screen).save(FOLDER / f"{name}.png", optimize=True)
                terminal.send("\x03")
                terminal.finish()


if __name__ == "__main__":
    main()
