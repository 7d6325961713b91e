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
    # Python must import nothing from the checkout, which may be a stranger's pull request. So it
    # runs isolated (-I). Its own subprocesses may not, so they get another folder and no PYTHONPATH.
    - name: Make a virtual environment
      id: venv
      shell: bash
      run: |
        cd "$RUNNER_TEMP"
        unset PYTHONPATH PYTHONHOME
        for python in python3 python3.{14..11} python; do
          if "$python" -I -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null &&
            "$python" -I -m venv --clear atlas-lsp; then
            echo made=true >>"$GITHUB_OUTPUT"
            break
          fi
        done
    - name: Get a Python, if the runner has none that will do
      id: fetched
      if: steps.venv.outputs.made != 'true'
      uses: actions/setup-python@v6
      with:
        python-version: "3.12"
        update-environment: false # Later steps keep the Python that they had.
    - name: Install atlas-lsp
      shell: bash
      env:
        FETCHED: ${{ steps.fetched.outputs.python-path }}
      run: |
        cd "$RUNNER_TEMP"
        unset PYTHONPATH PYTHONHOME
        if [ -n "$FETCHED" ]; then
          # In a container or on a self-hosted runner, it does not find its own library.
          export LD_LIBRARY_PATH="${FETCHED%/bin/*}/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
          "$FETCHED" -I -m venv --clear atlas-lsp
        fi
        install=("$RUNNER_TEMP"/atlas-lsp/[bS]*/python -I -m pip install --quiet)
        # The solver is optional, and where it has no wheel it would have to be compiled.
        if ! "${install[@]}" --only-binary z3-solver "${GITHUB_ACTION_PATH}[lemmas]"; then
          "${install[@]}" "$GITHUB_ACTION_PATH"
          echo "::notice::atlas-lsp was installed without the solver z3, which could not be had for this runner. A ledger is still searched by evaluation."
        fi
    - name: Check
      shell: bash
      env:
        FETCHED: ${{ steps.fetched.outputs.python-path }}
        ATLAS_PATH: ${{ inputs.path }}
        ATLAS_STRICT: ${{ inputs.strict }}
        ATLAS_SARIF: ${{ inputs.sarif-file }}
      run: |
        if [ -n "$FETCHED" ]; then
          export LD_LIBRARY_PATH="${FETCHED%/bin/*}/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
        fi
        check=("$RUNNER_TEMP"/atlas-lsp/[bS]*/python -I -m atlas_lsp --check)  # bin, or Scripts
        case "$ATLAS_STRICT" in
          true | True | TRUE) check+=(--strict) ;;
          false | False | FALSE | "") ;;
          *) echo "::error::The input strict must be true or false."; exit 2 ;;
        esac
        if [ -n "$ATLAS_SARIF" ]; then
          "${check[@]}" --format sarif --output="$ATLAS_SARIF" -- "$ATLAS_PATH" || [ $? -eq 1 ]
        fi
        "${check[@]}" --format github -- "$ATLAS_PATH"
