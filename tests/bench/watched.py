"""The viewer with a pulse on its event loop. Each late beat is a time for which no key could have been served."""

import asyncio
import sys
import time

from sessionview.cli import main

BEAT = 0.005
log = open(sys.argv.pop(1), "a", buffering=1)  # noqa: SIM115
run_forever = asyncio.BaseEventLoop.run_forever


def beat(loop, last):
    now = time.monotonic()
    if now - last > 2 * BEAT:
        print(now, now - last, file=log)
    loop.call_later(BEAT, beat, loop, now)


def run_with_pulse(loop):
    beat(loop, time.monotonic())
    run_forever(loop)


asyncio.BaseEventLoop.run_forever = run_with_pulse
main()
