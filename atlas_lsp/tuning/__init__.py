"""The figures behind `stats` and `diff`: how an atlas does, and what a change does to it."""
