name: CI
on:
  push:
    branches: [main]
  pull_request:
permissions:
  contents: read
concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true
jobs:
  ci:
    runs-on: ubuntu-latest
    # Ubuntu's Chromium is a snap. Tests that kill programs need an init to reap the orphans.
    container:
      image: debian:12
      options: --init
    timeout-minutes: 90
    steps:
      - name: Install what the other steps need
        run: |
          apt-get update -qq
          apt-get install -y -qq --no-install-recommends ca-certificates git python3-venv bzip2
      - uses: actions/checkout@v6
      - uses: mamba-org/setup-micromamba@v3
        with:
          micromamba-binary-path: /usr/local/bin/micromamba
          init-shell: none
      - name: Install CUDA 13
        run: |
          .github/install-toolkit /usr/local/cuda-13.0
          echo /usr/local/cuda-13.0/bin >> "$GITHUB_PATH"
      - name: Run the linters and the tests
        run: |
          git config --global --add safe.directory "$GITHUB_WORKSPACE"
          .ci/run
