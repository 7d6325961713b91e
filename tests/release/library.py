"""Prints the library's names and results as JSON. It is a script, for any installation's Python."""

import dataclasses
import inspect
import json
from pathlib import Path

import atlas_lsp


def signature(function):
    """Positions are keys, so that an optional parameter may be added at the end."""
    parameters = inspect.signature(function).parameters.values()
    return {
        "positions": {at: p.name for at, p in enumerate(parameters) if p.kind < p.VAR_POSITIONAL},
        "keywords": {p.name: True for p in parameters if p.kind != p.POSITIONAL_ONLY},
        "defaults": {p.name: repr(p.default) for p in parameters if p.default is not p.empty},
        "required": [p.name for p in parameters if p.default is p.empty],
    }


def describe(thing):
    if dataclasses.is_dataclass(thing):
        fields = dataclasses.fields(thing)
        methods = inspect.getmembers(thing, inspect.isfunction)
        return {
            "frozen": thing.__dataclass_params__.frozen,
            "fields": {at: field.name for at, field in enumerate(fields)},
            "positions": signature(thing)["positions"],
            "methods": {name: signature(one) for name, one in methods if name[0] != "_"},
        }
    if inspect.isclass(thing):
        return {"is a": {base.__name__: True for base in thing.__mro__}}
    return signature(thing) if callable(thing) else type(thing).__name__


def plain(value):
    """Keeps the types that JSON would lose."""
    if dataclasses.is_dataclass(value):
        name = type(value).__name__
        fields = {f.name: plain(getattr(value, f.name)) for f in dataclasses.fields(value)}
        return {"type": name, "public": type(value) is getattr(atlas_lsp, name, None)} | fields
    if isinstance(value, list):
        return {"list": [plain(item) for item in value]}
    return [plain(item) for item in value] if isinstance(value, tuple) else value


def refuses(function, path):
    try:
        function(path)
    except atlas_lsp.AtlasError:
        return True
    return False


def main():
    check, score, read_ledger = atlas_lsp.check, atlas_lsp.score, atlas_lsp.read_ledger
    ledger = read_ledger("ledger")
    uses = [("euler_prime_below_40", "n ∈ ℕ, n < 40"), ("euler_prime_below_40", "n ∈ ℕ")]
    uses += [("euler_always_prime", "n ∈ ℕ"), ("absent", "n ∈ ℕ")]
    seen = {
        "names": {name: describe(getattr(atlas_lsp, name)) for name in atlas_lsp.__all__},
        "check": plain(check(Path("broken"))),
        "strict": [check("repeats", strict=strict).status for strict in (False, True)],
        "score": plain(score("untidy")),
        "ledger": plain(ledger),
        "binding": [claim.claim_id for claim in read_ledger("ledger", binding_only=True).claims],
        "may_use": [ledger.may_use(*use) for use in uses],
        "refusals": [refuses(function, "absent") for function in (check, score, read_ledger)],
    }
    print(json.dumps(seen))


if __name__ == "__main__":
    main()
