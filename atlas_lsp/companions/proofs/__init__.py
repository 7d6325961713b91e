"""Sets an atlas's selections beside the proofs that were found."""
