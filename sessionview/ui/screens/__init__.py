"""The main screen, and the modal screens that open on top of it."""
