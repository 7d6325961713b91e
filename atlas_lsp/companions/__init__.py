"""Features that use an atlas and never affect a score. The core imports none of them.

Importing this package declares the companions' checks, so every analysis is started from a package
that does: `operations` or `server`.
"""

from atlas_lsp.companions.ledger import citation_rules, rules
from atlas_lsp.companions.reference import artifact_rules, fixture_rules, manifest_rules

__all__ = ["artifact_rules", "citation_rules", "fixture_rules", "manifest_rules", "rules"]
