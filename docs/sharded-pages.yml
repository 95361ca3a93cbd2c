# Runs the cases on four machines, and publishes the default branch to GitHub Pages.
# Use it in place of the .github/workflows/pages.yml that `init` writes, and copy BUILDER and
# PYTHON from there. In the repository's settings, set Pages > Source to "GitHub Actions".
# If site.toml sets `pyodide`, or a family sets `python`, also copy the step that installs it, into
# each job but `deploy`.
#
# `build --merge-cache` believes the results that it is given. Only those of the default branch's
# own run can reach the site, because:
#   - `shard` and `build` run only on the default branch, and never for a pull request;
#   - the results travel as artifacts, and download-artifact, given no run-id and no token, sees
#     only the artifacts of the run that it is part of;
#   - no job restores an Actions cache, so nothing is left over from another run;
#   - the caches lie in the runner's temporary folder, so one that was committed is not read;
#   - a pull request is checked by a job of its own, which gets no secret and uploads nothing.
# Protect the default branch, and let only that branch deploy to the github-pages environment.
#
# Anyone who can read the repository can download the artifacts. Results of held repairs are sealed
# in them with SITE_BUILDER_SECRET. Without the secret they are left out, and `build` runs them.
name: Pages

on:
  push:
    branches: [main, master]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: pages-${{ github.ref }}

env:
  BUILDER: "BUILDER_SOURCE"
  # Give all three numbers, such as 3.14.0: results from another version are not reused.
  PYTHON: "PYTHON_VERSION"

jobs:
  check:
    if: github.event_name == 'pull_request'
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3, 4]
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
          fetch-depth: 2  # for --against, which the first share does
      - name: Set up bubblewrap, for the sandbox
        run: |
          sudo apt-get update -qq
          sudo apt-get install -y -qq bubblewrap
          # Ubuntu's AppArmor refuses the namespaces that it needs.
          sudo sysctl --ignore --write kernel.apparmor_restrict_unprivileged_userns=0
      - uses: actions/setup-python@v7
        with:
          python-version: ${{ env.PYTHON }}
      - run: python -m pip install "$BUILDER"
      # HEAD is the pull request merged into its base, and the first parent is that base.
      - name: Check one share
        env:
          SHARD: ${{ matrix.shard }}/${{ strategy.job-total }}
        run: >-
          python -m site_builder check --require-sandbox --shard "$SHARD"
          --cache "$RUNNER_TEMP/results" --against HEAD^1

  # These jobs run case code, so they may write nothing.
  shard:
    if: github.event_name != 'pull_request' && github.ref == format('refs/heads/{0}', github.event.repository.default_branch)
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3, 4]
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - name: Fetch the held repairs, if they have a repository of their own
        if: vars.PRIVATE_REPOSITORY != ''
        uses: actions/checkout@v7
        with:
          repository: ${{ vars.PRIVATE_REPOSITORY }}
          ssh-key: ${{ secrets.PRIVATE_DEPLOY_KEY }}
          path: private
          persist-credentials: false
      - name: Set up bubblewrap, for the sandbox
        run: |
          sudo apt-get update -qq
          sudo apt-get install -y -qq bubblewrap
          # Ubuntu's AppArmor refuses the namespaces that it needs.
          sudo sysctl --ignore --write kernel.apparmor_restrict_unprivileged_userns=0
      - uses: actions/setup-python@v7
        with:
          python-version: ${{ env.PYTHON }}
      - run: python -m pip install "$BUILDER"
      - name: Run one share
        env:
          SHARD: ${{ matrix.shard }}/${{ strategy.job-total }}
          PRIVATE_REPOSITORY: ${{ vars.PRIVATE_REPOSITORY }}
          SITE_BUILDER_SECRET: ${{ secrets.SITE_BUILDER_SECRET }}
        run: >-
          python -m site_builder check --require-sandbox --shard "$SHARD"
          --cache "$RUNNER_TEMP/results" ${PRIVATE_REPOSITORY:+--private private}
      - name: Pack the results
        env:
          NUMBER: ${{ matrix.shard }}
        run: tar -cf "$RUNNER_TEMP/shard-$NUMBER.tar" -C "$RUNNER_TEMP/results" .
      - uses: actions/upload-artifact@v7
        with:
          name: shard-${{ matrix.shard }}
          path: ${{ runner.temp }}/shard-${{ matrix.shard }}.tar
          retention-days: 1

  build:
    needs: shard
    if: github.event_name != 'pull_request' && github.ref == format('refs/heads/{0}', github.event.repository.default_branch)
    runs-on: ubuntu-latest
    permissions:
      contents: read
      pages: read
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - name: Fetch the held repairs, if they have a repository of their own
        if: vars.PRIVATE_REPOSITORY != ''
        uses: actions/checkout@v7
        with:
          repository: ${{ vars.PRIVATE_REPOSITORY }}
          ssh-key: ${{ secrets.PRIVATE_DEPLOY_KEY }}
          path: private
          persist-credentials: false
      - name: Set up bubblewrap, for the sandbox
        run: |
          sudo apt-get update -qq
          sudo apt-get install -y -qq bubblewrap
          # Ubuntu's AppArmor refuses the namespaces that it needs.
          sudo sysctl --ignore --write kernel.apparmor_restrict_unprivileged_userns=0
      - uses: actions/setup-python@v7
        with:
          python-version: ${{ env.PYTHON }}
      - uses: actions/download-artifact@v8
        with:
          pattern: shard-*
          merge-multiple: true
          path: ${{ runner.temp }}/packed
      - name: Unpack the results
        run: |
          for packed in "$RUNNER_TEMP"/packed/*.tar; do
            folder="$RUNNER_TEMP/shards/$(basename "$packed" .tar)"
            mkdir -p "$folder"
            tar -xf "$packed" -C "$folder"
          done
      - id: pages
        uses: actions/configure-pages@v6
      - run: python -m pip install "$BUILDER"
      - name: Build
        env:
          BASE_URL: ${{ steps.pages.outputs.base_url }}
          PRIVATE_REPOSITORY: ${{ vars.PRIVATE_REPOSITORY }}
          SITE_BUILDER_SECRET: ${{ secrets.SITE_BUILDER_SECRET }}
        run: >-
          python -m site_builder build --require-sandbox --base-url "$BASE_URL"
          --cache "$RUNNER_TEMP/merged" --merge-cache "$RUNNER_TEMP"/shards/*
          ${PRIVATE_REPOSITORY:+--private private}
      - uses: actions/upload-pages-artifact@v5
        with:
          path: public
          include-hidden-files: true  # such as static/.well-known/

  deploy:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deploy.outputs.page_url }}
    steps:
      - id: deploy
        uses: actions/deploy-pages@v5
