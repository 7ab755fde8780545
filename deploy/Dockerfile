# From the project's root: docker build -f deploy/Dockerfile -t adjutant .
FROM rust:1.95-bookworm AS build
WORKDIR /adjutant
COPY . .
RUN cargo build --release --locked

FROM debian:bookworm-slim
RUN apt-get update \
    && apt-get install -y --no-install-recommends ca-certificates curl tini \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --system --home-dir /data adjutant \
    && install -d -o adjutant -m 700 /data
COPY --from=build /adjutant/target/release/adjutant /usr/local/bin/
USER adjutant
WORKDIR /data
ENV ADJUTANT_HOME=/data ADJUTANT_LISTEN=0.0.0.0:8420
VOLUME /data
EXPOSE 8420
HEALTHCHECK CMD ["curl", "-fsS", "http://127.0.0.1:8420/healthz"]
ENTRYPOINT ["tini", "--", "adjutant"]
CMD ["serve"]
