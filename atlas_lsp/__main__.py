"""Lets `python -m atlas_lsp` run the command line."""

from atlas_lsp.cli.main import main

if __name__ == "__main__":
    main()
