apiVersion: 1
version: "1"
description: A private Go repository with a submodule, for tests.
benchmark:
  environment: [{name: go, conda: [go-nocgo=1.26.3], env: {GOFLAGS: -buildvcs=false -ldflags=-w}}]
  stages:
    - {metric: check_command}
    - metric: test_command
      options:
        build: go build ./...
        command: go test -vet=off -v ./... 2>&1 | go-junit-report > $ASSAY_REPORT
        restore: ["*_test.go"]
  performed: check_command
  preserved: test_command
  repositories:
    shop:
      source: {git: SERVER/shop, ref: COMMIT^, tokenEnv: SHOP_TOKEN, submodules: true}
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
    - key: shop/rename
      repository: shop
      instruction: Rename sum to subtotal.
      solution: "@commit"
      options:
        check_command:
          files: {hidden.go: "package shop\n\nvar _ = subtotal\n"}
          command: go build . && ! grep -w sum shop.go
    - key: shop/lax
      repository: shop
      instruction: Improve it.
      options:
        check_command: {command: test -f shop.go}
