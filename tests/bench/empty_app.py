"""The least that a three-pane Textual app can cost: a list of twenty rows that `j` goes round."""

from textual.app import App
from textual.widgets import OptionList, Static


class Empty(App):
    CSS = """
    Screen { layout: horizontal; }
    Screen > * { height: 100%; border: round $primary; }
    #projects { width: 24; }
    OptionList { width: 43; max-height: 100%; }
    #transcript { width: 1fr; }
    """
    BINDINGS = [("j", "down")]
    position = 1

    def compose(self):
        yield Static(id="projects")
        yield OptionList(*(f"Session {number}" for number in range(20)))
        yield Static("Nothing to read", id="transcript")

    def on_mount(self):
        self.query_one(OptionList).border_subtitle = "1/20"

    def action_down(self):
        self.position += 1
        sessions = self.query_one(OptionList)
        sessions.action_cursor_down()
        sessions.border_subtitle = f"{self.position}/20"


Empty().run()
