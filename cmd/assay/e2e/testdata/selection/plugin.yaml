apiVersion: 1
version: "1"
description: A Go module of three packages, whose tests are selected and rerun, for tests.
benchmark:
  environment: [{name: go, conda: [go-nocgo=1.26.3], env: {GOFLAGS: -buildvcs=false -ldflags=-w -vet=off}}]
  stages:
    - {metric: workspace_changed}
    - metric: test_command
      options:
        command: go test -v ./... 2>&1 | go-junit-report > $ASSAY_REPORT
        select:
          files: ["*_test.go"]
          folders: true
          command: go test -v "$@" 2>&1 | go-junit-report > $ASSAY_REPORT
        rerun: |
          echo "alone: $*"
          for id; do go test -v "${id%%::*}" -run "^${id#*::}\$" || true; done 2>&1 | go-junit-report > $ASSAY_REPORT
  performed: workspace_changed
  preserved: test_command
  repositories:
    shop:
      source: {path: shop}
      setup:
        userVariables: [GOPROXY, GOSUMDB, GONOSUMDB]
        command: |
          export GOCACHE=$ASSAY_DOWNLOADS/build GOBIN=$ASSAY_DEPENDENCIES/bin
          go install github.com/jstemmer/go-junit-report/v2@v2.1.0 || exit 75
          # So that no trial compiles the standard library again.
          go build testing/internal/testdeps
          mkdir -p "$ASSAY_DEPENDENCIES/home/.cache"
          cp -R "$GOCACHE" "$ASSAY_DEPENDENCIES/built"
          cp -Rs "$ASSAY_DEPENDENCIES/built" "$ASSAY_DEPENDENCIES/home/.cache/go-build"
  tasks:
    - {key: shop, repository: shop, instruction: Tidy the package tax.}
