# From the repository's root:
#   make dist && docker build -f infra/deploy/Dockerfile -t sluice target
ARG JRE=eclipse-temurin:25-jre

FROM ${JRE} AS unpacked
ADD sluice-*.tar.gz /unpacked/
# Fails if target/ holds archives of several versions.
RUN mv /unpacked/* /opt/sluice

FROM ${JRE}
# A new volume takes its owner from the folder that it covers.
RUN groupadd --gid 65532 sluice \
    && useradd --no-log-init --uid 65532 --gid 65532 --home-dir /var/lib/sluice --shell /usr/sbin/nologin sluice \
    && install -d -o 65532 -g 65532 /var/lib/sluice /etc/sluice
COPY --from=unpacked /opt/sluice /opt/sluice

ENV PATH=/opt/sluice/bin:$PATH
# The rest of the container's memory is for RocksDB, Netty's buffers, BoringSSL and the JVM itself.
ENV SLUICE_JAVA_OPTS=-XX:MaxRAMPercentage=40
# Gives RocksDB's unpacked library a fixed name. Otherwise each crash would leave another copy.
ENV ROCKSDB_SHAREDLIB_DIR=/tmp
# A container that runs one command would build the archive of classes and never use it.
ENV SLUICE_CLASS_CACHE=off

# Numeric, so that Kubernetes can tell that it is not root.
USER 65532:65532
WORKDIR /var/lib/sluice
# Native libraries are unpacked into /tmp and loaded from there, so it must be writable and not mounted noexec.
VOLUME ["/tmp", "/var/lib/sluice"]
ENTRYPOINT ["/opt/sluice/bin/sluice"]
CMD ["--help"]
