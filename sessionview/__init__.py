"""Read, search and resume your Claude Code history in the terminal."""

__version__ = "0.2.0"
