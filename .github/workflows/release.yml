# For a tag such as v0.1.0: a draft release with each platform's archive and the npm package.
name: release
on:
  push:
    tags: ["v*"]
permissions:
  contents: read
jobs:
  archive:
    strategy:
      matrix:
        os: [ubuntu-24.04, ubuntu-24.04-arm, macos-15, macos-15-intel, windows-2025]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v5
      - run: scripts/release
        shell: bash
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.os }}
          path: target/dist/*.tar.gz
  release:
    needs: archive
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v5
      - uses: EmbarkStudios/cargo-deny-action@v2
      - uses: actions/download-artifact@v5
        with:
          path: target/dist
          merge-multiple: true
      - run: scripts/release-npm
      - run: |
          cd target/dist
          sha256sum ./*gz >SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --draft --generate-notes ./*
        env:
          GH_TOKEN: ${{ github.token }}
