"""What counts as a leak, the checks that find one, and keeping it out of every output."""
