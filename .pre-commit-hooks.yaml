- id: atlas-lsp
  name: atlas-lsp
  description: Check each strategy atlas in which a file changed.
  entry: atlas-lsp --check --changed
  # Not in the entry, where it would turn a project's own args into paths.
  args: ["--"]
  language: python
  additional_dependencies: [".[lemmas]"]
  # A copied source can have any name, so --changed picks out the files that matter.
  files: ""
  require_serial: true
