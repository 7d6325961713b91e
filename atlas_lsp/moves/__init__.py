"""Judges the move that a proof opened with against the card that the atlas selected.

The editor layer uses this package, so it touches no disk or clock. `search` reads the logs.
"""
