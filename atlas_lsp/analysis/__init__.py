"""A folder's files and settings in, a snapshot out. What an edit left alone is reused."""
