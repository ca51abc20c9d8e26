version: "2"
run:
  allow-parallel-runners: true
  timeout: 20m
linters:
  default: standard
  enable: [bodyclose, depguard, errorlint, gocritic, misspell, nilerr, nolintlint, revive, unconvert, usestdlibvars]
  settings:
    nolintlint:
      require-explanation: true
      require-specific: true
      allow-unused: true
    # Imports only point down the table in docs/architecture.md.
    depguard:
      rules:
        api:
          files: ["**/api/**", "!$test"]
          deny: [{pkg: assay/cmd}]
        jobs:
          files: ["**/jobs/**", "!$test"]
          deny: [{pkg: assay/cmd}, {pkg: assay/api}]
        evalstages:
          files: ["**/evalstages/**", "!$test"]
          deny: [{pkg: assay/cmd}, {pkg: assay/api}, {pkg: assay/jobs}, {pkg: assay/agentrun$}, {pkg: assay/agentrun/gateway}]
        agentrun:
          files: ["**/agentrun/**", "!$test"]
          deny: [{pkg: assay/cmd}, {pkg: assay/api}, {pkg: assay/jobs}, {pkg: assay/evalstages}]
        rag:
          list-mode: lax
          files: ["**/rag/**", "!$test"]
          deny: [{pkg: assay/cmd}, {pkg: assay/api}, {pkg: assay/jobs}, {pkg: assay/evalstages}, {pkg: assay/agentrun}]
        plugins:
          list-mode: lax
          files: ["**/plugins/**", "!$test"]
          allow: [assay/plugins]
          deny: [{pkg: assay}]
        artifacts:
          list-mode: lax
          files: ["**/artifacts/**", "!$test"]
          allow: [assay/artifacts]
          deny: [{pkg: assay}]
        deploy:
          list-mode: lax
          files: ["**/deploy/**", "!$test"]
          allow: [assay/deploy]
          deny: [{pkg: assay}]
  exclusions:
    presets: [std-error-handling]
    rules:
      # There each response goes straight to a function that closes it, which bodyclose cannot follow.
      - {path: "(^|/)cmd/assay/[a-z_]+\\.go$", linters: [bodyclose]}
formatters:
  enable: [gofmt]
