"""The frames of the main screen: projects, sessions or search, and the reader."""
