"""Reads the command line: one of the commands, `--check`, or the server."""

import os
import sys
from argparse import SUPPRESS, ArgumentParser, Namespace, RawDescriptionHelpFormatter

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


def parse(words: list[str]) -> Namespace:
    """The arguments. Their `module` is the one that runs them, or None for the server."""
    if words and words[0] in COMMANDS:
        arguments = _command_parser(words[0]).parse_args(words[1:])
        _choose_format(arguments)
        return arguments
    parser = _main_parser()
    others, paths = _set_paths_aside(parser, words)
    arguments = parser.parse_intermixed_args(others)
    arguments.paths += paths
    if arguments.check and arguments.stdio:
        parser.error("--check and --stdio do not go together")
    if arguments.unsafe_fixes and not (arguments.fix or arguments.diff):
        parser.error("--unsafe-fixes needs --fix or --diff")
    if arguments.diff and arguments.format not in (None, "text"):
        parser.error("--diff prints a diff, so it takes no --format")
    if arguments.check:
        arguments.module = "check"
        if not arguments.diff:
            _choose_format(arguments)
    elif arguments.paths:
        parser.error(_not_a_command(arguments.paths[0]))
    elif words and not arguments.stdio:
        parser.error(f"{words[0].partition('=')[0]} needs --check")
    elif not words and sys.stdin and sys.stdin.isatty():
        parser.parse_args(["--help"])
    return arguments


def _choose_format(arguments: Namespace) -> None:
    """Without `--format`, takes the one that the suffix of `--output` names, or else the first."""
    if "formats" not in arguments or arguments.format:
        return
    output = (getattr(arguments, "output", None) or "").lower()
    named = [form for suffix, form in _FORMAT_OF_SUFFIX.items() if output.endswith(suffix)]
    offered = [form for form in named if form in arguments.formats]
    arguments.format = (offered or arguments.formats)[0]
    if named and not offered:
        sys.stderr.write(
            f"This command has no {named[0]} format, so the report is {arguments.format}. "
            f"--format takes {', '.join(arguments.formats)}.\n"
        )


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
    parser.set_defaults(module=None)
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
    add("--output", metavar="FILE", help=OUTPUT_HELP)
    add("--changed", action="store_true", help="check only the atlases that the PATHs belong to")
    add("--strict", action="store_true", help="let warnings fail the run")
    add = parser.add_argument_group("fixing, with --check").add_argument
    add("--fix", action="store_true", help="apply the fixes that change no score and no claim")
    add("--unsafe-fixes", action="store_true", help="also apply fixes that can change those")
    add("--diff", action="store_true", help="show what --fix would change, and write nothing")
    return parser


def _command_parser(name: str) -> ArgumentParser:
    module, summary, add_arguments = COMMANDS[name]
    parser = ArgumentParser(
        f"atlas-lsp {name}", description=f"{summary[0].upper()}{summary[1:]}.", allow_abbrev=False
    )
    parser.set_defaults(module=module, name=name)
    add_arguments(parser)
    return parser
