"""Finds statements in Lean text, reads them as tokens, and tags them by rules.

The limits are here so that they can be stated without loading the rest, which an atlas with no
statements never needs.
"""

MAX_NESTING = 200  # Of a statement's brackets.
MAX_CHARACTERS = 1_000_000  # Of a statement.
MAX_NAME = 1000
MAX_TOKENS = 100  # Of a pattern.
MAX_RULES = 2000
