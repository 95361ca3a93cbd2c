# Runs every check on Linux. On macOS and Windows it installs the builder and uses it once.
name: Tests

on:
  push:
    branches: [main, master]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: tests-${{ github.ref }}
  cancel-in-progress: true

jobs:
  linux:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    strategy:
      fail-fast: false
      matrix:
        python: ["3.11", "3.14"]
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-python@v7
        with:
          # The last is the default. Some tests run a family on the first.
          python-version: |
            3.8
            ${{ matrix.python }}
      - name: Set up bubblewrap, for the sandbox
        run: |
          sudo apt-get update -qq
          sudo apt-get install -y -qq bubblewrap
          # Ubuntu's AppArmor refuses the namespaces that it needs.
          sudo sysctl --ignore --write kernel.apparmor_restrict_unprivileged_userns=0
      - name: Install actionlint
        run: |
          go install github.com/rhysd/actionlint/cmd/actionlint@v1.7.12
          echo "$(go env GOPATH)/bin" >> "$GITHUB_PATH"
      - run: .ci/run

  other-systems:
    runs-on: ${{ matrix.system }}
    timeout-minutes: 15
    strategy:
      fail-fast: false
      matrix:
        system: [macos-latest, macos-15-intel, windows-latest]
    env:
      SITE_BUILDER_REQUIRE_SANDBOX: "0"  # these systems have none, and run only our example
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-python@v7
        with:
          python-version: "3.13"
      - name: Install, with no compiler
        run: python -m pip install --only-binary=":all:" .
      - run: site-builder init "$RUNNER_TEMP/archive"
      - run: site-builder build
        working-directory: ${{ runner.temp }}/archive
      - run: site-builder verify public
        working-directory: ${{ runner.temp }}/archive
