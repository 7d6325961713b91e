"""`atlas-lsp rule`: lists the rules, or explains one. Its Markdown is the rules page."""

from textwrap import fill, indent

from atlas_lsp.cli.arguments import Call
from atlas_lsp.cli.console import Console
from atlas_lsp.cli.terminal import Paint
from atlas_lsp.operations.rules import RuleDescription, list_rules

_PREAMBLE = """\
# Rules

<!-- Written by `make docs` from the rules' declarations. -->

An error blocks the atlas and cannot be switched off. The rest is advice, which changes no score
and can be [ignored](ci.md#settings). `atlas-lsp rule CODE` prints any entry below."""


def run(call: Call, console: Console) -> int:
    """Prints the rule that was named, or else all of them. Gives exit status 0."""
    every = list_rules(**call.options)
    if "code" in call.options:
        (rule,) = every
        console.line(_markdown(rule) if call.format == "markdown" else _text(rule))
    elif call.format == "markdown":
        console.line("\n\n".join([_PREAMBLE, *map(_markdown, every)]))
    else:
        for rule in every:
            console.line(f"{_heading(rule)}\n{indent(fill(rule.summary, 78), '  ')}")
    return 0


def _heading(rule: RuleDescription) -> str:
    paint = Paint()
    return f"{paint('bold', rule.code)} ({paint(rule.severity, rule.severity)})"


def _text(rule: RuleDescription) -> str:
    parts = [rule.summary, f"Why: {rule.why}", f"Example: {rule.example}", f"Cure: {rule.cure}"]
    return "\n\n".join([_heading(rule), *(fill(part, 80) for part in parts)])


def _markdown(rule: RuleDescription) -> str:
    example = f"`{rule.example}`" if rule.example[0] in '{["' else rule.example
    return (
        f"## {rule.code}\n\n*{rule.severity.capitalize()}.* {rule.summary} {rule.why}\n\n"
        f"- Example: {example}\n- Cure: {rule.cure}"
    )
