"""The command line: it parses arguments, calls an operation, and renders the result."""
