"""Reads the command line: one of the commands, `--check`, or the server."""

import os
import sys
from argparse import SUPPRESS, ArgumentParser, RawDescriptionHelpFormatter
from typing import Any, NamedTuple

from atlas_lsp._version import __version__
from atlas_lsp.cli.commands import COMMANDS, OUTPUT_HELP

_ABOUT = """\
Recompute every selection in a strategy atlas, and report what no longer holds.
An atlas is a folder with strategy_atlas.json, problem_features.json and
hypothesis_cases.json. A pass means that each selection follows from public
features. It proves nothing."""

_EPILOG = """\
commands (each takes --help):
{commands}

examples:
  atlas-lsp import Lean/ --into my-atlas  start an atlas from Lean statements
  atlas-lsp --check                       check every atlas below this folder
  atlas-lsp score my-atlas --case first   show the arithmetic of one case
  atlas-lsp rule ATLAS_SCHEMA             explain a finding's code

exit status: 0 with no error, 1 with errors, 2 for a wrong call, no atlas, or a failure"""

_FORMAT_OF_SUFFIX = {
    ".sarif": "sarif",
    ".sarif.json": "sarif",
    ".json": "json",
    ".xml": "junit",
    ".html": "html",
    ".htm": "html",
    ".svg": "svg",
    ".md": "markdown",
    ".markdown": "markdown",
}


class Call(NamedTuple):
    """What the command line asks for.

    Attributes:
        module: The module of this package that runs it, with `run(call, console)`.
        options: The operation's arguments, by name. A flag that was not given is left out.
        output: The file for the report. None is standard output.
        shows_all: Whether long lists are shown whole.
    """

    module: str
    options: dict[str, Any]
    format: str
    output: str | None
    shows_all: bool


def parse(words: list[str]) -> Call | None:
    """The call that some words make, or None if they ask for the server."""
    if words and words[0] in COMMANDS:
        options = vars(_command_parser(words[0]).parse_args(words[1:]))
        if "column" in options:
            options["column"] = dict(options["column"])
        return _call(COMMANDS[words[0]].module, options)
    parser = _main_parser()
    others, paths = _set_paths_aside(parser, words)
    given = parser.parse_intermixed_args(others)
    given.paths += paths
    if given.check and given.stdio:
        parser.error("--check and --stdio do not go together")
    if given.unsafe_fixes and not (given.fix or given.diff):
        parser.error("--unsafe-fixes needs --fix or --diff")
    if given.diff and given.format not in (None, "text"):
        parser.error("--diff prints a diff, so it takes no --format")
    if given.check:
        del given.check, given.stdio, given.clientProcessId
        given.paths = given.paths or ["."]
        given.format = "diff" if given.diff else given.format
        return _call("check", vars(given))
    if given.paths:
        parser.error(_not_a_command(given.paths[0]))
    if words and not given.stdio:
        parser.error(f"{words[0].partition('=')[0]} needs --check")
    if not words and sys.stdin and sys.stdin.isatty():
        parser.parse_args(["--help"])
    return None


def _call(module: str, options: dict[str, Any]) -> Call:
    """Takes the flags that shape the report out of `options`. The rest are the operation's."""
    output, formats = options.pop("report", None), options.pop("formats", ())
    form = options.pop("format", None) or (_format_for(output or "", formats) if formats else "")
    return Call(module, options, form, output, options.pop("all", False))


def _format_for(output: str, formats: tuple[str, ...]) -> str:
    """The one of a command's formats that a file's suffix names, or else the first."""
    named = [form for suffix, form in _FORMAT_OF_SUFFIX.items() if output.lower().endswith(suffix)]
    if offered := [form for form in named if form in formats]:
        return offered[0]
    if named:
        sys.stderr.write(
            f"This command has no {named[0]} format, so the report is {formats[0]}. "
            f"--format takes {', '.join(formats)}.\n"
        )
    return formats[0]


def _set_paths_aside(parser: ArgumentParser, words: list[str]) -> tuple[list[str], list[str]]:
    """Splits the words into those for argparse, and the paths that it could mistake for options.

    argparse's intermixed parsing can lose a `--`. Also, a pre-commit hook's `args` replace the `--`
    after our options, so after `--changed` any word that names an existing file is a path.
    """
    end = words.index("--") if "--" in words else len(words)
    others, paths = words[:end], words[end + 1 :]
    if "--changed" in others and end == len(words):
        for word in others[others.index("--changed") + 1 :]:
            if word.startswith("-") and word != "-" and os.path.lexists(word):
                if word.partition("=")[0] in parser._option_string_actions:  # noqa: SLF001
                    parser.error(f"{word!r} is both an option and a file; put -- before the files")
                others.remove(word)
                paths.append(word)
    return others, paths


def _not_a_command(word: str) -> str:
    from atlas_lsp.atlas.spelling import closest

    near = closest(word, [*COMMANDS, "--check"])
    hint = f"did you mean {near}?" if near else f"to check it, use --check {word}"
    return f"{word!r} is not a command; {hint}"


def _main_parser() -> ArgumentParser:
    commands = "\n".join(f"  {name:<22}{one.summary}" for name, one in COMMANDS.items())
    parser = ArgumentParser(
        "atlas-lsp",
        usage="%(prog)s --check [PATH ...] [options]\n       %(prog)s COMMAND ...\n"
        "       %(prog)s [--stdio]",
        description=_ABOUT,
        epilog=_EPILOG.format(commands=commands),
        formatter_class=RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    add = parser.add_argument
    add("--version", action="version", version=f"%(prog)s {__version__}")
    add("--stdio", action="store_true", help="serve an editor on standard input and output")
    add("--clientProcessId", help=SUPPRESS)  # Some editors always pass it.
    add = parser.add_argument_group("checking").add_argument
    add("--check", action="store_true", help="check every atlas at or below each PATH, once")
    add("paths", nargs="*", metavar="PATH", help="a folder, or a file of an atlas (default: .)")
    formats = ("text", "concise", "json", "github", "sarif", "junit")
    parser.set_defaults(formats=formats)
    add("--format", choices=formats, metavar="FORMAT", help=", ".join(formats))
    add("--output", dest="report", metavar="FILE", help=OUTPUT_HELP)
    add("--changed", action="store_true", help="check only the atlases that the PATHs belong to")
    add("--strict", action="store_true", help="let warnings fail the run")
    add = parser.add_argument_group("fixing, with --check").add_argument
    add("--fix", action="store_true", help="apply the fixes that change no score and no claim")
    add("--unsafe-fixes", action="store_true", help="also apply fixes that can change those")
    add("--diff", action="store_true", help="show what --fix would change, and write nothing")
    return parser


def _command_parser(name: str) -> ArgumentParser:
    _, summary, add_arguments = COMMANDS[name]
    parser = ArgumentParser(
        f"atlas-lsp {name}",
        description=f"{summary[0].upper()}{summary[1:]}.",
        argument_default=SUPPRESS,  # The operation has the defaults.
        allow_abbrev=False,
    )
    add_arguments(parser)
    return parser
