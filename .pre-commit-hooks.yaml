- id: atlas-lsp
  name: atlas-lsp
  description: Check each strategy atlas in which a file changed.
  entry: atlas-lsp --check --changed
  language: python
  # A copied source can have any name, so --changed picks out the files that matter.
  files: ""
  require_serial: true
