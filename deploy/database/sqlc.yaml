# make generate checks the queries against the migrations, and writes the packages named db.
version: "2"
sql:
  - engine: postgresql
    schema: ../../jobs/store/migrations
    queries: ../../jobs/store/queries
    gen:
      go: &go
        out: ../../jobs/store/db
        package: db
        sql_package: pgx/v5
        emit_pointers_for_null_types: true
        omit_unused_structs: true
        initialisms: [id, usd, sha256]
  - engine: postgresql
    schema: ../../rag/migrations
    queries: ../../rag/queries
    gen:
      go:
        <<: *go
        out: ../../rag/db
overrides:
  go:
    rename: {run_ids: RunIDs}
    overrides:
      - {db_type: uuid, go_type: string}
      - {db_type: uuid, nullable: true, go_type: {type: string, pointer: true}}
      - {db_type: timestamptz, go_type: time.Time}
      - {db_type: timestamptz, nullable: true, go_type: {import: time, type: Time, pointer: true}}
      - {db_type: pg_catalog.interval, go_type: time.Duration}
      - {db_type: pg_catalog.int4, go_type: int}
      - {db_type: jsonb, go_type: assay/deploy/database.JSON}
      - {db_type: jsonb, nullable: true, go_type: assay/deploy/database.JSON}
      # sqlc does not know that an identity column is never null.
      - {column: "*.seq", go_type: int64}
