"""Cards, problems and cases, and the score."""
