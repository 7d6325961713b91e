"""Reads Lean text without Lean: its declarations, their statements, and the tags that rules give.

The limits are here so that they can be stated without loading the rest, which an atlas with no
statements never needs.
"""

MAX_NESTING = 200  # Of a statement's brackets, and of a file's namespaces and sections.
MAX_CHARACTERS = 1_000_000  # Of a statement.
MAX_NAME = 1000  # Characters of a name, with its namespaces.
MAX_VARIABLES = 1000  # Section variables in scope at once.
MAX_TOKENS = 100  # Of a pattern.
MAX_RULES = 2000
