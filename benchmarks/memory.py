"""The server's resident memory over a long run of edits, which must not make it grow."""

from benchmarks.compare import MEBIBYTES, Row, Target, report
from benchmarks.generate import generate, write
from benchmarks.measure import resident_mebibytes
from benchmarks.servers import both_servers, paths_in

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
    with both_servers(scratch) as clients:
        for number in range(1, EDITS + 1):
            type_something_new(clients, paths[number % 3], number)
            if number % (EDITS // STAGES) == 0:
                held = {side: [resident_mebibytes(one.process)] for side, one in clients.items()}
                target = Target("the first row", rows[0].samples, MOST_GROWTH) if rows else None
                rows.append(Row(f"After {number:,} edits at 500 cases", held, target, MEBIBYTES))
    return report(rows)
