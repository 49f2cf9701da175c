# For a tag such as v0.2.0, drafts a release with each system's archive and Python's packages.
# Started by hand, it only builds them.
name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  archive:
    strategy:
      fail-fast: false
      matrix:
        include:
          # The Debian that the package lists are written for.
          - { name: linux, os: ubuntu-latest, container: "rust:1.95-bookworm" }
          - { name: macos, os: macos-latest, package: --universal }
          - { name: windows, os: windows-latest }
    name: archive for ${{ matrix.name }}
    runs-on: ${{ matrix.os }}
    container: ${{ matrix.container }}
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v4
      - if: runner.os == 'macOS'
        run: rustup target add x86_64-apple-darwin aarch64-apple-darwin
      - run: cargo xtask package ${{ matrix.package }}
      - name: Check the signatures with Apple's own tool
        if: runner.os == 'macOS'
        run: codesign --verify --deep --strict target/dist/*/Sinebank.* target/dist/*/sinebank
      - name: Run the packed programs
        shell: bash
        run: |
          cd target/dist/sinebank-*/
          ./sinebank devices
          if [ -d Sinebank.app ]; then Sinebank.app/Contents/MacOS/Sinebank --help; else ./sinebank-app --help; fi
      - uses: actions/upload-artifact@v4
        with:
          name: archive-${{ matrix.name }}
          if-no-files-found: error
          path: |
            target/dist/*.tar.gz
            target/dist/*.zip

  wheel:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { name: linux-x86_64, os: ubuntu-latest, target: x86_64, more: --sdist }
          - { name: linux-aarch64, os: ubuntu-24.04-arm, target: aarch64 }
          - { name: macos, os: macos-latest, target: universal2-apple-darwin }
          - { name: windows, os: windows-latest, target: x64 }
    name: wheel for ${{ matrix.name }}
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: cargo install --locked --features=cli cargo-about@0.9.3
      - run: cargo wheel-licences
      - uses: PyO3/maturin-action@v1
        with:
          target: ${{ matrix.target }}
          manylinux: "2_28"
          args: --release --locked --out wheels ${{ matrix.more }}
      - name: Use it outside the checkout
        shell: bash
        run: |
          python -m pip install wheels/*.whl
          cd "$RUNNER_TEMP"
          python -c "import numpy, sinebank; assert sinebank.render(numpy.sin(numpy.arange(48000) / 9), 48000, pitch=7).any()"
          python -m pip show --files sinebank | grep LICENSE-THIRD-PARTY
      - uses: actions/upload-artifact@v4
        with:
          name: wheel-${{ matrix.name }}
          if-no-files-found: error
          path: wheels

  draft:
    if: github.event_name == 'push'
    needs: [archive, wheel]
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - name: Check that the tag names this version
        run: ls "sinebank-${GITHUB_REF_NAME#v}"-linux-*
      - env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          sha256sum sinebank-* > SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --draft --verify-tag --notes "See CHANGELOG.md." sinebank-* SHA256SUMS
