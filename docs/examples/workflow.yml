# Copy to .github/workflows/joincheck.yml. The executor and its baseline are named in pyproject.toml.
name: joincheck

on:
  pull_request:
  push:
    branches: [main]
  schedule:
    - cron: "17 3 * * *"

permissions:
  contents: read

jobs:
  conformance:
    runs-on: ubuntu-latest
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      # joincheck is on no package index: list the path or git address of your copy in this file.
      - run: pip install -r requirements-dev.txt

      - name: The same cases for every change, and new ones every night
        env:
          PRESET: ${{ github.event_name == 'schedule' && 'thorough' || 'default' }}
          SEED: ${{ github.event_name == 'schedule' && github.run_number || 0 }}
        run: >-
          joincheck run --preset "$PRESET" --seed "$SEED" --time-budget 900
          --junit out/junit.xml --markdown out/summary.md --html out/report.html --json out/report.json

      - if: ${{ !cancelled() && hashFiles('out/summary.md') }}
        run: cat out/summary.md >> "$GITHUB_STEP_SUMMARY"
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v4
        with:
          name: joincheck
          include-hidden-files: true
          path: |
            out
            .joincheck
