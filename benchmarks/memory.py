"""The server's resident memory over a long run of edits, which must not make it grow."""

from benchmarks.compare import Row, Target, report
from benchmarks.generate import generate, write
from benchmarks.measure import mib, resident_mebibytes
from benchmarks.servers import paths_in, servers

EDITS = 5_000
STAGES = 5
MOST_GROWTH = 1.05  # A leak of a kilobyte an edit is more than this.


def type_something_new(clients, path, number):
    """Edits the file's first list of strings. Nothing is timed, so the servers work at once."""
    for client in clients.values():
        text = client.text(path)
        at = text.index('"', text.index("[", text.index("[") + 1)) + 1
        client.send(client.change_message(path, at, text.index('"', at), f"typed{number}"))
    for client in clients.values():
        client.settle(path)
        client.seen.clear()


def main(scratch):
    paths, rows = paths_in(write(scratch, generate(500))), []
    with servers(scratch) as clients:
        for number in range(1, EDITS + 1):
            type_something_new(clients, paths[number % 3], number)
            if number % (EDITS // STAGES) == 0:
                held = {side: [resident_mebibytes(one.process)] for side, one in clients.items()}
                first = rows and rows[0].samples["ours"]
                target = Target("the first row", first, MOST_GROWTH) if first else None
                rows.append(Row(f"After {number:,} edits at 500 cases", held, target, mib))
    return report(rows)
