"""The seal: its stored format, how an atlas stands against it, and its checks."""
