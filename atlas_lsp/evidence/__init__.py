"""What makes a selection evidence: no leak, held-out splits, the seal, and what may be shown."""
