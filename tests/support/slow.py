"""A slow question for the server's worker, which logs each call."""

import os
import sys
import threading


def shout(name):
    print("solved", name, file=sys.stderr, flush=True)
    if name == "endless":
        threading.Event().wait()
    if name == "fatal":
        os._exit(1)
    return name.upper()
