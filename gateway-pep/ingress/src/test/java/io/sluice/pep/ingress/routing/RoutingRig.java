package io.sluice.pep.ingress.routing;

import static org.assertj.core.api.Assertions.assertThat;

import io.envoyproxy.envoy.service.discovery.v3.DeltaDiscoveryRequest;
import io.envoyproxy.envoy.service.discovery.v3.DeltaDiscoveryResponse;
import io.grpc.Status;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.sluice.api.name.ActorName;
import io.sluice.api.xds.Positions;
import io.sluice.api.xds.ResourceTypes;
import io.sluice.pep.client.BindingWatch;
import io.sluice.pep.client.stream.EdgeSession;
import io.sluice.pep.client.stream.EdgeTransport;
import io.sluice.pep.testing.Meters;
import io.sluice.proto.substrate.ResumeActorResponse;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;

/** The real slow path, cache and edge session on a manual clock, with the test as ate-api and as the edge. */
final class RoutingRig implements EdgeTransport, EdgeTransport.Stream {
    static final Duration MAX_STALENESS = Duration.ofSeconds(60);

    record Call(ActorName actor, long atMillis, CompletableFuture<ResumeActorResponse> answer) {}

    final ManualLoop loop = new ManualLoop();
    final List<Call> calls = new ArrayList<>();

    /** The bindings that the present stream is subscribed to. */
    final Set<ActorName> subscribed = new HashSet<>();

    final BindingCache cache;
    final Resumer resumer;

    private final SimpleMeterRegistry meters = new SimpleMeterRegistry();
    private Listener stream;

    RoutingRig() {
        this(100, ResumeLimits.of(1024));
    }

    RoutingRig(int maxEntries, ResumeLimits limits) {
        EdgeSession session = new EdgeSession(loop, this, new Random(1), MAX_STALENESS, meters);
        cache = new BindingCache(loop, BindingWatch.on(session, MAX_STALENESS), maxEntries, meters);
        resumer = new Resumer(loop, this::record, cache, limits, new Random(1), meters);
        session.start();
        send(Samples.progress(millis()));
    }

    long millis() {
        return loop.now().wallMillis();
    }

    CompletableFuture<Binding> resolve(ActorName actor) {
        CompletableFuture<Binding> answer = resumer.resume(actor);
        loop.pass(0);
        return answer;
    }

    Call lastCall() {
        return calls.getLast();
    }

    void answer(Call call, ResumeActorResponse response) {
        call.answer().complete(response);
        loop.pass(0);
    }

    void answer(Binding binding) {
        answer(lastCall(), Samples.resumed(binding));
    }

    void fail(Status status) {
        lastCall().answer().completeExceptionally(status.asRuntimeException());
        loop.pass(0);
    }

    /** A whole resume that returns {@code binding}. */
    void resume(Binding binding) {
        CompletableFuture<Binding> resolved = resolve(binding.actor());
        answer(binding);
        assertThat(resolved).isCompletedWithValue(binding);
    }

    void show(Binding binding) {
        send(Samples.update(binding.actor(), Samples.sent(binding)));
    }

    void withdraw(ActorName actor) {
        send(Samples.removal(actor));
    }

    void send(DeltaDiscoveryResponse response) {
        if (stream != null) {
            stream.onResponse(response);
        }
        loop.pass(0);
    }

    /** Lets time pass with an edge that reports each second that it is current. */
    void passHealthy(long seconds) {
        for (long i = 0; i < seconds; i++) {
            loop.pass(1_000);
            send(Samples.progress(millis()));
        }
    }

    /** Replaces the stream with one that has answered no name yet. */
    void reconnect() {
        if (stream != null) {
            stream.onClosed("cut by the test");
        }
        while (stream == null) {
            loop.pass(10);
        }
        send(Samples.progress(millis()));
    }

    int metric(String name, String... tags) {
        return (int) Meters.read(meters, "sluice.ingress." + name, tags);
    }

    int evictions(String cause) {
        return metric("cache.evictions", "cause", cause);
    }

    @Override
    public Stream open(Positions presented, Listener listener) {
        stream = listener;
        return this;
    }

    @Override
    public void leaveEdge() {
        subscribed.clear();
    }

    @Override
    public void send(DeltaDiscoveryRequest request) {
        if (request.getTypeUrl().equals(ResourceTypes.BINDING)) {
            request.getResourceNamesUnsubscribeList().forEach(name -> subscribed.remove(ActorName.parse(name)));
            request.getResourceNamesSubscribeList().forEach(name -> subscribed.add(ActorName.parse(name)));
        }
    }

    @Override
    public void cancel() {
        stream = null;
    }

    private CompletableFuture<ResumeActorResponse> record(ActorName actor) {
        calls.add(new Call(actor, millis(), new CompletableFuture<>()));
        return lastCall().answer();
    }
}
