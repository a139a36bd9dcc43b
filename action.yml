name: pageglass
description: Audit the routes that a pull request changes, and annotate the lines that break them
inputs:
  arguments:
    description: More for `pageglass pr`, split at spaces, such as a site's address. Without any, pageglass.json says what to audit
    default: ""
  block-on:
    description: The least severity that fails the step (none, warning or critical)
    default: critical
  token:
    description: For the comment, the status and the check run
    default: ${{ github.token }}
  working-directory:
    description: Where the app and its pageglass.json are
    default: .
outputs:
  blocked:
    description: true if a finding or a page that could not be checked fails the step
    value: ${{ steps.audit.outputs.blocked }}
  sarif:
    description: The path of the findings as SARIF
    value: ${{ steps.audit.outputs.sarif }}
runs:
  using: composite
  steps:
    - name: Take pageglass from the PATH or from its release
      id: find
      shell: bash
      env:
        GITHUB_TOKEN: ${{ inputs.token }}
      run: sh "$GITHUB_ACTION_PATH/scripts/action-install" find
    - name: Restore an earlier build
      id: cache
      if: steps.find.outputs.cache-key
      uses: actions/cache/restore@v4
      with:
        path: ${{ steps.find.outputs.folder }}
        key: ${{ steps.find.outputs.cache-key }}
    - name: Build pageglass, unless that was restored
      if: steps.find.outputs.cache-key
      shell: bash
      run: sh "$GITHUB_ACTION_PATH/scripts/action-install" build
    # Now, since the end of a job that the audit has failed saves nothing.
    - name: Keep the build
      if: steps.find.outputs.cache-key && steps.cache.outputs.cache-hit != 'true'
      uses: actions/cache/save@v4
      with:
        path: ${{ steps.find.outputs.folder }}
        key: ${{ steps.find.outputs.cache-key }}
    - name: Audit
      id: audit
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        ARGUMENTS: ${{ inputs.arguments }}
        BLOCK_ON: ${{ inputs.block-on }}
        GITHUB_TOKEN: ${{ inputs.token }}
        PULL_REQUEST: ${{ github.event.pull_request.html_url }}
        QUEUE_BRANCH: ${{ github.event.merge_group.head_ref }}
      run: sh "$GITHUB_ACTION_PATH/scripts/action"
