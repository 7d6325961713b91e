"""Forbidden keys, flags and tokens. No message here repeats what leaked."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import chain, repeat
from typing import Any, NamedTuple

from atlas_lsp.atlas.entries import Entry
from atlas_lsp.atlas.files import CASES, FILE_KINDS, PROBLEMS
from atlas_lsp.atlas.scoring import BONUS_CAP
from atlas_lsp.atlas.table import Table
from atlas_lsp.engine.checks import check_text, file_check
from atlas_lsp.engine.context import Context
from atlas_lsp.engine.findings import Finding, Fix, Rule, Safety, Severity
from atlas_lsp.evidence.leaks.policy import (
    ANSWER_KEYS,
    ORACLE_KEYS,
    PROOF_BODY_KEYS,
    SUSPECT_KEYS,
    ForbiddenToken,
    Policy,
    public_part,
)
from atlas_lsp.text.display import printable, quote, shorten
from atlas_lsp.text.edits import Remove
from atlas_lsp.text.file_kind import FileKind
from atlas_lsp.text.keys import plain_spelling
from atlas_lsp.text.record import Record
from atlas_lsp.text.tree import Node, Path
from atlas_lsp.text.values import whole_number

PROOF_BODY = Rule(
    "MATH_STRATEGY_PROOF_BODY_FORBIDDEN",
    f"A key holds a proof or a provider's output: {', '.join(PROOF_BODY_KEYS)}.",
    why="A selection made with the proof in view shows nothing about the features.",
    example='{"case_id": "first", "proofBody": "..."}',
    cure="Remove the key, and treat what was tagged with it in view as contaminated.",
    fix=Safety.manual,
    is_leak=True,
)
ORACLE_LABEL = Rule(
    "MATH_STRATEGY_ORACLE_LABEL_FORBIDDEN",
    f"A key holds the right answer ({', '.join(ORACLE_KEYS)}), or oracle_labels_visible is true.",
    why="A selection made with the answer in view shows nothing about the features.",
    example='{"problem_id": "gauss", "Oracle-Label": "..."}',
    cure="Remove the key, and treat what was tagged with it in view as contaminated.",
    fix=Safety.manual,
    is_leak=True,
)
ANSWER_LEAK = Rule(
    "ATLAS_ANSWER_LEAK",
    "A statement goes on into a proof, a text holds a proved theorem, or one of these keys has a "
    f"value: {', '.join(ANSWER_KEYS)}, or one from the setting forbidden_keys.",
    why="A selection made with the proof in view shows nothing about the features. `sorry` is no "
    "proof, and a plan may sketch tactics.",
    example='{"problem_id": "gauss", "formal_proof": "..."}',
    cure="Remove the proof, and treat what was tagged with it in view as contaminated. "
    "`atlas-lsp import` takes only the statements from a data set.",
    fix=Safety.unsafe,
    is_leak=True,
)
POSSIBLE_LEAK = Rule(
    "ATLAS_POSSIBLE_LEAK",
    f"A problem or a case has a key that suggests an answer ({', '.join(SUSPECT_KEYS)}) or a text "
    "with `:= by` and a tactic. Or a tag says oracle, ground_truth, solved_by or proved_by.",
    why="These mostly come from someone who has seen the answer.",
    example='"feature_tags": ["solved_by_search"]',
    cure="Remove it, or give it a name that says what it is if it is no answer.",
    severity=Severity.warning,
    fix=Safety.manual,
)
POST_ORACLE = Rule(
    "MATH_STRATEGY_POST_ORACLE_SELECTION_FORBIDDEN",
    'pre_oracle is false, or selection_stage starts with "post".',
    why="An opening strategy is chosen before the search, not after its outcome is known.",
    example='{"case_id": "first", "selection_stage": "post_oracle"}',
    cure="Keep such cases out of the atlas.",
)
_AUTHORITIES = (
    "release_authorized",
    "publication_authorized",
    "formal_proof_authority",
    "provider_calls_authorized",
    "test_split_tuning_authorized",
    "lean_lake_execution_authorized",
    "mathlib_dependent_proof_authority",
    "oracle_label_visibility_authorized",
    "provider_payload_bodies_allowed",
)
OVERCLAIM = Rule(
    "MATH_STRATEGY_RELEASE_OVERCLAIM",
    "A flag claims an authority that an atlas does not have.",
    why=f"An atlas proves nothing and permits nothing. The flags are {', '.join(_AUTHORITIES)}.",
    example='{"formal_proof_authority": true}',
    cure="Set the flag to false, or remove it.",
)
OVERLAP_ONLY = Rule(
    "MATH_STRATEGY_OVERLAP_ONLY_SCORING_FORBIDDEN",
    "A flag lets the plain overlap with match_features decide.",
    why="Overlap ignores negative triggers, so it is shown and never scored.",
    example='{"feature_overlap_is_diagnostic_only": false}',
    cure="Reverse the flag, or remove it.",
)
BONUS_CEILING = Rule(
    "MATH_STRATEGY_RETRIEVAL_BONUS_CEILING_REQUIRED",
    f"A retrieval_bonus_cap is above {BONUS_CAP}, or is not a whole number.",
    why="With a higher cap, a pile of keywords could outweigh a trigger.",
    example='{"retrieval_bonus_cap": 10}',
    cure=f"Set it to {BONUS_CAP}.",
)
PRIVATE_STATE = Rule(
    "ATLAS_PRIVATE_STATE_LEAK",
    "A forbidden token occurs in a file.",
    why="The tokens mark private material, so one of them here means that some was copied in. "
    "Only the built-in tokens and those of the policy file are known: this is no secret scanner.",
    example="A token pasted into a card's title, as written or with JSON escapes.",
    cure="Remove the material that came with the token, and find out how it got here.",
    is_leak=True,
)


class _Watch(NamedTuple):
    rule: Rule
    complaint: str
    offends: Callable[[Any], bool] | None = None  # None: the key offends, whatever its value.


def _says_something(value: Any) -> bool:
    """Whether a value is more than empty or `sorry`, which is how a data set says "no proof"."""
    if isinstance(value, list):
        return any(map(_says_something, value))
    if isinstance(value, str):
        from atlas_lsp.lean.proofs import is_placeholder

        return not is_placeholder(value)
    return value is not None and value != {}


def _is_true(value: Any) -> bool:
    return value is True


def _grants(value: Any) -> bool:
    """No schema holds these flags to true and false, and another program may take "true"."""
    return value in (True, "true")


def _is_false(value: Any) -> bool:
    return value is False


def _is_post(value: Any) -> bool:
    return isinstance(value, str) and plain_spelling(value).startswith("post")


def _exceeds_cap(value: Any) -> bool:
    return value is not None and ((number := whole_number(value)) is None or number > BONUS_CAP)


_BEFORE = "A strategy must be chosen before any proof outcome is known."
_UNSCORED = "Overlap with match_features is shown, and may never decide a selection."
_WATCHED = {
    plain_spelling(key): watch
    for keys, watch in [
        (PROOF_BODY_KEYS, _Watch(PROOF_BODY, "is forbidden: an atlas may hold no proof text.")),
        (ORACLE_KEYS, _Watch(ORACLE_LABEL, "is forbidden: an atlas may not hold the answer.")),
        (["oracle_labels_visible"], _Watch(ORACLE_LABEL, f"must be false. {_BEFORE}", _is_true)),
        (["pre_oracle"], _Watch(POST_ORACLE, f"must be true. {_BEFORE}", _is_false)),
        (
            ["selection_stage"],
            _Watch(POST_ORACLE, f'has a value that starts with "post". {_BEFORE}', _is_post),
        ),
        (_AUTHORITIES, _Watch(OVERCLAIM, "must be false: an atlas has no authority.", _grants)),
        (
            ["legacy_overlap_only_scoring_allowed"],
            _Watch(OVERLAP_ONLY, f"must be false. {_UNSCORED}", _is_true),
        ),
        (
            ["feature_overlap_is_diagnostic_only"],
            _Watch(OVERLAP_ONLY, f"must be true. {_UNSCORED}", _is_false),
        ),
        (
            ["retrieval_bonus_cap"],
            _Watch(
                BONUS_CEILING,
                f"must be a whole number, at most {BONUS_CAP}, so that terms never outweigh a tag.",
                _exceeds_cap,
            ),
        ),
    ]
    for key in keys
}


_ANSWER = _Watch(
    ANSWER_LEAK, "is forbidden: an atlas may hold no proof or answer.", _says_something
)
_SUSPECT = _Watch(POSSIBLE_LEAK, "may hold an answer, which must not be in view.", _says_something)


@lru_cache(maxsize=64)
def _watches(kind: FileKind[Any], is_envelope: bool, more: frozenset[str]) -> dict[str, _Watch]:  # noqa: FBT001
    """What is watched in a record or an envelope. `more` are the keys that the settings forbid."""
    if not kind.is_evidence:
        return _WATCHED
    suspect = SUSPECT_KEYS if kind in (PROBLEMS, CASES) and not is_envelope else ()
    return (
        dict.fromkeys(map(plain_spelling, suspect), _SUSPECT)
        | dict.fromkeys([*map(plain_spelling, ANSWER_KEYS), *more], _ANSWER)
        | _WATCHED
    )


def is_forbidden_key(step: str | int) -> bool:
    """Whether a key offends whatever its value, as a flag does not."""
    watch = _WATCHED.get(plain_spelling(str(step)))
    return watch is not None and watch.offends is None


@file_check(*(kind for kind in FILE_KINDS if kind.scan_keys))
def forbidden_keys(context: Context, table: Table[Any]) -> Iterable[Finding]:
    """Reports forbidden keys and flags, at any depth."""
    more = context.forbidden_keys
    return check_text(context, table.kind, _forbidden_keys, more, prefilter=_with_watched_keys)


def forbidden_keys_in(record: Record) -> list[Finding]:
    """What `forbidden_keys` would report of a file that is one piece."""
    suspects = _with_watched_keys([Entry(record, ())], frozenset())
    return [finding for entry in suspects for finding in _forbidden_keys(entry, frozenset())]


def _forbidden_keys(entry: Entry, more: frozenset[str]) -> Iterator[Finding]:
    record = entry.record
    watches = _watches(record.kind, record.is_envelope, more)
    for path, node, watch in _offences(record, watches, (), record.tree):
        assert node.key
        holds_secret, fix = watch.offends in (None, _says_something), None
        if holds_secret and not record.broken:
            change = Remove(path[:-1], frozenset(path[-1:]))
            fix = Fix(f"Remove {quote(node.name)}", Safety.manual, change)
        message = f"The key {quote(node.name)} {watch.complaint}"
        span = node.key.span if holds_secret or watch.rule.is_leak else node.span
        yield Finding(watch.rule, record, public_part(record, path), message, fix, span=span)


def _offences(
    record: Record, watches: dict[str, _Watch], path: Path, parent: Node
) -> Iterator[tuple[Path, Node, _Watch]]:
    """The members below a node that offend. What is inside a leak is not looked at."""
    for step, node in parent.steps():
        watch = watches.get(plain_spelling(node.name)) if node.key else None
        if watch and (not watch.offends or (not record.broken and watch.offends(node.value))):
            yield (*path, step), node, watch
            if watch.rule.is_leak:
                continue
        if node.children:
            yield from _offences(record, watches, (*path, step), node)


def _with_watched_keys(entries: Sequence[Entry], more: frozenset[str]) -> list[Entry]:
    """The few entries that are worth a tree, found from the decoded objects in bulk."""
    objects = list(chain.from_iterable([entry.record.objects for entry in entries]))
    watches = _watches(entries[0].record.kind, entries[0].record.is_envelope, more)
    offenders: set[int] = set()
    for key in set[str]().union(*objects):
        if watch := watches.get(plain_spelling(key)):
            offends = watch.offends
            # A flag is in every record, and has one or two values.
            values = list(map(dict.get, objects, repeat(key)))
            distinct = dict(zip(map(id, values), values, strict=True)).values()
            if offends and not any(map(offends, distinct)):
                continue
            offenders.update(
                [id(o) for o in objects if key in o and (not offends or offends(o[key]))]
            )
    return [
        entry
        for entry in entries
        if entry.record.broken
        or entry.record.repeats_key
        or (offenders and not offenders.isdisjoint(map(id, entry.record.objects)))
    ]


@file_check(*FILE_KINDS)
def forbidden_tokens(context: Context, table: Table[Any]) -> Iterable[Finding]:
    """Reports the policy's tokens, in keys and in values."""
    policy = context.settings.policy
    return check_text(context, table.kind, _tokens, policy, prefilter=_with_tokens)


def _with_tokens(entries: Sequence[Entry], policy: Policy) -> Sequence[Entry]:
    text = "".join([entry.record.text for entry in entries])
    return entries if policy.might_hold_token(text) else ()


def _tokens(entry: Entry, policy: Policy) -> Iterator[Finding]:
    return tokens_in_record(entry.record, policy)


def tokens_in_record(record: Record, policy: Policy) -> Iterator[Finding]:
    """A finding for each token in a record, on the whole string that holds it."""
    reported = set()
    for span, token in policy.find(record.text):
        path, node = record.tree.descend(span[0] + 1)
        holder = node.key if node.key and span[0] < node.key.end else node
        if holder.type == "string" and holder.start < span[0] and span[1] <= holder.end:
            span = holder.span
        if (span, token) not in reported:
            reported.add((span, token))
            yield Finding(PRIVATE_STATE, record, public_part(record, path), _leak(token), span=span)


def tokens_in_text(file: str, text: str, policy: Policy) -> Iterator[Finding]:
    """A finding for each token in a file that is not read as JSON."""
    for span, token in policy.find(text):
        yield Finding(PRIVATE_STATE, file, (), _leak(token), span=span)


def _leak(token: ForbiddenToken) -> str:
    message = (
        f"A forbidden token is here: term {quote(token.term_id)} of class {quote(token.class_id)}."
    )
    advice = printable(shorten(token.remediation, 300))
    return f"{message} {advice or 'Remove the private material that came with it.'}"
