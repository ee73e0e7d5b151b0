name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  linux:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 22
          cache: npm
      - uses: mamba-org/setup-micromamba@v2
      - name: Install bubblewrap, and let it make namespaces
        run: |
          sudo apt-get update
          sudo apt-get install --yes bubblewrap
          sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - run: xvfb-run --auto-servernum npm test
      - name: Test the launchers
        run: sudo --preserve-env env "PATH=$PATH" npm run test:launchers
      - uses: actions/upload-artifact@v4
        with:
          name: assay-vsix
          path: .cache/assay.vsix
          include-hidden-files: true

  desktop:
    name: ${{ matrix.os }}
    strategy:
      fail-fast: false
      matrix:
        # The suites that are left out build their fixtures from bubblewrap or from Linux's own folders.
        include:
          - os: macos-latest
            suites: agent r tools variables
          - os: windows-latest
            suites: windows
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 22
          cache: npm
      - uses: mamba-org/setup-micromamba@v2
      - run: >-
          node scripts/run.mjs --with tests scripts/test.mjs
          lint types config environments kernels models page provenance releases sdk store vscode ${{ matrix.suites }}
      - uses: actions/upload-artifact@v4
        if: failure()
        with:
          name: screenshots-${{ matrix.os }}
          path: .cache/screenshots
          include-hidden-files: true
          if-no-files-found: ignore
