"""Text, positions, and JSON records with their spans."""
