"""`list_rules`: what each finding's code means."""

from dataclasses import dataclass

from atlas_lsp.analysis import analyse  # noqa: F401  (Importing it declares the rules.)
from atlas_lsp.atlas.spelling import closest
from atlas_lsp.engine.findings import RULES, Rule, Safety
from atlas_lsp.errors import AtlasError
from atlas_lsp.operations.calling import operation
from atlas_lsp.text.display import quote

_FIXES = {
    Safety.safe: "`--fix` mends it where that is safe.",
    Safety.unsafe: "There is an unsafe fix.",
    Safety.manual: "The editor offers a fix, one at a time.",
}


@dataclass(frozen=True, slots=True)
class RuleDescription:
    """One kind of finding: what it reports, why that matters, and how to mend it."""

    code: str
    severity: str
    summary: str
    why: str
    example: str
    cure: str


@operation
def list_rules(code: str | None = None) -> tuple[RuleDescription, ...]:
    """Every rule, errors first, or only the rule `code`, which may lack a prefix like ATLAS_."""
    every = sorted(RULES.values(), key=lambda rule: (rule.severity, rule.code))
    return tuple(map(_described, every if code is None else [_find(code)]))


def _described(rule: Rule) -> RuleDescription:
    cure = rule.cure if rule.fix is None else f"{rule.cure} {_FIXES[rule.fix]}"
    return RuleDescription(
        rule.code, rule.severity.name, rule.summary, rule.why, rule.example, cure
    )


def _find(code: str) -> Rule:
    wanted = code.upper().replace("-", "_")
    for prefix in ("", "ATLAS_", "MATH_STRATEGY_", "MATH_STRATEGY_SOURCE_", "LEMMA_"):
        if prefix + wanted in RULES:
            return RULES[prefix + wanted]
    near = closest(wanted, RULES)
    hint = f"did you mean {near}?" if near else "`atlas-lsp rule` lists them"
    raise AtlasError(f"there is no rule {quote(code)}; {hint}")
