name: CI

on:
  push:
  pull_request:

permissions:
  contents: read

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          # The Debian that the package lists are written for. Its old glibc also lets the archive
          # run on most distributions.
          - { name: linux, os: ubuntu-latest, container: "rust:1.95-bookworm" }
          - { name: macos, os: macos-latest, package: --universal }
          - { name: windows, os: windows-latest }
    name: ${{ matrix.name }}
    runs-on: ${{ matrix.os }}
    container: ${{ matrix.container }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - run: rustup component add clippy rustfmt
      - if: runner.os == 'macOS'
        run: rustup target add x86_64-apple-darwin aarch64-apple-darwin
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
            --lib --bins --test command -- --skip editor::tests::devices

      - run: cargo xtask package ${{ matrix.package }}
      - uses: actions/upload-artifact@v4
        with:
          name: sinebank-${{ matrix.name }}
          if-no-files-found: error
          path: |
            target/dist/*.tar.gz
            target/dist/*.zip
