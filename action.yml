name: Longinus
description: Fail a build if its pages have words that they should not, or cannot be read
branding:
  icon: search
  color: red

inputs:
  folder:
    description: The built site
    required: true
  keywords:
    description: The words that must not be there, one to a line. They may come from the config file instead.
  base:
    description: The address that the folder will have
  baseline:
    description: The JSON Lines of an earlier hunt, whose passages may stay
  config:
    description: A TOML file of more flags
  sarif:
    description: Where to write the results as SARIF
    default: longinus.sarif
  junit:
    description: Where to write the results as JUnit's XML, in a file named .xml

runs:
  using: composite
  steps:
    - uses: actions/setup-python@v5
      id: python
      with:
        python-version: "3.13"
        update-environment: false

    - name: Install Longinus
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      run: |
        "$PYTHON" -m venv "$RUNNER_TEMP/longinus"
        PATH="$RUNNER_TEMP/longinus/bin:$RUNNER_TEMP/longinus/Scripts:$PATH"
        python -m pip install --quiet --constraint "$GITHUB_ACTION_PATH/constraints.txt" "$GITHUB_ACTION_PATH"
        longinus doctor --install

    - name: Hunt
      shell: bash
      # An input reaches the shell only as a variable, and Longinus only as one flag's value, so it stays text.
      env:
        INPUT_FOLDER: ${{ inputs.folder }}
        INPUT_KEYWORDS: ${{ inputs.keywords }}
        INPUT_BASE: ${{ inputs.base }}
        INPUT_BASELINE: ${{ inputs.baseline }}
        INPUT_CONFIG: ${{ inputs.config }}
        INPUT_SARIF: ${{ inputs.sarif }}
        INPUT_JUNIT: ${{ inputs.junit }}
      run: |
        PATH="$RUNNER_TEMP/longinus/bin:$RUNNER_TEMP/longinus/Scripts:$PATH"
        # Longinus would take a name that is no folder for a site.
        if [ ! -d "$INPUT_FOLDER" ]; then
          echo "The input 'folder' names no folder. Build the site before this step." >&2
          exit 2
        fi
        flags=(--expect-none)
        while read -r keyword; do
          if [ -n "$keyword" ]; then flags+=("--keyword=$keyword"); fi
        done <<< "${INPUT_KEYWORDS//$'\r'/}"
        if [ -n "$INPUT_BASE" ]; then flags+=("--base=$INPUT_BASE"); fi
        if [ -n "$INPUT_BASELINE" ]; then flags+=("--baseline=$INPUT_BASELINE"); fi
        if [ -n "$INPUT_CONFIG" ]; then flags+=("--config=$INPUT_CONFIG"); fi
        if [ -n "$INPUT_SARIF" ]; then flags+=("--output=$INPUT_SARIF"); fi
        if [ -n "$INPUT_JUNIT" ]; then flags+=("--output=$INPUT_JUNIT"); fi
        longinus hunt "${flags[@]}" -- "$INPUT_FOLDER/."
