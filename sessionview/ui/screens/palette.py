"""The viewer's commands in Textual's command palette."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from textual.command import DiscoveryHit, Hit, Hits, Provider
from textual.content import Content
from textual.dom import DOMNode

from sessionview.query import Query
from sessionview.query.folding import fold
from sessionview.ui import keys
from sessionview.ui.keys import Key
from sessionview.ui.screens.main import MainScreen

_LEFT_OUT = {key.action for key in (*keys.MOVES, *keys.PANE_MOVES)} | {"command_palette", "interrupt"}


class Commands(Provider):
    """The actions that apply where the palette was opened, but not plain movement."""

    def _nodes(self) -> list[DOMNode]:
        nodes = list((self.focused or self.screen).ancestors_with_self)
        if isinstance(self.screen, MainScreen) and (page := self.screen.navigator.here.page):
            nodes += [page, page.view]
        return nodes

    def _commands(self) -> Iterator[tuple[Key, DOMNode]]:
        for key in keys.BY_ACTION.values():
            takers = (node for node in self._nodes() if hasattr(node, f"action_{key.action}"))
            taker = next((node for node in takers if node.check_action(key.action, ())), None)
            if taker and key.action not in _LEFT_OUT:
                yield key, taker

    async def discover(self) -> Hits:
        for key, node in self._commands():
            yield DiscoveryHit(_label(key), partial(self.app.run_action, key.action, node), key.description)

    async def search(self, query: str) -> Hits:
        words = Query(tuple(fold(query).split()))
        for place, (key, node) in enumerate(self._commands(), 1):
            if words.matches(key.description):
                yield Hit(1 / place, _label(key), partial(self.app.run_action, key.action, node), key.description)


def _label(key: Key) -> Content:
    return Content.assemble((f"{' '.join(keys.shown(key.action)):<8}", "bold $primary"), key.description)
