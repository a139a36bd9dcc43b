# Runs the action of this repository on its demo, whose faults are planted.
name: demo
on: [pull_request, merge_group, workflow_dispatch]
permissions:
  contents: read
  pull-requests: write
  statuses: write
  checks: write
  security-events: write
jobs:
  audit:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
        with:
          ref: ${{ github.event.pull_request.head.sha }}
      - uses: ./
        id: pageglass
        with:
          arguments: demo --lockdown --allow-origin ${{ github.api_url }}
          block-on: none
      - uses: github/codeql-action/upload-sarif@v4
        if: always() && steps.pageglass.outputs.sarif && github.event_name != 'merge_group'
        with:
          sarif_file: ${{ steps.pageglass.outputs.sarif }}
