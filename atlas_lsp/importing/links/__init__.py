"""Holds each problem's statement to the Lean file or the row that it was imported from."""
