"""Writes made-up search logs for tests."""

import json


def write(path, data):
    """Writes `data` as JSON, or to a `.jsonl` file as a line for each item."""
    path.parent.mkdir(parents=True, exist_ok=True)
    lines = data if path.suffix == ".jsonl" else [data]
    path.write_text("".join(json.dumps(line) + "\n" for line in lines))


def chain(signatures, tactic="simp"):
    """A tree in which each goal has one subgoal, and the last is closed."""
    nodes = {}
    for at, signature in enumerate(signatures):
        subgoals = [f"g{at + 1}"] if at + 1 < len(signatures) else []
        nodes[f"g{at}"] = {"goal_sig": signature, "children": {tactic: subgoals}}
    return {"root_mvar_id": "g0", "nodes": nodes}


def write_variant(folder, name, signatures, tactic="simp"):
    """Writes the tree and the history of a search that walks straight down a chain."""
    goals = [f"g{at}" for at in range(len(signatures))]
    success = [{"tactic": tactic, "outcome": "success"}]
    history = {
        "solution_path": [{"mvar_id": goal, "tactic": tactic} for goal in goals],
        "iterations": [
            {"iteration": at, "selected_path": [goal], "attempts": success}
            for at, goal in enumerate(goals)
        ],
    }
    write(folder / f"{name}_mcts_tree.json", chain(signatures, tactic))
    write(folder / f"{name}_history.json", history)
