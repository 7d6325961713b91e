"""Attempts: every card tried on every problem, to tell whether the selection helps."""
