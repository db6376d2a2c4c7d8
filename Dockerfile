# Debian 12, or an image made from it.
ARG BASE=debian:12-slim

FROM ${BASE} AS builder
# Where Berth's package comes from: "compiled" here, or "prebuilt" by `make package`.
ARG PACKAGE=compiled
WORKDIR /source
COPY scripts/install-packages.sh scripts/
RUN [ "$PACKAGE" = prebuilt ] || scripts/install-packages.sh
COPY . .
RUN [ "$PACKAGE" = prebuilt ] || make package

FROM ${BASE}
RUN --mount=type=bind,from=builder,source=/source/build/package,target=/package \
    apt-get update -qq && \
    DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends \
        ca-certificates /package/berth_*.deb && \
    apt-get clean && rm -rf /var/lib/apt/lists/* && \
    groupadd --gid 65532 berth && \
    useradd --uid 65532 --gid 65532 --no-log-init --home-dir /nonexistent \
        --shell /usr/sbin/nologin berth
LABEL org.opencontainers.image.title=Berth org.opencontainers.image.licenses=Apache-2.0
# Numbers, so that the kubelet can check runAsNonRoot.
USER 65532:65532
ENTRYPOINT ["berth"]
CMD ["--help"]
