"""`make fuzz`: the Lean reader and the tagger, against themselves."""

import sys

import atheris

with atheris.instrument_imports(include=["atlas_lsp.lean"]):
    from atlas_lsp.atlas.files import TAG_RULES
    from atlas_lsp.atlas.vocabulary import read_vocabulary
    from atlas_lsp.engine.tables import read_table
    from atlas_lsp.importing.starter_files import starter
    from atlas_lsp.lean.declarations import LeanFile
    from atlas_lsp.lean.statement import parse_bare, read_statement
    from atlas_lsp.lean.tagger import witnesses
    from atlas_lsp.lean.tokens import LeanError

VOCABULARY, _ = read_vocabulary(read_table(TAG_RULES, starter("mathematics", TAG_RULES), None))
# Each byte above 127 stands for one of these, so that random inputs look like Lean.
WORDS = [
    *"∀∃∑→↔∧¬≤ℕℝλ↦⟨⟩«»⌊⌋",
    *(":=", "=>", "/-", "-/", "--", " | ", "\ntheorem t ", "\nnamespace N\n", "\nend N\n"),
    *(
        f" {word} "
        for word in ("let", "have", "fun", "match", "with", "by", "where", "def", "open")
    ),
]


def one_input(data):
    text = "".join(chr(byte) if byte < 128 else WORDS[byte % len(WORDS)] for byte in data)
    for theorem in LeanFile(text).theorems():
        if isinstance(theorem, LeanError) or isinstance(theorem.statement, LeanError):
            continue
        try:
            imported = parse_bare(theorem.statement)
        except LeanError:
            continue
        # Else a check would object to what an import had just written.
        assert read_statement(imported.text) == imported, text
    try:
        statement = read_statement(text)
    except LeanError:
        return
    tags = VOCABULARY.tagger.tags(statement)
    for tag, condition in VOCABULARY.rules.items():
        assert (witnesses(condition, statement, tags) is not None) == (tag in tags), text


atheris.Setup(sys.argv, one_input)
atheris.Fuzz()
