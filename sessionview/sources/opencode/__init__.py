"""opencode: one SQLite database, in either of two layouts."""

from sessionview.sources.opencode.source import OpencodeSource

SOURCE = OpencodeSource
