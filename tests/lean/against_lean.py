"""`make against-lean`: the reader against Lean's own parser, on all of `Init` and `Std`."""

import json
import os
import shutil
import subprocess
import sys
from collections import Counter
from itertools import accumulate, pairwise
from pathlib import Path

from atlas_lsp.lean.declarations import LeanFile
from atlas_lsp.lean.groups import grouped
from atlas_lsp.lean.terms import read_term
from atlas_lsp.lean.tokens import LeanError

ROOT = Path(__file__).parents[2]
LEAN = shutil.which("lean", path=f"{ROOT / '.tools/lean/bin'}{os.pathsep}{os.environ['PATH']}")
MOST_SKIPPED = 1 / 2000
# Which instances a statement uses can take elaboration to tell, which the reader does not do.
MOST_WITH_OTHER_VARIABLES = 1 / 200
SILENT_FAULTS = ("lost", "invented", "cut", "other range")


def sources():
    prefix = subprocess.run([LEAN, "--print-prefix"], capture_output=True, text=True, check=True)
    return Path(prefix.stdout.strip()) / "src/lean"


def modules_in(folder):
    paths = sorted(path for top in ("Init", "Std") for path in (folder / top).rglob("*.lean"))
    return [".".join(path.relative_to(folder).with_suffix("").parts) for path in paths]


def as_lean_reads(folder, modules):
    program = Path(__file__).with_name("Theorems.lean")
    words = [LEAN, "--run", program, folder.parents[1], *modules]
    done = subprocess.run(words, stdout=subprocess.PIPE, encoding="utf-8", check=True)
    return [json.loads(line) for line in done.stdout.splitlines()]


def bound_names(statement):
    """The names that a statement binds before its colon, with "[]" for each instance."""
    for item in grouped(statement):
        if item.text == ":":
            return
        if item.text == "[":
            yield "[]"
            continue
        inside = item.inside[0].inside or item.inside if item.inside else [item]
        for inner in inside:
            if inner.text in (":", ":="):
                break
            yield inner.text.strip("«»")


def has_leans_variables(statement, own, binders):
    """Whether the compiled theorem binds the section variables that the reader gave it.

    Lean also binds undeclared names by itself, anywhere among them. Those are told by the fact
    that the reader's statement uses them without binding them.
    """
    own_names = [name for name in bound_names(own) if name != "_"]
    is_all_own = statement.split() == own.split()
    names = own_names if is_all_own else [name for name in bound_names(statement) if name != "_"]
    declared = names[: len(names) - len(own_names)]
    free = read_term(statement).free_names
    compiled = [name for name in binders if "._@." not in name]
    for place in range(len(compiled) + 1):
        if compiled[place : place + len(own_names)] == own_names:
            before = [n for n in compiled[:place] if n not in free or n in declared]
            if before == declared:
                return True
    return False


def differences(folder, module):
    """Each theorem of a module, as what the reader makes of it and a place to show."""
    data = (folder / f"{module['module'].replace('.', '/')}.lean").read_bytes()
    text = data.decode()
    ends = sorted({at for one in module["theorems"] for at in one["whole"] + one["statement"]})
    lengths = (len(data[start:end].decode()) for start, end in pairwise([0, *ends]))
    offset_of = dict(zip(ends, accumulate(lengths), strict=True))  # From bytes to characters.
    found = list(LeanFile(text).theorems())
    read = {(one.name, one.span.start): one for one in found if not isinstance(one, LeanError)}
    for theorem in module["theorems"]:
        whole, own = (tuple(map(offset_of.get, theorem[key])) for key in ("whole", "statement"))
        one = read.pop((theorem["name"], whole[0]), None)
        place = f"{module['module']}: {theorem['name']}"
        if one is None:
            yield "lost", place
        elif isinstance(one.statement, LeanError):
            yield "skipped", f"{place}: {one.statement.cause}"
        elif one.statement_span != own:
            yield "cut", place
        elif one.span != whole:
            yield "other range", place
        else:
            own_text = LeanFile(text[slice(*own)]).source.text
            agree = has_leans_variables(one.statement, own_text, theorem["binders"])
            yield "same" if agree else "other variables", place
    for name, _ in read:
        yield "invented", f"{module['module']}: {name}"


def compare(modules, folder):
    """How many theorems come out in each way. All but those that agree are printed."""
    counts = Counter()
    for module in modules:
        for kind, place in differences(folder, module):
            counts[kind] += 1
            if kind != "same":
                print(f"{kind}: {place}")
    return counts


def passes(counts):
    return (
        not any(counts[kind] for kind in SILENT_FAULTS)
        and counts["skipped"] <= counts.total() * MOST_SKIPPED
        and counts["other variables"] <= counts.total() * MOST_WITH_OTHER_VARIABLES
    )


if __name__ == "__main__":
    library = sources()
    tally = compare(as_lean_reads(library, modules_in(library)), library)
    kinds = ("same", "other variables", "skipped", *SILENT_FAULTS)
    print(f"{tally.total():,} theorems:", ", ".join(f"{tally[kind]:,} {kind}" for kind in kinds))
    sys.exit(not passes(tally))
