"""Proof-search logs and their metrics. All of it comes after the oracle, and none reaches a score.

Only `distance`, `clusters`, `theorem` and `run` need the `metrics` extra.
"""
