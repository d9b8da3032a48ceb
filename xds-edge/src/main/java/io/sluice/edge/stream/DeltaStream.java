package io.sluice.edge.stream;

import static io.sluice.api.InvalidInputException.quote;

import io.envoyproxy.envoy.service.discovery.v3.DeltaDiscoveryRequest;
import io.sluice.api.InvalidInputException;
import io.sluice.api.xds.Nonce;
import io.sluice.api.xds.ResourceTypes;
import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One client's Delta xDS stream. Confined to the hub's thread.
 *
 * <p>A stream is open until the client, a fault of the client's, or the hub closes it; after that every call does
 * nothing. ACKs and NACKs go into its {@link Ledger} and change nothing that is sent: a NACK is never answered,
 * because the same version would only be refused again.
 */
public final class DeltaStream {
    private static final Logger LOG = LoggerFactory.getLogger(DeltaStream.class);
    private static final Duration PROGRESS_INTERVAL = Duration.ofSeconds(1);
    private static final int MAX_NODE_CHARS = 128;
    private static final int MAX_NACK_CHARS = 256;

    private final StreamHub hub;
    private final Client client;
    private final Transport transport;
    private final Outbox outbox;
    private final Ledger ledger;
    // A type is absent until its first request.
    private final Map<WatchIndex, Map<String, Subscription>> subscriptions = new LinkedHashMap<>();
    private String node = "";
    private int nameCount;
    private boolean closed;
    private boolean flushScheduled;
    private boolean wantsProgress;
    private boolean progressResting;
    private boolean nackLogged;

    DeltaStream(StreamHub hub, Client client, Transport transport) {
        this.hub = hub;
        this.client = client;
        this.transport = transport;
        this.ledger = new Ledger(hub.scheduler());
        this.outbox = new Outbox(
                transport, ledger, client, hub.snapshot().log(), hub.limits().batchBytes());
    }

    public void onRequest(DeltaDiscoveryRequest request) {
        if (node.isEmpty()) {
            node = shorten(request.getNode().getId(), MAX_NODE_CHARS);
        }
        WatchIndex index = closed ? null : admit(request);
        if (index == null) {
            return;
        }
        if (request.hasErrorDetail()) {
            reportNack(request);
        }
        if (!request.getResponseNonce().isEmpty()) {
            takeAnswer(request);
        }
        Map<String, String> brought =
                subscriptions.containsKey(index) ? Map.of() : request.getInitialResourceVersionsMap();
        Map<String, Subscription> held = subscriptions.computeIfAbsent(index, type -> new HashMap<>());
        int asked = request.getResourceNamesSubscribeCount();
        // Subscribing comes first so that a name in both lists, which is how ztunnel declines a wildcard, ends unheld.
        for (String name : request.getResourceNamesSubscribeList()) {
            subscribe(index, held, name, brought.get(name), asked);
        }
        if (asked > 0) {
            outbox.countSubscribe(index.typeUrl());
        }
        for (String name : request.getResourceNamesUnsubscribeList()) {
            unsubscribe(index, held, name);
        }
        hub.metrics().subscribed(index.typeUrl(), asked);

        StreamLimits limits = hub.limits();
        if (nameCount > limits.namesPerStream()) {
            close(CloseReason.OVER_LIMIT, "a stream may hold at most " + limits.namesPerStream() + " names");
        } else {
            hub.shedNames(this);
            flush();
        }
    }

    /** Sends one batch of what the client is owed, if the transport has room, and arranges for the rest. */
    public void flush() {
        if (closed || outbox.isEmpty() || !transport.isReady()) {
            return;
        }
        outbox.sendNames(hub.snapshot());
        if (outbox.sendReport()) {
            progressResting = true;
            hub.scheduler().schedule(PROGRESS_INTERVAL, this::progressDue);
        }
        // The rest goes to the back of the line, so that a long backlog delays no other stream.
        if (!outbox.isEmpty() && !flushScheduled) {
            flushScheduled = true;
            hub.scheduler().execute(() -> {
                flushScheduled = false;
                flush();
            });
        }
    }

    /** The client has ended its side, or gone away. */
    public void onEnd() {
        close(CloseReason.FINISHED, "the client ended the stream");
    }

    void close(CloseReason reason, String message) {
        if (closed) {
            return;
        }
        closed = true;
        subscriptions.forEach((index, held) -> held.values().forEach(this::drop));
        subscriptions.clear();
        hub.remove(this);
        hub.end(client, transport, reason, message);
    }

    void changed(Subscription subscription) {
        outbox.add(subscription);
        hub.flushAfterChanges(this);
    }

    String identity() {
        return client.identity();
    }

    int nameCount() {
        return nameCount;
    }

    boolean isOpen() {
        return !closed;
    }

    String node() {
        return node;
    }

    boolean holds(Subscription subscription) {
        return subscription.equals(
                subscriptions.getOrDefault(subscription.index, Map.of()).get(subscription.watch.name));
    }

    List<Subscription> subscriptions() {
        return subscriptions.values().stream()
                .flatMap(held -> held.values().stream())
                .toList();
    }

    Ledger ledger() {
        return ledger;
    }

    StreamReport report(List<Subscription> listed) {
        return new StreamReport(
                node,
                client.spiffeId(),
                nameCount,
                ledger.unanswered(),
                ledger.nacked(),
                ledger.silentMillis(),
                listed.stream().map(each -> each.report(outbox.owes(each))).toList());
    }

    boolean isHoldingBack() {
        return outbox.isHoldingBack();
    }

    void release(LogState log) {
        outbox.release(log);
        hub.flushAfterChanges(this);
    }

    /** The index for the request's type. Returns null if the request is to be ignored, or has closed the stream. */
    private @Nullable WatchIndex admit(DeltaDiscoveryRequest request) {
        if (request.getSerializedSize() > StreamLimits.MAX_REQUEST_BYTES) {
            close(CloseReason.OVER_LIMIT, "a request may take at most " + StreamLimits.MAX_REQUEST_BYTES + " bytes");
            return null;
        }
        String typeUrl = request.getTypeUrl();
        if (typeUrl.isEmpty()) {
            close(CloseReason.MALFORMED, "type_url: every request needs one");
            return null;
        }
        WatchIndex index = hub.index(typeUrl);
        if (index == null) {
            return null;
        }
        if (!typeUrl.equals(ResourceTypes.PROGRESS) && !client.allowedTypes().contains(typeUrl)) {
            close(CloseReason.FORBIDDEN, client.identity() + " may not read " + typeUrl);
            return null;
        }
        for (String name : request.getResourceNamesSubscribeList()) {
            if (name.length() > StreamLimits.MAX_NAME_CHARS) {
                close(CloseReason.MALFORMED, quote(name) + " is over " + StreamLimits.MAX_NAME_CHARS + " characters");
                return null;
            }
        }
        return index;
    }

    private void subscribe(
            WatchIndex index, Map<String, Subscription> held, String name, @Nullable String brought, int asked) {
        if (isProgress(index, name)) {
            wantsProgress = true;
            if (!progressResting) {
                outbox.addReport(hub.snapshot().log());
            }
            return;
        }
        Subscription subscription = held.get(name);
        if (subscription == null) {
            subscription = index.subscribe(this, name, hub.snapshot().log().partitionCount());
            held.put(subscription.watch.name, subscription);
            countNames(1);
        }
        // Too long a version matches nothing, and a client that stopped reading would leave it on the heap.
        boolean plausible = brought != null && brought.length() <= StreamLimits.MAX_VERSION_CHARS;
        subscription.broughtVersion = plausible ? brought : null;
        // A name that is already held is answered again, because the client may have discarded it.
        outbox.addAsked(subscription, asked);
    }

    private void unsubscribe(WatchIndex index, Map<String, Subscription> held, String name) {
        if (isProgress(index, name)) {
            wantsProgress = false;
            outbox.dropReport();
            return;
        }
        Subscription subscription = held.remove(name);
        if (subscription != null) {
            drop(subscription);
        }
    }

    private void drop(Subscription subscription) {
        subscription.index.unsubscribe(subscription);
        outbox.remove(subscription);
        ledger.remove(subscription);
        countNames(-1);
    }

    private void countNames(int difference) {
        nameCount += difference;
        hub.countNames(this, difference);
    }

    private void progressDue() {
        progressResting = false;
        if (wantsProgress && !closed) {
            outbox.addReport(hub.snapshot().log());
            flush();
        }
    }

    private void takeAnswer(DeltaDiscoveryRequest request) {
        Nonce nonce;
        try {
            nonce = Nonce.parse(request.getResponseNonce());
        } catch (InvalidInputException notOurs) {
            // Some clients bring the last nonce of an earlier stream, which may have been to another server.
            return;
        }
        String message = request.getErrorDetail().getMessage();
        ledger.answer(nonce.response(), request.hasErrorDetail() ? shorten(message, MAX_NACK_CHARS) : null);
    }

    private static String shorten(String text, int maxChars) {
        if (text.length() <= maxChars) {
            return text;
        }
        // Half of a surrogate pair could not be encoded.
        return text.substring(0, text.offsetByCodePoints(maxChars + 1, -1)) + "...";
    }

    private void reportNack(DeltaDiscoveryRequest request) {
        hub.metrics().nacked(request.getTypeUrl());
        if (!nackLogged) {
            nackLogged = true;
            LOG.warn(
                    "{} refused a response of type {}: {}. Its further refusals are only counted",
                    client.identity(),
                    request.getTypeUrl(),
                    quote(request.getErrorDetail().getMessage()));
        }
    }

    private static boolean isProgress(WatchIndex index, String name) {
        return name.equals(ResourceTypes.PROGRESS_NAME) && index.typeUrl().equals(ResourceTypes.PROGRESS);
    }
}
