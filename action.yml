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
    - name: Build pageglass, unless it is on the PATH
      shell: sh
      working-directory: ${{ github.action_path }}
      run: |
        command -v pageglass && exit
        cargo build --locked --release
        echo "$PWD/target/release" >>"$GITHUB_PATH"
    - name: Audit
      id: audit
      shell: sh
      working-directory: ${{ inputs.working-directory }}
      env:
        ARGUMENTS: ${{ inputs.arguments }}
        BLOCK_ON: ${{ inputs.block-on }}
        GITHUB_TOKEN: ${{ inputs.token }}
        PULL_REQUEST: ${{ github.event.pull_request.html_url }}
      run: '"$GITHUB_ACTION_PATH/scripts/action"'
