"""Images as half blocks, which any terminal with colour can show. An address is never fetched."""

from __future__ import annotations

import base64
import io
import warnings
from typing import TYPE_CHECKING

from sessionview.model import Image
from sessionview.render import words
from sessionview.render.rows import Row
from sessionview.text import one_line

if TYPE_CHECKING:
    import PIL.Image

MOST_PIXELS = 50_000_000
FORMATS = ("PNG", "JPEG", "GIF", "WEBP")
KEPT_SIZE = 480, 320


class Picture:
    """Making one reads only the header. `decode` is the slow step, and may run in a thread."""

    def __init__(self, image: Image) -> None:
        self.data, self.format = b"", ""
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
        import PIL.Image

        if self.size and not self._pixels:
            try:
                opened = PIL.Image.open(io.BytesIO(self.data), formats=FORMATS)
                opened.thumbnail(KEPT_SIZE)
                paper = PIL.Image.new("RGBA", opened.size, "#808080")
                self._pixels = PIL.Image.alpha_composite(paper, opened.convert("RGBA")).convert("RGB")
            except Exception:  # Pillow's decoders raise many kinds of error on broken data.
                self.size, self.label = None, f"{self.label} · broken"

    def rows(self, width: int, height: int, enlarge: bool = False) -> list[Row]:
        """The image within so many cells. Until it is decoded the rows are blank, so nothing moves when it is."""
        if not (size := self.size):
            return []
        scale = min(width / size[0], 2 * height / size[1], float("inf") if enlarge else 1)
        across, down = max(round(size[0] * scale), 1), max(round(size[1] * scale / 2), 1)
        if not self._pixels:
            return [Row()] * down
        colours = self._pixels.resize((across, 2 * down)).tobytes().hex(" ", 3).split()
        lines = [colours[at : at + across] for at in range(0, len(colours), across)]
        return [
            Row(gutter=[("▀", f"#{top} on:#{bottom}") for top, bottom in zip(upper, lower, strict=True)])
            for upper, lower in zip(lines[::2], lines[1::2], strict=True)
        ]
