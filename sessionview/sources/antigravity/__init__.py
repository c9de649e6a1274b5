"""Antigravity CLI: the readable transcripts beside its protobuf store. Not checked against the real CLI."""

from sessionview.sources.antigravity.source import AntigravitySource

SOURCE = AntigravitySource
