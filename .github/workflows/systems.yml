# On each system: builds the archive, installs it outside the checkout, and audits the demo with it and with the action.
name: systems
on:
  push:
    branches: [main]
  pull_request:
  merge_group:
  workflow_dispatch:
permissions:
  contents: read
  pull-requests: read
jobs:
  archive:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, macos-15, windows-2025]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v5
      - name: Install the oldest Rust that the manifest allows
        run: |
          rust=$(sed -n 's/^rust-version = "\([^"]*\)".*/\1/p' Cargo.toml)
          rustup toolchain install "$rust" --profile minimal --no-self-update
          rustup default "$rust"
      - run: scripts/release
      - run: node scripts/check-archive.js target/dist/*.tar.gz
      - uses: ./
        id: pageglass
        with:
          arguments: demo --lockdown --allow-origin ${{ github.api_url }} --skip performance
          block-on: none
      - name: The action's SARIF has the demo's overflow
        env:
          SARIF: ${{ steps.pageglass.outputs.sarif }}
        run: |
          grep -q '"ruleId": "layout_overflow"' <"$SARIF"
