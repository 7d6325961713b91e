"""Reads proof-search logs and measures them. No figure here ever reaches a score.

This package is not part of the core: it reads disk, watches the clock and starts processes.
`measure` is the way in, and `results` declares what it gives.
The libraries of the `metrics` extra are slow to load, so only the worker processes import them.
"""
