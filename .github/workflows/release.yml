# Builds what a release offers, and keeps it as the run's artifacts. It publishes nothing.
name: Release

on:
  workflow_dispatch:
  push:
    tags: ["v*"]

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  system:
    strategy:
      fail-fast: false
      matrix:
        runner: [ubuntu-22.04, ubuntu-22.04-arm, macos-15, macos-15-intel, windows-2025]
    runs-on: ${{ matrix.runner }}
    steps:
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v4
      - run: rustup default stable && rustup update stable
      - run: cargo test --locked --workspace
      - run: .ci/archive dist
      - uses: PyO3/maturin-action@v1
        with:
          args: --locked --release --manifest-path python/Cargo.toml --out dist
          manylinux: auto
      - uses: actions/upload-artifact@v4
        with:
          name: kauri-${{ matrix.runner }}
          path: dist

  site:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - run: rustup default stable && rustup update stable
      - run: cargo run --locked --release -- build --seeds 2 --tables tables
      - run: web/build site tables
      - uses: actions/upload-pages-artifact@v3
        with:
          path: site
