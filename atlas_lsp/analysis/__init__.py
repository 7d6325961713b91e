"""Texts and settings in, an immutable snapshot out. What an edit left alone is reused."""
