"""Grok Build: a folder a session, with a summary and a log of updates. A subagent is a session of its own."""

from sessionview.sources.grok.source import GrokSource

SOURCE = GrokSource
