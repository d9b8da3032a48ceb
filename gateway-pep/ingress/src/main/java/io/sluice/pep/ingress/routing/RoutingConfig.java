package io.sluice.pep.ingress.routing;

import static io.sluice.api.InvalidInputException.quote;

import com.google.common.net.HostAndPort;
import io.sluice.api.InvalidInputException;
import io.sluice.pep.client.ClientConfig;
import io.sluice.tls.grpc.GrpcTransport;
import org.jspecify.annotations.Nullable;

/**
 * Where an {@link ActorRouter} asks, and the limits that it keeps.
 *
 * @param ateApi Substrate's control plane, which serves {@code ResumeActor}
 * @param edges the edges that keep entries right, if any. Of its limits, only the staleness bound applies
 * @param cache whether anything is stored or subscribed to
 * @param maxEntries how many Actors are cached, and so subscribed to
 * @param parkingSlots how many requests may wait for a resume to be retried; zero turns parking off
 */
public record RoutingConfig(
        HostAndPort ateApi,
        GrpcTransport transport,
        @Nullable ClientConfig edges,
        boolean cache,
        int maxEntries,
        int parkingSlots) {
    public static final int DEFAULT_MAX_ENTRIES = 100_000;

    /** As in Substrate's router. */
    public static final int DEFAULT_PARKING_SLOTS = 1024;

    public RoutingConfig {
        if (!ateApi.hasPort()) {
            throw new InvalidInputException("ate-api", quote(ateApi.toString()) + " must be written <host>:<port>");
        }
        if (maxEntries < 1) {
            throw new InvalidInputException("max-entries", "must be at least 1");
        }
        if (parkingSlots < 0) {
            throw new InvalidInputException("parking", "must be a number of slots, or 0 for no parking");
        }
    }

    public static RoutingConfig of(HostAndPort ateApi, GrpcTransport transport) {
        return new RoutingConfig(ateApi, transport, null, true, DEFAULT_MAX_ENTRIES, DEFAULT_PARKING_SLOTS);
    }

    public RoutingConfig withEdges(ClientConfig edges) {
        return new RoutingConfig(ateApi, transport, edges, cache, maxEntries, parkingSlots);
    }

    public RoutingConfig withCache(boolean cache) {
        return new RoutingConfig(ateApi, transport, edges, cache, maxEntries, parkingSlots);
    }

    public RoutingConfig withMaxEntries(int maxEntries) {
        return new RoutingConfig(ateApi, transport, edges, cache, maxEntries, parkingSlots);
    }

    public RoutingConfig withParking(int parkingSlots) {
        return new RoutingConfig(ateApi, transport, edges, cache, maxEntries, parkingSlots);
    }
}
