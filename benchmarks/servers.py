"""Starting language servers, and the steps that every benchmark over stdio takes with them."""

from contextlib import ExitStack, contextmanager

from benchmarks.generate import FILES
from benchmarks.measure import COMMANDS, ENVIRONMENT, timed
from tests.support.client import USUAL, Client


def paths_in(folder):
    """The cards, the problems and the cases."""
    return [folder / name for name in FILES.values()]


@contextmanager
def server(side, folder, root=None):
    """A client of that side's server, with the files of the atlas in `folder` open."""
    client = Client([COMMANDS[side], "--stdio"], ENVIRONMENT)
    try:
        # It takes related places, watches no files, and cannot resolve a code action.
        client.initialize(root or folder, USUAL)
        for path in paths_in(folder):
            client.open(path)
        yield client
    finally:
        client.stop()


@contextmanager
def servers(folder, root=None):
    """A client for each side, alive at once so that they can take turns."""
    with ExitStack() as stack:
        yield {side: stack.enter_context(server(side, folder, root)) for side in COMMANDS}


def find(client, path, anchor, piece):
    """The offset of the first `piece` from `anchor` on."""
    text = client.text(path)
    return text.index(piece, text.index(anchor))


def toggle(client, path, anchor, old, new, wait):
    """The mean seconds of making an edit and undoing it.

    `wait` is told whether the new text is in place, and returns once the answer is in.
    """

    def send(message, planted):
        client.send(message)
        wait(planted)

    at, seconds = find(client, path, anchor, old), 0
    for was, now in (old, new), (new, old):
        seconds += timed(send, client.change_message(path, at, at + len(was), now), now == new)
    client.seen.clear()
    return seconds / 2
