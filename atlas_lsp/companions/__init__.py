"""What stands beside an atlas and never touches a score. The core imports none of it.

Importing this package declares the companions' checks, so every analysis is started from a package
that does: `operations` or `server`.
"""

from atlas_lsp.companions.ledger import citation_rules, rules
from atlas_lsp.companions.reference import artifact_rules, fixture_rules, manifest_rules

__all__ = ["artifact_rules", "citation_rules", "fixture_rules", "manifest_rules", "rules"]
