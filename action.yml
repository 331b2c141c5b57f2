name: crdgate
description: Checks that a cluster will take your CRDs and charts, and store what you wrote.
inputs:
  args:
    description: The command and its arguments, split at white space.
    default: check
  working-directory:
    description: The folder to run in.
    default: .
runs:
  using: composite
  steps:
    - uses: actions/setup-go@v5
      with:
        go-version-file: ${{ github.action_path }}/go.mod
        cache: false
    - name: Build crdgate
      shell: bash
      run: go build -C "$GITHUB_ACTION_PATH" -o "$RUNNER_TEMP/crdgate/" ./cmd/crdgate
    - name: Run crdgate
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        # Through the environment, so that the shell never reads the input as code.
        CRDGATE_ARGS: ${{ inputs.args }}
      run: |
        set -o noglob
        # shellcheck disable=SC2086
        "$RUNNER_TEMP/crdgate/crdgate" $CRDGATE_ARGS -o github
