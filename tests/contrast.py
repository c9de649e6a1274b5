"""What common terminals make of the colours that they are sent."""

from rich.color import Color

from sessionview.render.contrast import blend

XTERM = (
    "000000 cd0000 00cd00 cdcd00 0000ee cd00cd 00cdcd e5e5e5 7f7f7f ff0000 00ff00 ffff00 5c5cff ff00ff 00ffff ffffff"
)
VGA = "000000 aa0000 00aa00 aa5500 0000aa aa00aa 00aaaa aaaaaa 555555 ff5555 55ff55 ffff55 5555ff ff55ff 55ffff ffffff"
BASIC_PALETTES = [[f"#{colour}" for colour in palette.split()] for palette in (XTERM, VGA)]
DEFAULT_INK_AND_PAPER = {True: ("#cccccc", "#000000"), False: ("#000000", "#ffffff")}
"""For a dark terminal and for a light one."""
DIM = 0.6


def as_shown(style, dark, basic, system=None):
    """The ink and the paper of a Rich style."""

    def resolved(colour: Color, default):
        if colour is None or colour.is_default:
            return default
        colour = colour.downgrade(system) if system else colour
        return basic[colour.number] if colour.is_system_defined else colour.get_truecolor().hex

    default_ink, default_paper = DEFAULT_INK_AND_PAPER[dark]
    ink = resolved(style.color, default_ink)
    paper = resolved(style.bgcolor, default_paper)
    if style.dim:
        ink = blend(paper, ink, DIM)
    return (paper, ink) if style.reverse else (ink, paper)
