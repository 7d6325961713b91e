"""The commands and their flags. Each command is run by the module of its name."""

import sys
from argparse import (
    SUPPRESS,
    ArgumentParser,
    ArgumentTypeError,
    Namespace,
    RawDescriptionHelpFormatter,
)
from contextlib import suppress

from atlas_lsp._version import __version__

_ABOUT = """\
Recompute every selection in a strategy atlas, and report what no longer holds.
An atlas is a folder with strategy_atlas.json, problem_features.json and
hypothesis_cases.json. A pass means that each selection follows from public
features. It proves nothing."""

_EPILOG = """\
commands (each takes --help):
{commands}

examples:
  atlas-lsp --check                       check every atlas below this folder
  atlas-lsp score my-atlas --case first   show the arithmetic of one case
  atlas-lsp rule ATLAS_SCHEMA             explain a finding's code

exit status: 0 with no error, 1 with errors, 2 for a wrong call, no atlas, or a failure"""

_COMMANDS = {
    "score": "show each case's selection, or one case's breakdown",
    "diff": "list the cases whose outcome differs between two atlases",
    "board": "draw the score board, as one HTML file",
    "lemmas": "list the ledger's claims and their verdicts",
    "metrics": "measure attractors and efficiency in proof-search logs",
    "run": "write the reference scorer's four records",
    "run-strategy-bundle": "write the reference scorer's bundle record",
    "init": "start a small atlas",
    "rule": "list the rules, or explain one",
}


def parse(words: list[str]) -> Namespace:
    if words and words[0] in _COMMANDS:
        return _command_parser(words[0]).parse_args(words[1:])
    parser = _main_parser()
    arguments = parser.parse_intermixed_args(words)
    if arguments.check and arguments.stdio:
        parser.error("--check and --stdio do not go together")
    if arguments.unsafe_fixes and not (arguments.fix or arguments.diff):
        parser.error("--unsafe-fixes needs --fix or --diff")
    if arguments.diff and arguments.format != "text":
        parser.error("--diff prints a diff, so it takes no --format")
    if arguments.check:
        arguments.command = "check"
    elif arguments.paths:
        parser.error(_not_a_command(arguments.paths[0]))
    elif words and not arguments.stdio:
        parser.error(f"{words[0].partition('=')[0]} needs --check")
    elif not words and sys.stdin and sys.stdin.isatty():
        parser.parse_args(["--help"])
    return arguments


def _not_a_command(word: str) -> str:
    from difflib import get_close_matches

    near = get_close_matches(word, [*_COMMANDS, "--check"], n=1)
    hint = f"did you mean {near[0]}?" if near else f"to check it, use --check {word}"
    return f"{word!r} is not a command; {hint}"


def _seconds(written: str) -> float:
    with suppress(ValueError):
        if 0 <= (seconds := float(written)) < float("inf"):
            return seconds
    raise ArgumentTypeError(f"{written!r} is not a number of seconds")


def _main_parser() -> ArgumentParser:
    commands = "\n".join(f"  {name:<22}{summary}" for name, summary in _COMMANDS.items())
    parser = ArgumentParser(
        "atlas-lsp",
        usage="%(prog)s --check [PATH ...] [options]\n       %(prog)s COMMAND ...\n"
        "       %(prog)s [--stdio]",
        description=_ABOUT,
        epilog=_EPILOG.format(commands=commands),
        formatter_class=RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    parser.set_defaults(command="serve")
    add = parser.add_argument
    add("--version", action="version", version=f"%(prog)s {__version__}")
    add("--stdio", action="store_true", help="serve an editor on standard input and output")
    add("--clientProcessId", help=SUPPRESS)  # Some editors always pass it.
    add = parser.add_argument_group("checking").add_argument
    add("--check", action="store_true", help="check every atlas at or below each PATH, once")
    add("paths", nargs="*", metavar="PATH", help="a folder, or a file of an atlas (default: .)")
    formats = ("text", "concise", "json", "github", "sarif", "junit")
    add("--format", choices=formats, default="text", metavar="FORMAT", help=", ".join(formats))
    add("--output", metavar="FILE", help="write the report to FILE")
    add("--changed", action="store_true", help="check only the atlases that the PATHs belong to")
    add("--strict", action="store_true", help="let warnings fail the run")
    add = parser.add_argument_group("fixing, with --check").add_argument
    add("--fix", action="store_true", help="apply the fixes that change no score and no claim")
    add("--unsafe-fixes", action="store_true", help="also those that can, such as stale values")
    add("--diff", action="store_true", help="show what --fix would change, and write nothing")
    return parser


def _command_parser(name: str) -> ArgumentParser:
    summary = _COMMANDS[name]
    parser = ArgumentParser(
        f"atlas-lsp {name}", description=f"{summary[0].upper()}{summary[1:]}.", allow_abbrev=False
    )
    parser.set_defaults(command=name)
    add = parser.add_argument

    def add_format(*formats: str) -> None:
        add("--format", choices=formats, default=formats[0], help=f"default: {formats[0]}")

    def add_atlas() -> None:
        add("path", nargs="?", default=".", metavar="PATH", help="the atlas (default: .)")

    if name == "score":
        add_atlas()
        add("--case", metavar="ID", help="explain this case")
        add_format("text", "json")
    elif name == "diff":
        for side in "old", "new":
            add(side, metavar=side.upper(), help="a folder, or REV:FOLDER in git")
        add_format("text", "json", "markdown")
        add("--output", metavar="FILE", help="write the report to FILE")
    elif name.startswith("run"):
        parser.set_defaults(command="run", name=name)
        add("--input", required=True, metavar="DIR", help="the atlas")
        add("--out", required=True, metavar="DIR", help="where the records go")
        add("--card", action="store_true", help="print a short summary as JSON")
    elif name == "board":
        add_atlas()
        add("--output", required=True, metavar="FILE.html", help="where the page goes")
    elif name == "lemmas":
        add_atlas()
        add("--binding-only", action="store_true", help="only what the next stage may rely on")
        add_format("text", "json")
    elif name == "metrics":
        add("run", metavar="RUN", help="a folder of search logs")
        add("--atlas", metavar="PATH", help="set each case's selection beside what the search did")
        budget = "the time for each graph edit distance (default: 5)"
        add("--ged-seconds", type=_seconds, default=5.0, metavar="SECONDS", help=budget)
        add_format("text", "json", "html")
        add("--output", metavar="FILE", help="write the report to FILE")
    elif name == "init":
        add("folder", metavar="DIR", help="where the three files go")
    elif name == "rule":
        add("code", nargs="?", metavar="CODE", help="the code of a finding")
        add_format("text", "markdown")
    return parser
