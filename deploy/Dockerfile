# Build from the top of the repository: docker build -f deploy/Dockerfile .
FROM mambaorg/micromamba:2.3.2 AS micromamba

FROM golang:1.26.8-bookworm AS build
# The build installs its own Node.js for the dashboard, from conda-forge.
COPY --from=micromamba /bin/micromamba /usr/local/bin/micromamba
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG VERSION=dev
RUN make build VERSION="$VERSION"

# The sandbox sees this system's /usr, so these are also the programs that agents have.
FROM debian:bookworm-slim AS base
RUN apt-get update \
    && apt-get install --yes --no-install-recommends ca-certificates curl git patch procps unzip \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --create-home assay \
    && install --directory --owner assay --group assay /var/lib/assay
COPY --from=micromamba /bin/micromamba /usr/local/bin/micromamba

# The same MinIO as the embedded one.
FROM base AS minio
RUN micromamba create --yes --prefix /opt/minio --override-channels --channel conda-forge \
        minio-server=2025.01.20.14.49.07 minio-client=2025.08.13.08.35.41 \
    && micromamba clean --all --yes
ENV PATH=/opt/minio/bin:$PATH
USER 10001
EXPOSE 9000
CMD ["minio", "server", "/var/lib/assay"]

FROM base AS assay
COPY --from=build /src/bin/assay /usr/local/bin/assay
ENV ASSAY_HOME=/var/lib/assay
USER 10001
WORKDIR /home/assay
RUN assay plugins install agents lsp evaluation \
    && rm -rf /var/lib/assay/toolchains/.cache
EXPOSE 3000
ENTRYPOINT ["assay"]
CMD ["serve", "--listen", "0.0.0.0:3000"]
