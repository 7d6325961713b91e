"""Uses of atlas-lsp that must keep working. Each gives what it saw, as JSON."""

import json
import re
from xml.etree import ElementTree

from tests.release.installation import HERE
from tests.support.client import DIAGNOSTICS, LITERALS, RESOLVING

CARDS, PROBLEMS, CASES = "strategy_atlas.json", "problem_features.json", "hypothesis_cases.json"
COMMANDS = ["score", "diff", "board", "lemmas", "metrics", "init", "rule"]
COMMANDS += [
    "run",
    "run-strategy-bundle",
    "import",
    "declare",
    "seal",
    "select",
    "stats",
    "evaluate",
]
POLICY = '{"classes": [{"class_id": "c", "terms": [{"term_id": "t", "token": "gauss_sum"}]}]}'
PROBES = {}


def probe(function):
    PROBES[function.__name__] = function
    return function


def growing(names):
    """A set that a later version may add to."""
    return dict.fromkeys(sorted(names), True)


def briefly(tool, line):
    """The exit code of a check, and each finding on one line."""
    seen = tool.json(f"--check {line} --format json")
    form = "{severity} {code} {path}#{pointer} {0[line]}:{0[column]}-{1[line]}:{1[column]}"
    found = [
        form.format(one["range"]["start"], one["range"]["end"], **one)
        for one in seen["json"]["findings"]
    ]
    return {"exit": seen["exit"], "status": seen["json"]["status"], "findings": found}


@probe
def codes(tool):
    return dict(re.findall(r"^([A-Z_]+) \((\w+)\)", tool.run("rule").stdout, re.M))


@probe
def flags(tool):
    def listed(command):
        result = tool.run(f"{command} --help")
        options = re.findall(r"^  (?:-\w, )?(--[\w-]+)", result.stdout, re.M)
        return {"exit": result.returncode, "flags": growing(options)}

    version = re.sub(r"\d\S*", "N", tool.run("--version").stdout)
    return {"version": version} | {f"atlas-lsp {name}": listed(name) for name in ["", *COMMANDS]}


@probe
def exit_codes(tool):
    return tool.exits(
        "--check",
        "--check clean ledger",
        f"--check broken/{CARDS} --format text",
        "--check repeats",
        "--check repeats --strict",
        "--check absent",
        "--check search-run",
        f"--check --changed broken/{CASES}",
        f"--check --changed clean/{CASES} search-run/README.md",
        "--check --changed search-run/README.md",
        "--check clean --unsafe-fixes",
        "--check --no-such-flag",
        "score broken --format text",
        "score clean --case open_gauss_sum",
        "score clean --case absent",
        "diff broken clean --format text",
        "diff broken clean --format markdown",
        "diff clean untidy",
        "lemmas ledger --format text",
        "lemmas clean",
        "metrics clean",
        "rule ATLAS_SCHEMA --format text",
        "rule --format markdown",
        "rule NO_SUCH_RULE",
    )


@probe
def written_files(tool):
    exits = tool.exits(
        "init new",
        "init clean",
        "--check new --strict",
        "--check broken --format json --output check.json",
        "diff broken clean --format json --output diff.json",
        "board clean --output board.html",
        "metrics search-run --format html --output metrics.html",
    )
    return {
        "exits": exits,
        "init": growing(tool.texts("new")),
        "json": [growing(json.loads(tool.read(f"{name}.json"))) for name in ("check", "diff")],
        "html": [tool.read(f"{name}.html")[:15].lower() for name in ("board", "metrics")],
    }


@probe
def check(tool):
    others = ["clean", "ledger", "bundle", "untidy", "leaky", "tampered", "claims"]
    whole = {"broken": tool.json("--check broken --format json")}
    return whole | {name: briefly(tool, name) for name in others}


@probe
def concise(tool):
    result = tool.run("--check broken clean --format concise")
    lines = [line.split(" ", 2)[:2] for line in result.stdout.splitlines()]
    return [result.returncode, *(" ".join(line) for line in lines if tool.is_released(line[1]))]


@probe
def github(tool):
    result = tool.run("--check . ../repeats ../clean --format github", cwd="broken")
    seen = []
    for line in result.stdout.splitlines():
        level, listed = re.fullmatch(r"::(\w+) (.*?)::.+", line).groups()
        properties = dict(pair.split("=") for pair in listed.split(","))
        if tool.is_released(properties["title"]):
            seen.append({"level": level} | properties)
    return [result.returncode, *seen]


@probe
def sarif(tool):
    result = tool.run("--check broken repeats clean --format sarif")
    log = json.loads(result.stdout)
    (run,) = log["runs"]
    driver = run["tool"]["driver"]
    rules = driver["rules"]
    run["results"] = [
        one | {"ruleIndex": rules[one["ruleIndex"]]["id"]}
        for one in run["results"]
        if tool.is_released(one["ruleId"])
    ]
    driver["version"] = type(driver["version"]).__name__
    driver["rules"] = {rule["id"]: rule["defaultConfiguration"]["level"] for rule in rules}
    (rule,) = (rule for rule in rules if rule["id"] == "ATLAS_SCHEMA")
    for key in "shortDescription", "fullDescription", "help":
        rule[key] = tool.lasting(rule[key], is_prose=True)
    return {"exit": result.returncode, "log": tool.lasting(log), "a rule": rule}


@probe
def junit(tool):
    def described(element):
        """Totals are given as right or wrong, since a later rule may add to them."""
        seen = {"tag": element.tag, "has text": bool((element.text or "").strip())}
        seen |= element.attrib
        for key, tag in ("tests", "testcase"), ("failures", "failure"):
            if key in seen:
                seen[key] = int(seen[key]) == len(element.findall(f".//{tag}"))
        return seen | {"children": [described(one) for one in element if not is_later(one)]}

    def is_later(element):
        code = re.match(r"([A-Z_]+) at ", element.get("name", ""))
        return code and not tool.is_released(code[1])

    result = tool.run("--check broken repeats --format junit")
    return [result.returncode, tool.lasting(described(ElementTree.fromstring(result.stdout)))]


@probe
def fixes(tool):
    before, seen = tool.texts("untidy"), {}
    preview = tool.run("--check untidy --diff")
    lines = [line for line in preview.stdout.splitlines() if line.startswith(("+", "-"))]
    seen["--diff"] = [preview.returncode, lines, tool.texts("untidy") == before]
    for given in "--fix", "--fix --unsafe-fixes":
        status = tool.run(f"--check untidy {given}").returncode
        after = tool.texts("untidy")
        seen[given] = [status, {name: text for name, text in after.items() if text != before[name]}]
        before = after
    return seen


@probe
def score(tool):
    lines = ["clean", "broken --case open_gauss_sum", "untidy"]
    return {line: tool.json(f"score {line} --format json") for line in lines}


@probe
def diff(tool):
    assert tool.start("git", "init").returncode == tool.start("git", "add", "clean").returncode == 0
    tree = tool.start("git", "write-tree").stdout.strip()
    cards = json.loads(tool.read(f"clean/{CARDS}"))
    cards["strategies"][0]["trigger_features"].remove("forall_nat")
    lines = ["broken clean", "ledger bundle"]
    seen = {line: tool.json(f"diff {line} --format json") for line in lines}
    tool.write(f"clean/{CARDS}", json.dumps(cards))
    return seen | {"from git": tool.json(f"diff {tree}:clean clean --format json")}


@probe
def from_lean(tool):
    tool.write(
        "Lean/valid/a.lean", "theorem square (a b : ℝ) : 2 * a * b ≤ a ^ 2 + b ^ 2 := by sorry"
    )
    tool.write("Lean/test/b.lean", "theorem odd (n : ℕ) (h : n % 4 = 3) : n % 2 = 1 := by omega")
    exits = tool.exits("import Lean --into new", "declare new", "--check new --strict")
    digest = tool.run("seal new").stdout.strip()
    exits |= tool.exits("seal new", "seal new --reseal", "seal broken", "import absent --into new")
    files = {name: json.loads(text) for name, text in tool.texts("new").items()}
    stored = ("problem_id", "split", "formal_statement")
    return {
        "exits": exits,
        "files": growing(files),
        "held out": files[PROBLEMS]["held_out_splits"],
        "problems": [{key: one[key] for key in stored} for one in files[PROBLEMS]["problems"]],
        "declared": [growing(case) for case in files[CASES]["cases"]],
        "prints its digest": files["atlas_seal.json"]["earlier_digests"] == [digest],
    }


@probe
def sealed_by_the_release(tool):
    for path in (HERE.parent / "evidence/sealed-v1").iterdir():
        tool.write(f"sealed/{path.name}", path.read_text(encoding="utf-8"))
    problems = json.loads(tool.read(f"sealed/{PROBLEMS}"))["problems"]
    rows = [{key: one[key] for key in ("problem_id", "formal_statement")} for one in problems]
    tool.write("rows.jsonl", "".join(json.dumps(row) + "\n" for row in rows))
    proofs = [{"name": row["problem_id"], "formal_proof": "by omega"} for row in rows]
    tool.write("proofs.json", json.dumps(proofs))
    selected = tool.run("select sealed", input=tool.read("rows.jsonl")).stdout.splitlines()
    lines = [
        "--check sealed",
        "score sealed",
        "stats sealed",
        "evaluate sealed --proofs proofs.json",
    ]
    seen = {line: tool.json(f"{line} --format json") for line in lines}
    return seen | {"select": [json.loads(line) for line in selected]}


@probe
def lemmas(tool):
    lines = ["ledger", "ledger --binding-only", "claims"]
    return {line: tool.json(f"lemmas {line} --format json") for line in lines}


@probe
def metrics(tool):
    seen = tool.json("metrics search-run --atlas clean --ged-seconds 60 --format json")
    # With an atlas, the release showed the figures of a held-out theorem, which was a leak.
    without_atlas = tool.json("metrics search-run --ged-seconds 60 --format json")
    seen["json"]["theorems"] = without_atlas["json"]["theorems"]
    tool.write("unread/theorem/wild_type_mcts_tree.json", "{")
    tool.write("unread/theorem/wild_type_history.json", "{")
    return {"search-run": seen, "unread": tool.json("metrics unread --format json")}


def records(tool, line):
    result = tool.run(f"{line} --out out")
    written = {name: json.loads(text) for name, text in tool.texts("out").items()}
    card = json.loads(result.stdout) if "--card" in line else None
    return tool.lasting({"exit": result.returncode, "card": card} | written)


@probe
def run(tool):
    return records(tool, "run --input bundle --card")


@probe
def run_blocked(tool):
    return records(tool, "run --input broken")


@probe
def run_strategy_bundle(tool):
    return records(tool, "run-strategy-bundle --input bundle --card")


@probe
def run_strategy_bundle_blocked(tool):
    return records(tool, "run-strategy-bundle --input tampered")


def settings_in(tool, name, heading):
    def under(text, line):
        tool.write(name, heading + text)
        return briefly(tool, line)

    tool.write("ci/tokens.json", POLICY)
    seen = {
        "strict": under("strict = true", "repeats"),
        "ignore": under('strict = true\nignore = ["ATLAS_DUPLICATE_ITEM"]', "repeats"),
        "policy": under('policy = "ci/tokens.json"', "broken"),
        "exclude": under('exclude = ["broken/", "c*", "leaky", "/tampered", "untidy/**"]', "."),
        "exclude, but named": briefly(tool, "broken")["exit"],
    }
    for text in "no_such_key = 1", 'ignore = ["ATLAS_SCHEMA"]', 'policy = "absent.json"':
        tool.write(name, heading + text)
        seen[text] = tool.run("--check clean").returncode
    tool.write("repeats/atlas-lsp.toml", "")
    seen["the nearest file"] = tool.run("--check repeats").returncode

    tool.write(name, heading + 'search_run = "search-run"')
    with tool.server("--stdio") as client:
        hover = client.initialize().hover(tool.folder / "clean" / CASES, '"|open_gauss_sum"')
    return seen | {"search_run": "induction n" in hover}


@probe
def settings(tool):
    return settings_in(tool, "atlas-lsp.toml", "")


@probe
def settings_in_pyproject(tool):
    return settings_in(tool, "pyproject.toml", "[tool.atlas-lsp]\n")


@probe
def default_policy(tool):
    tool.write("core/private_state_forbidden_classes.json", POLICY)
    seen = briefly(tool, "broken")
    tool.write("core/private_state_forbidden_classes.json", "{}")
    return {"found": seen, "broken": tool.run("--check clean").returncode}


@probe
def library(tool):
    result = tool.start(tool.programs / "python", "-I", HERE / "library.py")
    assert result.returncode == 0, result.stderr
    return tool.lasting(json.loads(result.stdout))


@probe
def capabilities(tool):
    def offered(value):
        """`true` may become options, and what was off may be turned on."""
        if isinstance(value, dict):
            return {key: offered(item) for key, item in value.items() if item is not False}
        return growing(value) if isinstance(value, list) else {} if value is True else value

    seen = {}
    starts = {"utf-16": [], "utf-8": ["--stdio"], "utf-32": ["--stdio", "--clientProcessId=0"]}
    for encoding, words in starts.items():
        able = {"general": {"positionEncodings": [encoding]}}
        able["textDocument"] = {"rename": {"prepareSupport": True}, "codeAction": LITERALS}
        with tool.server(*words) as client:
            result = client.request("initialize", {"processId": None, "capabilities": able})
            client.request("shutdown")
            client.notify("exit")
            seen[encoding] = [result["capabilities"]["positionEncoding"], client.process.wait(60)]
    result["capabilities"]["workspace"].pop("fileOperations", None)  # It offers nothing.
    return seen | {"name": result["serverInfo"]["name"], "offers": offered(result["capabilities"])}


def whole(path):
    ends = {"start": {"line": 0, "character": 0}, "end": {"line": 999, "character": 0}}
    return {"textDocument": {"uri": path.as_uri()}, "range": ends}


def applied(client, folder, edit):
    """The texts that an edit gives, however it is cut into pieces."""
    paths = {path.as_uri(): path for path in folder.iterdir()}
    return {
        paths[uri].name: client.edited(client.text(paths[uri]), edits)
        for uri, edits in edit["changes"].items()
    }


@probe
def requests(tool):
    folder = tool.folder / "broken"
    with tool.server("--stdio") as client:
        client.initialize(folder).open(folder / CASES)
        at, document = client.at(folder / CASES, '"|induction"'), whole(folder / CASES)

        def ask(method, params):
            return client.request(f"textDocument/{method}", params)

        seen = {
            "diagnostics": client.diagnostics(folder / CASES, severity=None),
            "hover": ask("hover", at)["range"],
            "completion": growing(item["label"] for item in ask("completion", at)["items"]),
            "references": ask("references", at | {"context": {"includeDeclaration": True}}),
            "rename": growing(ask("rename", at | {"newName": "new"})["changes"]),
            "symbols": ask("documentSymbol", {"textDocument": document["textDocument"]}),
            "workspace symbols": client.request("workspace/symbol", {"query": "residues"}),
            "hints": [hint["position"] for hint in ask("inlayHint", document)],
        }
        seen |= {name: ask(name, at) for name in ("definition", "documentHighlight")}
        seen["prepareRename"] = ask("prepareRename", at)
    return tool.lasting(seen)


@probe
def code_actions(tool):
    folder, seen = tool.folder / "untidy", {}
    path = folder / CASES
    resolving = DIAGNOSTICS | {"codeAction": RESOLVING}
    with tool.server("--stdio") as client:
        client.answers["workspace/applyEdit"] = {"applied": True}
        client.initialize(folder, {"textDocument": resolving, "workspace": {"applyEdit": True}})
        client.open(path)
        (stale,) = (one for one in client.diagnostics(path) if "SCORE_STALE" in one["code"])
        for kind in "quickfix", "source.fixAll.atlas-lsp", "source.refreshStale.atlas-lsp":
            context = {"range": stale["range"], "context": {"diagnostics": [], "only": [kind]}}
            action = client.request("textDocument/codeAction", whole(path) | context)[0]
            if "edit" not in action:
                action = client.request("codeAction/resolve", action)
            seen[kind] = [action["kind"], applied(client, folder, action["edit"])]
        command = {"command": "atlas-lsp.refreshStale", "arguments": [path.as_uri()]}
        number = client.request("workspace/executeCommand", command)
        client.until(lambda: client.received("workspace/applyEdit"))
        (asked,) = client.received("workspace/applyEdit")
    return seen | {"atlas-lsp.refreshStale": [number, applied(client, folder, asked["edit"])]}


@probe
def options(tool):
    folder = tool.folder / "broken"

    def shown():
        hints = client.request("textDocument/inlayHint", whole(folder / CASES))
        cards = {"textDocument": whole(folder / CARDS)["textDocument"]}
        return [bool(hints), bool(client.request("textDocument/codeLens", cards))]

    with tool.server("--stdio") as client:
        client.initialize(folder, initializationOptions={"inlayHints": False})
        seen = [shown()]
        changed = {"atlasLsp": {"inlayHints": True, "codeLens": False}}
        client.notify("workspace/didChangeConfiguration", {"settings": changed})
        return [*seen, shown()]
