"""One module a family of rules. Importing a module declares its rules and their checks."""

from atlas_lsp.rules import cards, declared, files, firmness, leakage, references, shape, slips

__all__ = ["cards", "declared", "files", "firmness", "leakage", "references", "shape", "slips"]
