"""What every agent's history is translated into. No agent's field names appear past this point."""

from sessionview.model.blocks import Action, Block, Call, Image, Kind, Mark, Span, mcp_tool
from sessionview.model.diffs import Diff, FileView, Hunk, split_lines
from sessionview.model.facts import Facts
from sessionview.model.sessions import Session
from sessionview.model.status import State, Status
from sessionview.model.usage import Tokens, Usage

__all__ = [
    "DAY",
    "Action",
    "Block",
    "Call",
    "Diff",
    "Facts",
    "FileView",
    "Hunk",
    "Image",
    "Kind",
    "Mark",
    "Problem",
    "Session",
    "Span",
    "State",
    "Status",
    "Tokens",
    "Usage",
    "mcp_tool",
    "split_lines",
]

DAY = 86400


class Problem(Exception):
    """Something that the user can act on, said in one line."""
