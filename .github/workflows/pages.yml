# Checks pull requests and pushes, and publishes the default branch to GitHub Pages.
# In the repository's settings, set Pages > Source to "GitHub Actions".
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

jobs:
  # This may run a stranger's pull request. It gets no secret and no private files, and saves no cache.
  check:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
          fetch-depth: 0  # for --against
      - name: Set up bubblewrap, for the sandbox
        run: |
          sudo apt-get update -qq
          sudo apt-get install -y -qq bubblewrap
          # Ubuntu's AppArmor refuses the namespaces that it needs.
          sudo sysctl --ignore --write kernel.apparmor_restrict_unprivileged_userns=0
      - uses: actions/setup-python@v7
        with:
          python-version: "3.13"
      - uses: actions/cache/restore@v6
        with:
          path: .cache
          key: results-${{ github.sha }}
          restore-keys: results-
      - run: python -m pip install "."
      - name: Install the Pythons that families name
        run: |
          grep -rhoP --include=case.md --include='*.json' '^ ?"?python"? *[=:] *\W\K3\.\d+(?![.\d])' content |
            sort -u | xargs -r python -m uv python install --no-bin
      - name: Install Pyodide, if site.toml names a copy that is not in the repository
        run: |
          setting='import sys, tomllib; print(tomllib.loads(sys.stdin.buffer.read().decode("utf-8-sig"))["pyodide"])'
          if folder=$(python -c "$setting" 2>/dev/null <content/site.toml) && [ -n "$folder" ] && [ ! -f "content/$folder/pyodide.mjs" ]; then
            scratch=$(mktemp -d)
            npm install --prefix "$scratch" --ignore-scripts --no-audit pyodide@314.0.8
            mkdir -p "content/$folder"
            cp -R "$scratch/node_modules/pyodide/." "content/$folder"
          fi
      - name: Check, and say in the job's summary what changes
        env:
          # A pull request's HEAD is merged into its base, and the first parent is that base.
          BEFORE: ${{ github.event_name == 'push' && github.event.before || 'HEAD^1' }}
        run: |
          git cat-file -e "$BEFORE^{commit}" 2>/dev/null || BEFORE=HEAD  # a first or a forced push
          python -m site_builder check --require-sandbox --against "$BEFORE"

  # This job runs case code, so it may write nothing.
  build:
    needs: check
    if: github.event_name != 'pull_request' && github.ref_name == github.event.repository.default_branch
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
          python-version: "3.13"
      - uses: actions/cache@v6
        with:
          path: .cache
          key: results-${{ github.sha }}
          restore-keys: results-
      - id: pages
        uses: actions/configure-pages@v6
      - run: python -m pip install "."
      - name: Install the Pythons that families name
        run: |
          grep -rhoP --include=case.md --include='*.json' '^ ?"?python"? *[=:] *\W\K3\.\d+(?![.\d])' content |
            sort -u | xargs -r python -m uv python install --no-bin
      - name: Install Pyodide, if site.toml names a copy that is not in the repository
        run: |
          setting='import sys, tomllib; print(tomllib.loads(sys.stdin.buffer.read().decode("utf-8-sig"))["pyodide"])'
          if folder=$(python -c "$setting" 2>/dev/null <content/site.toml) && [ -n "$folder" ] && [ ! -f "content/$folder/pyodide.mjs" ]; then
            scratch=$(mktemp -d)
            npm install --prefix "$scratch" --ignore-scripts --no-audit pyodide@314.0.8
            mkdir -p "content/$folder"
            cp -R "$scratch/node_modules/pyodide/." "content/$folder"
          fi
      - name: Build
        env:
          BASE_URL: ${{ steps.pages.outputs.base_url }}
          PRIVATE_REPOSITORY: ${{ vars.PRIVATE_REPOSITORY }}
          SITE_BUILDER_SECRET: ${{ secrets.SITE_BUILDER_SECRET }}
        run: python -m site_builder build --require-sandbox --base-url "$BASE_URL" ${PRIVATE_REPOSITORY:+--private private}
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
