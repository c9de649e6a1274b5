"""What sessions did to files, for all agents.

`gathering` turns a session's calls into steps, and `replay` plays one file's steps on what is known of its lines. On
that rest the net change (`net`, `patch`) and a file as it stood (`versions`). `blame` goes by content alone.
"""
