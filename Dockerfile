FROM rust:1.100-trixie AS build
WORKDIR /source
COPY . .
RUN cargo install --locked --path . --root /usr/local

FROM debian:trixie-slim
# Backups of PostgreSQL need client programs of the server's version.
RUN apt-get update && apt-get install -y --no-install-recommends ca-certificates postgresql-client-17 && rm -r /var/lib/apt/lists \
    && useradd --system sotto && install -d -m 700 -o sotto /data
COPY --from=build /usr/local/bin/sotto /usr/local/bin/
USER sotto
ENV SOTTO_DATA=/data SOTTO_LISTEN=0.0.0.0:8080
VOLUME /data
EXPOSE 8080
ENTRYPOINT ["sotto"]
