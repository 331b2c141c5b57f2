name: crdgate
description: Checks that a cluster will take your CRDs and charts, and store what you wrote.
inputs:
  args:
    description: The command and its arguments, split at white space.
    default: check
  working-directory:
    description: The folder to run in.
    default: .
  fetch:
    description: true to run crdgate fetch first, or else the arguments for it. What it brings is cached.
    default: "false"
  archive:
    description: The URL or path of an archive of "make dist". The default is that of the release whose tag "uses" names.
    default: ""
  checksum:
    description: The archive's SHA-256. For that of a release, the default is in its checksums.txt.
    default: ""
runs:
  using: composite
  steps:
    - name: Name the build
      id: build
      shell: bash
      run: |
        digest=$("$GITHUB_ACTION_PATH/hack/action.sh" digest)
        echo "digest=$digest" >> "$GITHUB_OUTPUT"
    - name: Download crdgate
      id: download
      shell: bash
      env:
        CRDGATE_HOME: ${{ runner.temp }}/crdgate-${{ steps.build.outputs.digest }}
        CRDGATE_ARCHIVE: ${{ inputs.archive }}
        CRDGATE_CHECKSUM: ${{ inputs.checksum }}
        CRDGATE_TAG: ${{ github.action_ref }}
        CRDGATE_RELEASES: ${{ github.server_url }}/${{ github.action_repository }}/releases/download
      run: |
        status=0
        "$GITHUB_ACTION_PATH/hack/action.sh" download "$CRDGATE_HOME" || status=$?
        echo "status=$status" >> "$GITHUB_OUTPUT"
        [[ $status == 0 || $status == 3 ]]
    - name: Restore crdgate
      id: cache
      if: steps.download.outputs.status != '0'
      uses: actions/cache/restore@v5
      with:
        path: ${{ runner.temp }}/crdgate-${{ steps.build.outputs.digest }}
        key: crdgate-${{ runner.os }}-${{ runner.arch }}-${{ steps.build.outputs.digest }}
    - name: Build crdgate
      if: steps.download.outputs.status != '0' && steps.cache.outputs.cache-hit != 'true'
      shell: bash
      env:
        CRDGATE_HOME: ${{ runner.temp }}/crdgate-${{ steps.build.outputs.digest }}
      run: '"$GITHUB_ACTION_PATH/hack/action.sh" build "$CRDGATE_HOME"'
    # Saved here, since actions/cache itself saves nothing in a job that the gate fails.
    - name: Save crdgate
      if: steps.download.outputs.status != '0' && steps.cache.outputs.cache-hit != 'true'
      uses: actions/cache/save@v5
      with:
        path: ${{ runner.temp }}/crdgate-${{ steps.build.outputs.digest }}
        key: ${{ steps.cache.outputs.cache-primary-key }}
    - name: Restore what was fetched
      id: fetched
      if: inputs.fetch != 'false'
      uses: actions/cache/restore@v5
      with:
        path: ${{ runner.temp }}/crdgate-fetched
        key: crdgate-fetched-${{ github.job }}-none
        restore-keys: crdgate-fetched-${{ github.job }}-
    - name: Fetch
      id: fetch
      if: inputs.fetch != 'false'
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        CRDGATE_HOME: ${{ runner.temp }}/crdgate-${{ steps.build.outputs.digest }}
        CRDGATE_CHARTS: ${{ runner.temp }}/crdgate-fetched
        CRDGATE_ARGS: ${{ inputs.fetch != 'true' && inputs.fetch || '' }}
      run: |
        set -o noglob
        mkdir -p "$CRDGATE_CHARTS"
        # What it cannot get is reported by the check, where it can be ignored.
        # shellcheck disable=SC2086
        "$CRDGATE_HOME/crdgate" fetch $CRDGATE_ARGS || true
        echo "key=crdgate-fetched-$GITHUB_JOB-$("$GITHUB_ACTION_PATH/hack/action.sh" contents "$CRDGATE_CHARTS")" >> "$GITHUB_OUTPUT"
    - name: Save what was fetched
      if: inputs.fetch != 'false' && steps.fetch.outputs.key != steps.fetched.outputs.cache-matched-key
      uses: actions/cache/save@v5
      with:
        path: ${{ runner.temp }}/crdgate-fetched
        key: ${{ steps.fetch.outputs.key }}
    - name: Run crdgate
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        CRDGATE_HOME: ${{ runner.temp }}/crdgate-${{ steps.build.outputs.digest }}
        CRDGATE_CHARTS: ${{ inputs.fetch != 'false' && format('{0}/crdgate-fetched', runner.temp) || env.CRDGATE_CHARTS }}
        # Through the environment, so that the shell never reads the input as code.
        CRDGATE_ARGS: ${{ inputs.args }}
      run: |
        set -o noglob
        # shellcheck disable=SC2086
        "$CRDGATE_HOME/crdgate" $CRDGATE_ARGS -o github
