# A workflow for a site's repository. Copy it to .github/workflows/.
name: Old names

on: [push, pull_request]

permissions:
  contents: read
  security-events: write

jobs:
  words:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - run: make site # whatever builds ./public
      - uses: OWNER/longinus@main # where you keep Longinus. Pin a commit in place of main.
        with:
          folder: public
          keywords: |
            Acme
            Acme Corp
          baseline: known.jsonl
      - uses: github/codeql-action/upload-sarif@v3
        if: ${{ !cancelled() && hashFiles('longinus.sarif') != '' }}
        with:
          sarif_file: longinus.sarif
