"""As `sitecustomize`, this notes any use of the network by a Python process."""

import os
import sys


def note(word):
    with open(os.path.expanduser("~/sockets"), "a") as log:
        print(word, file=log)


def audit(event, arguments):
    if event in ("socket.connect", "socket.bind", "socket.sendto", "socket.getaddrinfo", "socket.gethostbyname"):
        note(event)


note("watching")
sys.addaudithook(audit)
