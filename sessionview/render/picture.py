"""An image's label and its pixels, also as half blocks for any terminal with colour. An address is never fetched."""

from __future__ import annotations

import base64
import io
import warnings
from typing import TYPE_CHECKING

from sessionview.model import Image
from sessionview.render import words
from sessionview.render.palette import PIXELS
from sessionview.render.rows import Row
from sessionview.text import one_line

if TYPE_CHECKING:
    import PIL.Image

MOST_PIXELS = 50_000_000
FORMATS = ("PNG", "JPEG", "GIF", "WEBP")
KEPT_SIZE = 480, 320
MOST_ENLARGEMENT = 2
BEHIND_TRANSPARENCY = "#808080"
"""Both black and white can be seen on it."""


class Picture:
    """Making one reads only the header. `decode` is the slow step, and may run in a thread."""

    def __init__(self, image: Image) -> None:
        self.data = b""
        self.format = ""
        self.size: tuple[int, int] | None = None
        """None if there is nothing to draw."""
        self._pixels: PIL.Image.Image | None = None
        self.label = one_line(image.url, 2000) + " (not fetched)" if image.url else self._open(image.data)

    def _open(self, encoded: str) -> str:
        import PIL.Image

        too_large = f"over {MOST_PIXELS // 10**6} megapixels, not shown"
        try:
            self.data = base64.b64decode(encoded)
            with warnings.catch_warnings(action="ignore"):
                opened = PIL.Image.open(io.BytesIO(self.data), formats=FORMATS)
        except PIL.Image.DecompressionBombError:
            return too_large
        except (OSError, ValueError):
            return "broken or of an unknown format"
        self.format = opened.format or ""
        label = f"{self.format} · {opened.width}×{opened.height} · {words.size(len(self.data))}"
        if opened.width * opened.height > MOST_PIXELS:
            return f"{label} · {too_large}"
        self.size = opened.size
        return label

    def decode(self) -> None:
        if self.size and not self._pixels:
            try:
                pixels = self._opaque()
            except Exception:  # Pillow's decoders raise many kinds of error on broken data.
                self.size = None
                self.label += " · broken"
            else:
                pixels.thumbnail(KEPT_SIZE)
                self._pixels = pixels

    def fitted(self, width: int, height: int) -> PIL.Image.Image:
        """As large as it can be within so many pixels. Only for one that `decode` found whole."""
        import PIL.Image

        image = self._opaque()
        scale = min(width / image.width, height / image.height, MOST_ENLARGEMENT)
        size = max(int(image.width * scale), 1), max(int(image.height * scale), 1)
        return image.resize(size, PIL.Image.Resampling.LANCZOS)

    def _opaque(self) -> PIL.Image.Image:
        import PIL.Image

        image = PIL.Image.open(io.BytesIO(self.data), formats=FORMATS)
        if not image.has_transparency_data:
            return image.convert("RGB")
        paper = PIL.Image.new("RGBA", image.size, BEHIND_TRANSPARENCY)
        return PIL.Image.alpha_composite(paper, image.convert("RGBA")).convert("RGB")

    def rows(self, width: int, height: int, enlarge: bool = False) -> list[Row]:
        """The image within so many cells. Until it is decoded the rows are blank, so nothing moves when it is."""
        if not self.size:
            return []
        full_width, full_height = self.size
        scale = min(width / full_width, 2 * height / full_height)
        if not enlarge:
            scale = min(scale, 1)
        across = max(round(full_width * scale), 1)
        down = max(round(full_height * scale / 2), 1)
        if not self._pixels:
            return [Row()] * down
        colours = self._pixels.resize((across, 2 * down)).tobytes().hex(" ", 3).split()
        lines = [colours[at : at + across] for at in range(0, len(colours), across)]
        return [
            Row(gutter=[("▀", f"{PIXELS} #{top} on:#{bottom}") for top, bottom in zip(upper, lower, strict=True)])
            for upper, lower in zip(lines[::2], lines[1::2], strict=True)
        ]
