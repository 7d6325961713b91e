name: atlas-lsp
description: Check strategy atlases, and annotate the lines of a pull request.
inputs:
  path:
    description: Every atlas at or below this path is checked.
    default: .
  strict:
    description: Whether warnings fail the step.
    default: "false"
  sarif-file:
    description: If given, a SARIF report is written there too.
    default: ""
runs:
  using: composite
  steps:
    - name: Install atlas-lsp
      shell: bash
      run: |
        python3 -m venv "$RUNNER_TEMP/atlas-lsp"
        "$RUNNER_TEMP"/atlas-lsp/[bS]*/python -m pip install --quiet "$GITHUB_ACTION_PATH"
    - name: Check
      shell: bash
      env:
        ATLAS_PATH: ${{ inputs.path }}
        ATLAS_STRICT: ${{ inputs.strict }}
        ATLAS_SARIF: ${{ inputs.sarif-file }}
      run: |
        check=("$RUNNER_TEMP"/atlas-lsp/[bS]*/python -P -m atlas_lsp --check)  # bin, or Scripts
        if [ "$ATLAS_STRICT" = true ]; then check+=(--strict); fi
        if [ -n "$ATLAS_SARIF" ]; then
          "${check[@]}" --format sarif --output "$ATLAS_SARIF" -- "$ATLAS_PATH" || [ $? -eq 1 ]
        fi
        "${check[@]}" --format github -- "$ATLAS_PATH"
