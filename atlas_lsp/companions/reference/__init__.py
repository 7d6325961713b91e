"""The reference scorer's result records. Names, fields and fixed identifiers are its own."""
