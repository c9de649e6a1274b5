"""A made-up history for `sessionview --demo`, and the record writer behind it."""

from sessionview.demo.player import build

__all__ = ["build"]
