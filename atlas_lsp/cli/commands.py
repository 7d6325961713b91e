"""The table of commands, with the flags of each.

A flag becomes the argument of the same name of the command's operation, which checks its value.
"""

from argparse import ArgumentParser, ArgumentTypeError
from collections.abc import Callable
from typing import NamedTuple

OUTPUT_HELP = "write the report to FILE; without --format, its suffix gives the format"


class Subcommand(NamedTuple):
    """A command. `module` in this package runs it, with `run(call, console)`."""

    module: str
    summary: str
    add_arguments: Callable[[ArgumentParser], None]


def _atlas(parser: ArgumentParser) -> None:
    parser.add_argument(
        "path", nargs="?", default=".", metavar="PATH", help="the atlas (default: .)"
    )


def _format(parser: ArgumentParser, *formats: str) -> None:
    parser.set_defaults(formats=formats)  # `arguments.parse` chooses one if none is given.
    parser.add_argument("--format", choices=formats, help=f"default: {formats[0]}")


def _output(parser: ArgumentParser) -> None:
    parser.add_argument("--output", dest="report", metavar="FILE", help=OUTPUT_HELP)


def _score(parser: ArgumentParser) -> None:
    _atlas(parser)
    parser.add_argument("--case", metavar="ID", help="explain this case")
    _format(parser, "text", "json")


def _diff(parser: ArgumentParser) -> None:
    for side in "old", "new":
        parser.add_argument(side, metavar=side.upper(), help="a folder, or REV:FOLDER in git")
    parser.add_argument("--all", action="store_true", help="list every move, cause and case")
    _format(parser, "text", "json", "markdown")
    _output(parser)


def _stats(parser: ArgumentParser) -> None:
    _atlas(parser)
    parser.add_argument("--all", action="store_true", help="list every tie, miss, card and tag")
    _format(parser, "text", "json")
    _output(parser)


def _board(parser: ArgumentParser) -> None:
    _atlas(parser)
    page = "where the page goes"
    parser.add_argument("--output", dest="report", required=True, metavar="FILE.html", help=page)


def _lemmas(parser: ArgumentParser) -> None:
    ledger = "the ledger, or its folder (default: .)"
    parser.add_argument("path", nargs="?", default=".", metavar="PATH", help=ledger)
    binding = "list only the lemmas that may be used"
    parser.add_argument("--binding-only", action="store_true", help=binding)
    _format(parser, "text", "json")


def _metrics(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("run", metavar="RUN", help="a folder of search logs")
    add("--atlas", metavar="PATH", help="compare each case's selection with the search's proof")
    budget = "the time for each graph edit distance (default: 5)"
    add("--ged-seconds", type=float, metavar="SECONDS", help=budget)
    _format(parser, "text", "json", "html")
    _output(parser)


def _records(parser: ArgumentParser) -> None:
    parser.add_argument("--input", required=True, metavar="DIR", help="the atlas")
    parser.add_argument("--out", required=True, metavar="DIR", help="where the records go")
    parser.add_argument("--card", action="store_true", help="print a short summary as JSON")


def _bundle_record(parser: ArgumentParser) -> None:
    _records(parser)
    parser.set_defaults(bundle=True)


def _keywords(parser: ArgumentParser) -> None:
    keyword = "take what starts with WORD, in place of theorem and lemma; may be repeated"
    parser.add_argument("--keyword", action="append", metavar="WORD", help=keyword)


def _column(written: str) -> tuple[str, str]:
    field, _, name = (part.strip() for part in written.partition("="))
    if not name:
        raise ArgumentTypeError("expected FIELD=COLUMN, such as problem_id=full_name")
    return field, name


def _columns(parser: ArgumentParser, example: str) -> None:
    about = f"read a field, such as {example} or problem_id, from another column; may be repeated"
    parser.add_argument(
        "--column", action="append", type=_column, metavar="FIELD=COLUMN", help=about
    )


def _seal(parser: ArgumentParser) -> None:
    _atlas(parser)
    add = parser.add_argument
    split = "seal this split; may be repeated (default: the held-out ones, or else all cases)"
    add("--split", action="append", metavar="NAME", help=split)
    add("--reseal", action="store_true", help="replace the seal, and keep its digest on record")
    _format(parser, "text", "json")


def _evaluate(parser: ArgumentParser) -> None:
    _atlas(parser)
    attempts = "a table of problem_id, strategy_id and solved, as JSON Lines, JSON, CSV or TSV"
    parser.add_argument("--attempts", nargs="+", action="extend", metavar="FILE", help=attempts)
    proofs = "a .lean file, a folder of them, or a prover's rows as JSON, CSV or TSV"
    parser.add_argument("--proofs", nargs="+", action="extend", metavar="SOURCE", help=proofs)
    tactics = "with --proofs, show for each card the hits of each tactic that any card lists"
    parser.add_argument("--tactics", action="store_true", help=tactics)
    _keywords(parser)
    _columns(parser, "formal_proof")
    _format(parser, "text", "json", "html", "svg")
    _output(parser)


def _attempt(parser: ArgumentParser) -> None:
    _atlas(parser)
    add = parser.add_argument
    table = "the table, as .jsonl, .csv or .tsv; its rows are kept, unless they are stale"
    add("--output", required=True, metavar="FILE", help=table)
    split = "try this split; may be repeated (default: all that are not held out)"
    add("--split", action="append", metavar="NAME", help=split)
    card = "try this card; may be repeated (default: all)"
    add("--card", action="append", metavar="ID", help=card)
    budget = "the budget of one attempt, as maxHeartbeats counts (default: 20000)"
    add("--heartbeats", type=int, metavar="N", help=budget)
    clock = "end an attempt after this long (default: 60)"
    add("--timeout", type=float, metavar="SECONDS", help=clock)
    memory = "end an attempt when its Lean takes this much (default: 8192)"
    add("--memory", type=int, metavar="MB", help=memory)
    add("--jobs", type=int, metavar="N", help="how many Leans run at once (default: 1)")
    add("--shard", metavar="I/N", help="do only part I of N, from 1; join the tables with cat")
    add("--header", metavar="TEXT", help="the Lean text before a statement that has none")
    add("--lean", metavar="PROGRAM", help="the Lean to run (default: lean on the path)")
    _format(parser, "text", "json")


def _suggest(parser: ArgumentParser) -> None:
    _atlas(parser)
    add = parser.add_argument
    tables = "a table of attempts, as JSON Lines, a JSON list, CSV or TSV"
    add("--attempts", required=True, nargs="+", action="extend", metavar="FILE", help=tables)
    add("--apply", action="store_true", help="write the edits, and refresh tags and declarations")
    most = "propose at most N edits (default: 60)"
    add("--max-changes", type=int, metavar="N", help=most)
    _format(parser, "text", "json")


def _import(parser: ArgumentParser) -> None:
    add = parser.add_argument
    sources = "a .lean file, a folder of them, or rows as JSON Lines, a JSON list, CSV or TSV"
    sources += " (default: all that the atlas has imported before)"
    add("sources", nargs="*", metavar="SOURCE", help=sources)
    add("--into", required=True, metavar="DIR", help="the atlas, or a new folder to start one in")
    split = "put every imported problem in this split (default: from its row or path)"
    add("--split", metavar="NAME", help=split)
    _keywords(parser)
    _columns(parser, "formal_statement")
    starter = "the cards and rules of a new atlas (default: those that fit the statements)"
    add("--starter", choices=("mathematics", "programs"), help=starter)
    add("--prune", action="store_true", help="also delete the problems whose theorems are gone")
    add("--detach", action="store_true", help="only remove the links, so the atlas stands alone")
    add("--dry-run", action="store_true", help="say what would be done, and write nothing")
    _format(parser, "text", "json")


def _declare(parser: ArgumentParser) -> None:
    _atlas(parser)
    parser.add_argument("--case", metavar="ID", help="only this case")
    _format(parser, "text", "json")


def _init(parser: ArgumentParser) -> None:
    parser.add_argument("path", metavar="DIR", help="where the files go")


def _rule(parser: ArgumentParser) -> None:
    parser.add_argument("code", nargs="?", metavar="CODE", help="the code of a finding")
    _format(parser, "text", "markdown")


COMMANDS = {
    "import": Subcommand(
        "import_statements", "bring Lean statements into an atlas, and tag them", _import
    ),
    "declare": Subcommand("declare", "write each case's recomputed outcome into it", _declare),
    "seal": Subcommand("seal", "freeze the held-out selections before the search", _seal),
    "attempt": Subcommand("attempt", "try each card on each problem, in Lean", _attempt),
    "evaluate": Subcommand("evaluate", "tell whether the atlas beats its best card", _evaluate),
    "suggest": Subcommand("suggest", "propose edits to cards and rules, from attempts", _suggest),
    "select": Subcommand("select", "select a card for each JSON line of standard input", _atlas),
    "score": Subcommand("score", "show each case's selection, or one case's breakdown", _score),
    "stats": Subcommand("stats", "show misses, ties and cards that never win", _stats),
    "diff": Subcommand("diff", "show what a change to an atlas does to its cases", _diff),
    "board": Subcommand("board", "draw the score board, as one HTML file", _board),
    "lemmas": Subcommand(
        "lemmas", "list the ledger's claims, and look for counterexamples", _lemmas
    ),
    "metrics": Subcommand(
        "metrics", "measure attractors and efficiency in proof-search logs", _metrics
    ),
    "run": Subcommand("run", "write the reference scorer's four records", _records),
    "run-strategy-bundle": Subcommand(
        "run", "write the reference scorer's bundle record", _bundle_record
    ),
    "init": Subcommand("init", "start a small atlas, with tag rules", _init),
    "rule": Subcommand("rule", "list the rules, or explain one", _rule),
}
