"""The command line: arguments, output formats and result records."""
