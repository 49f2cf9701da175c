name: CI

on:
  push:
    branches: ["**"]
  pull_request:

permissions:
  contents: read

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          # The Debian that the package lists are written for.
          - { name: linux, os: ubuntu-latest, container: "rust:1.95-bookworm" }
          - { name: macos, os: macos-latest }
          - { name: windows, os: windows-latest }
    name: ${{ matrix.name }}
    runs-on: ${{ matrix.os }}
    container: ${{ matrix.container }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - run: rustup component add clippy rustfmt
      - uses: Swatinem/rust-cache@v2

      - name: Lint and test everything
        if: runner.os == 'Linux'
        run: .ci/run
      - name: Test what needs no PoCL, X server or Debian package
        if: runner.os != 'Linux'
        shell: bash
        run: |
          cargo test --package xtask
          cargo xtask bundle
          cargo test --release --config .cargo/tests.toml --workspace --exclude xtask \
            --exclude sinebank-python --lib --bins --test command -- --skip editor::tests::devices
