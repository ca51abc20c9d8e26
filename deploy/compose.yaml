# Copy .env.example to .env in this folder, fill it in, and run: docker compose up --detach --build
name: assay

x-confined: &confined
  restart: unless-stopped
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

x-role: &role
  <<: *confined
  image: assay:${ASSAY_VERSION:-dev}
  # The service api builds it.
  pull_policy: never
  init: true
  # On SIGTERM a role finishes the job that it has, for as long as "drain" in config.yaml allows.
  stop_grace_period: 65m
  depends_on:
    postgres: {condition: service_healthy}
    minio: {condition: service_healthy}
  environment: &settings
    ASSAY_DATABASE_URL: postgres://assay:${POSTGRES_PASSWORD:?set it in .env}@postgres/assay?sslmode=disable
    ASSAY_S3_ENDPOINT: http://minio:9000
    ASSAY_S3_ACCESS_KEY: assay
    ASSAY_S3_SECRET_KEY: ${MINIO_PASSWORD:?set it in .env}
    ASSAY_OLLAMA_URL: http://ollama:11434
    ASSAY_CONFIG: /etc/assay/config.yaml
    OTEL_EXPORTER_OTLP_ENDPOINT: ${OTEL_EXPORTER_OTLP_ENDPOINT:-}
    OTEL_METRICS_EXPORTER: ${OTEL_METRICS_EXPORTER:-}
  healthcheck: &healthcheck
    test: [CMD, assay, doctor]
    interval: 1m
    timeout: 50s
    start_period: 2m
    start_interval: 5s

# Bubblewrap makes a user namespace, mounts in it, and mounts a new /proc. Docker's defaults forbid each of these in turn.
# It needs no capability, no device and no root.
x-sandbox: &sandbox
  security_opt: ["no-new-privileges:true", seccomp=unconfined, apparmor=unconfined, systempaths=unconfined]

x-plugins: &plugins ./compose/plugins:/var/lib/assay/plugins:ro
x-config: &config ./compose/config.yaml:/etc/assay/config.yaml:ro

services:
  api:
    # It needs the sandbox to list a benchmark's tasks, and the keys to refuse a run that lacks one.
    <<: [*sandbox, *role]
    build:
      context: ..
      dockerfile: deploy/Dockerfile
      target: assay
      args: {VERSION: "${ASSAY_VERSION:-dev}"}
    command: [serve, --role, api, --listen, "0.0.0.0:3000"]
    env_file: [.env]
    environment:
      <<: *settings
      ASSAY_TOKEN: ${ASSAY_TOKEN:?set it in .env}
    ports: ["127.0.0.1:${ASSAY_PORT:-3000}:3000"]
    volumes: ["home:/var/lib/assay", *plugins, *config]
    healthcheck:
      <<: *healthcheck
      test: [CMD, curl, --fail, --silent, "http://127.0.0.1:3000/readyz"]
      interval: 10s
      timeout: 5s

  scheduler:
    <<: *role
    command: [serve, --role, scheduler]
    volumes: [*plugins, *config]
    healthcheck:
      <<: *healthcheck
      # This reaches the database and the object store, and needs no sandbox.
      test: [CMD, assay, runs]

  agent:
    <<: [*sandbox, *role]
    command: [serve, --role, agent]
    env_file: [.env]
    # The roles that share the home share what was provisioned. Only one of them may fill a new volume.
    depends_on: &after-api
      api: {condition: service_healthy}
    environment: &worker
      <<: *settings
      # For assay doctor, which also asks the API.
      ASSAY_URL: http://api:3000
      ASSAY_TOKEN: ${ASSAY_TOKEN:?set it in .env}
    volumes: ["home:/var/lib/assay", *plugins, *config]

  evaluator:
    <<: [*sandbox, *role]
    command: [serve, --role, evaluator]
    depends_on: *after-api
    environment: *worker
    volumes: ["home:/var/lib/assay", *plugins, *config]

  postgres:
    <<: *confined
    image: pgvector/pgvector:0.8.1-pg18
    user: postgres
    shm_size: 512m
    environment:
      POSTGRES_USER: assay
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
    volumes: ["postgres:/var/lib/postgresql"]
    healthcheck:
      # Over TCP, since the server that sets up a new database listens only on its socket.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, assay]
      interval: 5s
      start_period: 1m

  minio:
    <<: *confined
    build: {context: .., dockerfile: deploy/Dockerfile, target: minio}
    environment:
      MINIO_ROOT_USER: assay
      MINIO_ROOT_PASSWORD: ${MINIO_PASSWORD:?set it in .env}
    ports: ["127.0.0.1:${MINIO_PORT:-9000}:9000"]
    volumes: ["minio:/var/lib/assay"]
    healthcheck:
      test: [CMD, curl, --fail, --silent, "http://127.0.0.1:9000/minio/health/ready"]
      interval: 5s
      start_period: 1m

  ollama:
    <<: *confined
    image: ollama/ollama:0.24.0
    volumes: ["ollama:/root/.ollama"]
    healthcheck:
      test: [CMD, ollama, list]
      interval: 30s

  traces:
    <<: *confined
    profiles: [traces]
    image: jaegertracing/jaeger:2.10.0
    ports: ["127.0.0.1:${TRACES_PORT:-16686}:16686"]
    healthcheck:
      test: [CMD, wget, --quiet, --spider, "http://127.0.0.1:16686/"]
      interval: 30s

volumes:
  home:
  postgres:
  minio:
  ollama:
