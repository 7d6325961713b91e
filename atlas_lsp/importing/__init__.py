"""Brings Lean statements into an atlas: reads the sources, and plans the edits."""
