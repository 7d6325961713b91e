"""Reads Lean 4 statements and tags them. It needs no Lean, runs nothing, and knows no atlas."""
