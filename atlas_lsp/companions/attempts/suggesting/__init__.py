"""Suggesting: edits to cards and rules that the attempts speak for. Most of it needs numpy."""
