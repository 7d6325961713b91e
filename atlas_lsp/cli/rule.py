"""`atlas-lsp rule`: lists the rules, or explains one. Its Markdown is the rules page."""

from argparse import Namespace
from textwrap import fill, indent

from atlas_lsp.atlas.spelling import closest
from atlas_lsp.cli.console import Console
from atlas_lsp.cli.terminal import Paint
from atlas_lsp.engine.findings import RULES, Rule, Safety
from atlas_lsp.text.display import quote
from atlas_lsp.workspace.errors import AtlasError
from atlas_lsp.workspace.load import Workspace

_PREAMBLE = """\
# Rules

<!-- Written by `make docs` from the rules' declarations. -->

An error blocks the atlas and cannot be switched off. The rest is advice, which changes no score
and can be [ignored](ci.md#settings). `atlas-lsp rule CODE` prints any entry below."""
_FIXES = {
    Safety.safe: "`--fix` mends it where that is safe.",
    Safety.unsafe: "There is an unsafe fix.",
    Safety.manual: "The editor offers a fix, one at a time.",
}


def run(arguments: Namespace, workspace: Workspace, console: Console) -> int:
    """Prints the rule that was named, or else all of them. Gives exit status 0."""
    every = sorted(RULES.values(), key=lambda rule: (rule.severity, rule.code))
    if arguments.code is not None:
        rule = _find(arguments.code)
        console.line(_markdown(rule) if arguments.format == "markdown" else _text(rule))
    elif arguments.format == "markdown":
        console.line("\n\n".join([_PREAMBLE, *map(_markdown, every)]))
    else:
        for rule in every:
            console.line(f"{_heading(rule)}\n{indent(fill(rule.summary, 78), '  ')}")
    return 0


def _find(code: str) -> Rule:
    wanted = code.upper().replace("-", "_")
    for prefix in ("", "ATLAS_", "MATH_STRATEGY_", "MATH_STRATEGY_SOURCE_", "LEMMA_"):
        if prefix + wanted in RULES:
            return RULES[prefix + wanted]
    near = closest(wanted, RULES)
    hint = f"did you mean {near}?" if near else "`atlas-lsp rule` lists them"
    raise AtlasError(f"there is no rule {quote(code)}; {hint}")


def _heading(rule: Rule) -> str:
    paint = Paint()
    return f"{paint('bold', rule.code)} ({paint(rule.severity.name, rule.severity.name)})"


def _cure(rule: Rule) -> str:
    return rule.cure if rule.fix is None else f"{rule.cure} {_FIXES[rule.fix]}"


def _text(rule: Rule) -> str:
    parts = [rule.summary, f"Why: {rule.why}", f"Example: {rule.example}", f"Cure: {_cure(rule)}"]
    return "\n\n".join([_heading(rule), *(fill(part, 80) for part in parts)])


def _markdown(rule: Rule) -> str:
    example = f"`{rule.example}`" if rule.example[0] in '{["' else rule.example
    return (
        f"## {rule.code}\n\n*{rule.severity.name.capitalize()}.* {rule.summary} {rule.why}\n\n"
        f"- Example: {example}\n- Cure: {_cure(rule)}"
    )
