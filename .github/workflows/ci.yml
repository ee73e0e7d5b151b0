name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 22
          cache: npm
      - uses: mamba-org/setup-micromamba@v2
      - name: Install bubblewrap, and let it make namespaces
        if: runner.os == 'Linux'
        run: |
          sudo apt-get update
          sudo apt-get install --yes bubblewrap
          sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - if: runner.os == 'Linux'
        run: xvfb-run --auto-servernum npm test
      # The other suites need bubblewrap, /proc or a POSIX shell for their fixtures.
      - if: runner.os == 'macOS'
        run: npm test -- lint types agent config models page releases sdk store tools vscode
      - if: runner.os == 'Windows'
        run: npm test -- lint types config models page vscode
      - name: Test the launchers
        if: runner.os == 'Linux'
        run: sudo --preserve-env env "PATH=$PATH" npm run test:launchers
      - uses: actions/upload-artifact@v4
        if: runner.os == 'Linux'
        with:
          name: assay-vsix
          path: .cache/assay.vsix
          include-hidden-files: true
