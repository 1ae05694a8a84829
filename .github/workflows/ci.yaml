name: CI

on:
  push:
    branches: [main]
    tags: [v*]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

jobs:
  make:
    name: make ${{ matrix.targets }}
    runs-on: ubuntu-24.04
    timeout-minutes: 120
    strategy:
      fail-fast: false
      matrix:
        include:
          - {name: lint, targets: lint}
          - {name: test, targets: test, packages: chromium chromium-driver fonts-liberation}
          - {name: sanitizers, targets: test-sanitizers}
          - {name: fuzz, targets: fuzz}
          - {name: release, targets: package image sbom test-release}
          - {name: kubelet, targets: test-kubelet}
    container:
      # The kubelet test's guest is made of Debian 12's packages.
      image: debian:12
      # The tests make namespaces and a tap device.
      options: --privileged
    env:
      CCACHE_DIR: /ccache
      CCACHE_MAXSIZE: 1G
      # The compiler is installed anew each time, so its date says nothing.
      CCACHE_COMPILERCHECK: content
    steps:
      - name: Install the system's packages
        run: |
          apt-get update -qq
          apt-get install -qq --yes --no-install-recommends ca-certificates curl git make ${{ matrix.packages }}
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/cache@v4
        with:
          path: /ccache
          key: ccache-${{ matrix.name }}-${{ github.sha }}
          restore-keys: ccache-${{ matrix.name }}-
      - run: make ${{ matrix.targets }}
      - if: matrix.name == 'release'
        uses: actions/upload-artifact@v4
        with:
          name: release
          path: |
            build/release/image.tar
            build/release/sbom.cdx.json
            build/release/packages/
      - if: failure() && matrix.name == 'kubelet'
        uses: actions/upload-artifact@v4
        with:
          name: kubelet-logs
          path: build/kubelet/cluster0/*.log

  publish:
    if: github.event_name == 'push' && github.ref_type == 'tag'
    needs: make
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    permissions:
      contents: write
      packages: write
    env:
      TAG: ${{ github.ref_name }}
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/download-artifact@v4
        with:
          name: release
          path: build/release
      - run: make publish
        env:
          REPOSITORY: ghcr.io/${{ github.repository }}
          REGISTRY_USER: ${{ github.actor }}
          REGISTRY_TOKEN: ${{ github.token }}
      - run: gh release create "$TAG" build/release/published/* --verify-tag --generate-notes
        env:
          GH_TOKEN: ${{ github.token }}
