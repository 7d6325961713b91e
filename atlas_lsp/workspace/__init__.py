"""Finding atlases, and reading their files and settings from disk or from buffers."""
