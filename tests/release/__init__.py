"""Keeps the programs and files of release 0.2.0, commit e68cf1a, working.

`probes` uses an installation as its users do, on the files in `inputs.json`: the fixtures of
0.1.0, a bundle, and a few atlases with faults. They are one file so that no search for atlases
finds them. `expected.json` is what the probes saw of the release, and only `record` writes it.

A later version may add to what is there, and reword prose. If a test here fails, mend the product.
"""
