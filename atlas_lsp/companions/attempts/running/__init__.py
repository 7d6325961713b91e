"""Tries cards on problems in the user's own Lean. Nothing else in the package ever runs Lean."""
