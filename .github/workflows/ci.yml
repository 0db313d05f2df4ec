# This workflow has never run on GitHub.
name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  checks:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0  # a test upgrades a workspace that an earlier release made
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
          cache: pip
          cache-dependency-path: constraints.txt
      # Without sudo, because pip run by root leaves no cache folder for setup-python to save.
      # PyTorch comes first, because PyPI's build brings gigabytes of CUDA libraries.
      - name: Install
        run: |
          python -m venv .venv
          .venv/bin/pip install --quiet --no-deps --constraint constraints.txt \
            --index-url https://download.pytorch.org/whl/cpu torch
          make install
      # The container tests start a Podman service of their own, which needs root.
      - name: Check
        run: sudo --preserve-env env "PATH=$PATH" bash .ci/run
