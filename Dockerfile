FROM rust:1.95-bookworm AS build
WORKDIR /source
COPY . .
RUN cargo install --locked --path . --root /opt/popscape

FROM debian:bookworm-slim
# Nextflow needs ps to trace a task.
RUN apt-get update && apt-get install -y --no-install-recommends procps && rm -rf /var/lib/apt/lists/*
COPY --from=build /opt/popscape/bin/popscape /usr/local/bin/popscape
CMD ["popscape", "--help"]
