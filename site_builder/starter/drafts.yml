# Drafts a case from each new fix of a project, and opens a pull request with the drafts.
# It is off until the repository's variable UPSTREAM_REPOSITORY has the address to clone.
# In the settings, Actions > General must allow GitHub Actions to create pull requests.
name: Drafts

on:
  schedule:
    - cron: "17 4 * * 1"
  workflow_dispatch:

permissions: {}

concurrency:
  group: drafts

jobs:
  # This job runs the project's code, so it may write nothing, and has no secret and no cache.
  draft:
    if: vars.UPSTREAM_REPOSITORY != '' && github.ref_name == github.event.repository.default_branch
    runs-on: ubuntu-latest
    permissions:
      contents: read
      pull-requests: read
    outputs:
      last: ${{ steps.range.outputs.last }}
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
          fetch-depth: 0  # for the branch drafted-up-to
      - id: range
        name: Find the commits that have not been tried
        env:
          GH_TOKEN: ${{ github.token }}
          PRIVATE_REPOSITORY: ${{ vars.PRIVATE_REPOSITORY }}
          UPSTREAM_REPOSITORY: ${{ vars.UPSTREAM_REPOSITORY }}
        run: |
          if [ -n "$PRIVATE_REPOSITORY" ]; then
            echo "A pull request would show the held repairs. Draft by hand, with --private."
            exit 1
          fi
          open=$(gh pr list --head drafts --json isCrossRepository --jq 'map(select(.isCrossRepository | not)) | length')
          if [ "$open" != 0 ]; then
            echo "The last drafts are still open, and new ones would take the same ids."
            exit 0
          fi
          upstream="$RUNNER_TEMP/upstream"
          git clone --quiet --no-checkout -- "$UPSTREAM_REPOSITORY" "$upstream"
          tried=$(git for-each-ref --format='%(subject)' refs/remotes/origin/drafted-up-to)
          if ! git -C "$upstream" cat-file -e "$tried^{commit}" 2>/dev/null; then
            # This is the first run for this project. It takes the ten latest commits.
            tried=$(git -C "$upstream" rev-list --first-parent --max-count=11 HEAD | tail -n 1)
          fi
          last=$(git -C "$upstream" rev-list --first-parent --reverse "$tried..HEAD" | sed -n 1,100p | tail -n 1)
          printf 'tried=%s\nlast=%s\n' "$tried" "$last" >>"$GITHUB_OUTPUT"
      - name: Set up bubblewrap, for the sandbox
        if: steps.range.outputs.last != ''
        run: |
          sudo apt-get update -qq
          sudo apt-get install -y -qq bubblewrap
          # Ubuntu's AppArmor refuses the namespaces that it needs.
          sudo sysctl --ignore --write kernel.apparmor_restrict_unprivileged_userns=0
      - if: steps.range.outputs.last != ''
        uses: actions/setup-python@v7
        with:
          python-version: "PYTHON_MINOR"
      - if: steps.range.outputs.last != ''
        run: python -m pip install "BUILDER_SOURCE"
      - name: Draft
        if: steps.range.outputs.last != ''
        env:
          RANGE: ${{ steps.range.outputs.tried }}..${{ steps.range.outputs.last }}
        run: |
          python -m site_builder new --require-sandbox --install --from-git "$RUNNER_TEMP/upstream" "$RANGE"
          git add --force content
          git diff --cached --binary >"$RUNNER_TEMP/drafts.patch"
      - if: steps.range.outputs.last != ''
        uses: actions/upload-artifact@v7
        with:
          name: drafts
          path: ${{ runner.temp }}/drafts.patch

  # This job may write, so it runs nothing that the first one has made.
  propose:
    needs: draft
    if: needs.draft.outputs.last != ''
    runs-on: ubuntu-latest
    permissions:
      contents: write
      pull-requests: write
    env:
      GIT_AUTHOR_NAME: github-actions[bot]
      GIT_AUTHOR_EMAIL: 41898282+github-actions[bot]@users.noreply.github.com
      GIT_COMMITTER_NAME: github-actions[bot]
      GIT_COMMITTER_EMAIL: 41898282+github-actions[bot]@users.noreply.github.com
      LAST: ${{ needs.draft.outputs.last }}
    steps:
      - uses: actions/checkout@v7
      - uses: actions/download-artifact@v8
        with:
          name: drafts
          path: ${{ runner.temp }}
      - name: Open a pull request, if there are drafts
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          [ -s "$RUNNER_TEMP/drafts.patch" ] || exit 0
          git apply --cached --whitespace=nowarn "$RUNNER_TEMP/drafts.patch"
          if git diff --cached --raw --no-renames | grep -vP '^:000000 100(644|755) \S+ \S+ A\t"?content/cases/'; then
            echo "The drafts do more than add files to content/cases/."
            exit 1
          fi
          git commit --quiet --message "Draft the fixes up to $LAST"
          git push --force origin HEAD:refs/heads/drafts
          gh pr create --head drafts --title "Drafts of new fixes" \
            --body "To publish a draft, write its case.md and remove its draft key. Delete those that you do not want."
      - name: Note how far it came, so that no commit is drafted twice
        run: |
          note=$(git commit-tree -m "$LAST" "$(git mktree </dev/null)")
          git push --force origin "$note:refs/heads/drafted-up-to"
