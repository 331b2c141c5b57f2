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
    - name: Name the build
      id: build
      shell: bash
      run: |
        digest=$("$GITHUB_ACTION_PATH/hack/action.sh" digest)
        echo "digest=$digest" >> "$GITHUB_OUTPUT"
    - name: Restore crdgate
      id: cache
      uses: actions/cache/restore@v4
      with:
        path: ${{ runner.temp }}/crdgate-${{ steps.build.outputs.digest }}
        key: crdgate-${{ runner.os }}-${{ runner.arch }}-${{ steps.build.outputs.digest }}
    - name: Build crdgate
      if: steps.cache.outputs.cache-hit != 'true'
      shell: bash
      env:
        CRDGATE_HOME: ${{ runner.temp }}/crdgate-${{ steps.build.outputs.digest }}
      run: '"$GITHUB_ACTION_PATH/hack/action.sh" build "$CRDGATE_HOME"'
    # Saved here, since actions/cache itself saves nothing in a job that the gate fails.
    - name: Save crdgate
      if: steps.cache.outputs.cache-hit != 'true'
      uses: actions/cache/save@v4
      with:
        path: ${{ runner.temp }}/crdgate-${{ steps.build.outputs.digest }}
        key: ${{ steps.cache.outputs.cache-primary-key }}
    - name: Run crdgate
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        CRDGATE_HOME: ${{ runner.temp }}/crdgate-${{ steps.build.outputs.digest }}
        # Through the environment, so that the shell never reads the input as code.
        CRDGATE_ARGS: ${{ inputs.args }}
      run: |
        set -o noglob
        # shellcheck disable=SC2086
        "$CRDGATE_HOME/crdgate" $CRDGATE_ARGS -o github
