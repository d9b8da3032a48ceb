package io.sluice.pep.client.stream;

import com.google.common.collect.Iterables;
import com.google.rpc.Code;
import com.google.rpc.Status;
import io.envoyproxy.envoy.service.discovery.v3.DeltaDiscoveryRequest;
import io.micrometer.core.instrument.Counter;
import io.sluice.api.xds.Nonce;
import io.sluice.pep.client.stream.Subscriber.Subscription;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Turns what one subscriber wants into requests on one stream, each well under gRPC's 4 MiB. Confined to the loop. */
final class Outbox {
    /** Names are at most 256 bytes, so this many take about 1 MiB. */
    private static final int NAMES_PER_REQUEST = 4096;

    /** The version map is allowed only in a type's first request, so it cannot be split. */
    private static final int FIRST_REQUEST_BYTES = 3 << 20;

    /** More than the tags and lengths of one name in both lists. */
    private static final int FRAMING_BYTES = 16;

    private final String typeUrl;
    private final EdgeTransport.Stream stream;
    private final Counter lookups;
    private Set<String> subscribes = new LinkedHashSet<>();
    private Set<String> unsubscribes = new LinkedHashSet<>();

    /** The subscribes that the edge may not have seen, oldest first, each with the number of its request. */
    private final Map<String, Long> inFlight = new LinkedHashMap<>();

    /** Until a name has been asked for, a request without one would subscribe to everything. */
    private long subscribesSent;

    Outbox(String typeUrl, EdgeTransport.Stream stream, Counter lookups) {
        this.typeUrl = typeUrl;
        this.stream = stream;
        this.lookups = lookups;
    }

    static DeltaDiscoveryRequest reply(String typeUrl, String nonce, @Nullable String fault) {
        DeltaDiscoveryRequest.Builder reply =
                DeltaDiscoveryRequest.newBuilder().setTypeUrl(typeUrl).setResponseNonce(nonce);
        if (fault != null) {
            reply.setErrorDetail(
                    Status.newBuilder().setCode(Code.INVALID_ARGUMENT_VALUE).setMessage(fault));
        }
        return reply.build();
    }

    /** Asks a new stream for everything. A name whose version does not fit is simply sent whole again. */
    void resume(List<Subscription> wanted) {
        DeltaDiscoveryRequest.Builder first = request();
        long bytes = 0;
        for (Subscription subscription : wanted) {
            String name = subscription.name();
            String version = subscription.version();
            if (version != null) {
                // A name is ASCII; a version is opaque, and a char takes at most three bytes.
                bytes += 2L * name.length() + 3L * version.length() + FRAMING_BYTES;
            }
            if (version != null && bytes <= FIRST_REQUEST_BYTES) {
                first.addResourceNamesSubscribe(name).putInitialResourceVersions(name, version);
            } else {
                subscribes.add(name);
            }
        }
        if (first.getResourceNamesSubscribeCount() > 0) {
            ask(first);
        }
        flush();
    }

    void subscribe(String name) {
        unsubscribes.remove(name);
        subscribes.add(name);
    }

    void unsubscribe(String name) {
        subscribes.remove(name);
        inFlight.remove(name);
        if (subscribesSent > 0) {
            unsubscribes.add(name);
        }
    }

    /** Unsubscribes first, so that the edge never counts more names than the cache holds. */
    void flush() {
        for (List<String> names : Iterables.partition(unsubscribes, batchSize(unsubscribes))) {
            stream.send(request().addAllResourceNamesUnsubscribe(names).build());
        }
        for (List<String> names : Iterables.partition(subscribes, batchSize(subscribes))) {
            ask(request().addAllResourceNamesSubscribe(names));
        }
        // Clearing would walk a table that stays as large as the largest batch.
        unsubscribes = new LinkedHashSet<>();
        subscribes = new LinkedHashSet<>();
    }

    /** Notes how many subscribes the edge had seen when it made a response. */
    void seenBy(Nonce nonce) {
        Iterator<Long> requests = inFlight.values().iterator();
        while (requests.hasNext() && requests.next() <= nonce.subscribesSeen()) {
            requests.remove();
        }
    }

    /**
     * Whether the edge has yet to see the latest subscribe to {@code name}. If so, news of it is left over from an
     * earlier subscription, which the edge may have ended, and progress would vouch for a name that nobody watches.
     */
    boolean isUnseen(String name) {
        return inFlight.containsKey(name) || subscribes.contains(name);
    }

    /** Sends an ACK, or a NACK if there is a {@code fault}. */
    void answer(String nonce, @Nullable String fault) {
        if (subscribesSent > 0) {
            stream.send(reply(typeUrl, nonce, fault));
        }
    }

    private static int batchSize(Set<String> names) {
        return Math.clamp(names.size(), 1, NAMES_PER_REQUEST);
    }

    private void ask(DeltaDiscoveryRequest.Builder request) {
        subscribesSent++;
        Long number = subscribesSent;
        request.getResourceNamesSubscribeList().forEach(name -> inFlight.put(name, number));
        lookups.increment(request.getResourceNamesSubscribeCount());
        stream.send(request.build());
    }

    private DeltaDiscoveryRequest.Builder request() {
        return DeltaDiscoveryRequest.newBuilder().setTypeUrl(typeUrl);
    }
}
