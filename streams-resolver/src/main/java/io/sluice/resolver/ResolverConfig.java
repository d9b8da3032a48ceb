package io.sluice.resolver;

import com.google.common.net.HostAndPort;
import io.sluice.api.InvalidInputException;
import io.sluice.tls.AllowList;
import io.sluice.tls.grpc.GrpcTransport;
import io.sluice.topics.KafkaSettings;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * What one resolver instance needs.
 *
 * @param kafka its properties may also override the Kafka Streams settings that correctness does not depend on
 * @param stateDir holds the RocksDB store, which is restored from Kafka if it is lost
 * @param listen where the read API listens
 * @param advertised where other resolvers reach this one's read API; by default, where it listens, with this
 *     host's name in place of a wildcard address
 * @param clients who may read; resolvers pass calls to each other, so with several it must list their identity too
 * @param standbyReplicas how many other instances keep a warm copy of each partition's store
 */
public record ResolverConfig(
        KafkaSettings kafka,
        Path stateDir,
        InetSocketAddress listen,
        @Nullable HostAndPort advertised,
        GrpcTransport transport,
        AllowList clients,
        int standbyReplicas) {
    public ResolverConfig {
        if (standbyReplicas < 0) {
            throw new InvalidInputException("standby replicas", standbyReplicas + " must not be negative");
        }
    }
}
