"""Which problems are held out from tuning, and the checks that keep them so."""
