version: "2"
run:
  allow-parallel-runners: true
  timeout: 20m
linters:
  default: standard
  enable: [bodyclose, depguard, errorlint, gocritic, lll, misspell, nilerr, nolintlint, revive, unconvert, usestdlibvars]
  settings:
    lll: {line-length: 120, tab-width: 4}
    nolintlint:
      require-explanation: true
      require-specific: true
      allow-unused: true
    # Imports only point down the table in docs/architecture.md. Of our own packages, each may import just those that it allows.
    depguard:
      rules:
        api:
          list-mode: lax
          files: ["**/api/**", "!$test"]
          allow: [assay/api, assay/jobs, assay/evalstages, assay/agentrun, assay/rag, assay/plugins, assay/artifacts, assay/openapi, assay/deploy]
          deny: [{pkg: assay}]
        jobs:
          list-mode: lax
          files: ["**/jobs/**", "!$test"]
          allow: [assay/jobs, assay/evalstages, assay/agentrun, assay/rag, assay/plugins, assay/artifacts, assay/openapi, assay/deploy]
          deny: [{pkg: assay}]
        # The values and the rules of the life cycle do no I/O, so they can be tested without a database.
        pure:
          list-mode: lax
          files: ["**/jobs/domain/**", "**/jobs/lifecycle/**"]
          allow: [assay/jobs/domain, assay/jobs/lifecycle]
          deny:
            - {pkg: assay/jobs, desc: the scheduler carries out effects}
            - {pkg: assay/deploy/database}
            - {pkg: database/sql}
            - {pkg: github.com/jackc}
            - {pkg: github.com/riverqueue}
        rows:
          list-mode: lax
          files: ["$all", "!**/jobs/store/*.go"]
          deny: [{pkg: assay/jobs/store/db, desc: jobs/store turns rows into domain values}]
        evalstages:
          list-mode: lax
          files: ["**/evalstages/**", "!$test"]
          allow: [assay/evalstages, assay/agentrun/workspace, assay/agentrun/sandbox, assay/plugins, assay/artifacts, assay/openapi, assay/deploy]
          deny: [{pkg: assay}]
        agentrun:
          list-mode: lax
          files: ["**/agentrun/**", "!$test"]
          allow: [assay/agentrun, assay/plugins, assay/artifacts, assay/openapi, assay/deploy]
          deny: [{pkg: assay}]
        rag:
          list-mode: lax
          # ragtest is for tests, and reads the shipped config.yaml.
          files: ["**/rag/**", "!$test", "!**/rag/ragtest/**"]
          allow: [assay/rag, assay/plugins, assay/artifacts, assay/openapi, assay/deploy]
          deny: [{pkg: assay}]
        plugins:
          list-mode: lax
          files: ["**/plugins/**", "!$test"]
          allow: [assay/plugins]
          deny: [{pkg: assay}]
        # Everything else gets plain Go trees from plugins/lang/syntax.
        tree-sitter:
          list-mode: lax
          files: ["$all", "!**/plugins/lang/syntax/*.go"]
          deny: [{pkg: github.com/smacker/go-tree-sitter, desc: parse with assay/plugins/lang/syntax}]
        artifacts:
          list-mode: lax
          files: ["**/artifacts/**", "!$test"]
          allow: [assay/artifacts]
          deny: [{pkg: assay}]
        openapi:
          list-mode: lax
          files: ["**/openapi/**", "!$test"]
          allow: [assay/openapi]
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
      # A struct tag cannot be folded.
      - {source: '`(json|query|path|header|doc):"', linters: [lll]}
formatters:
  enable: [gofmt, golines]
  settings:
    golines: {max-len: 120, tab-len: 4, reformat-tags: false}
