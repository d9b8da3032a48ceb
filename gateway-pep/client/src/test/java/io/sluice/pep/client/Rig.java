package io.sluice.pep.client;

import io.envoyproxy.envoy.service.discovery.v3.DeltaDiscoveryRequest;
import io.envoyproxy.envoy.service.discovery.v3.DeltaDiscoveryResponse;
import io.envoyproxy.envoy.service.discovery.v3.Resource;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.sluice.api.name.ActorIdentity;
import io.sluice.api.xds.Positions;
import io.sluice.api.xds.ResourceTypes;
import io.sluice.pep.client.stream.EdgeSession;
import io.sluice.pep.client.stream.EdgeTransport;
import io.sluice.pep.testing.Meters;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;

/** The real session and cache on a fake loop, with the test in the edge's place. */
final class Rig implements EdgeTransport {
    final FakeLoop loop = new FakeLoop();
    final SimpleMeterRegistry meters = new SimpleMeterRegistry();
    final List<FakeStream> streams = new ArrayList<>();
    final EdgeSession session;
    final PolicyCache cache;
    final BindingWatch bindings;
    int edgesLeft;

    /** The position that the edge's answers reflect, in both partitions. */
    long offset = 10;

    Rig(ClientLimits limits, long seed) {
        session = new EdgeSession(loop, this, new Random(seed), limits.maxStaleness(), meters);
        cache = new PolicyCache(session, limits, meters);
        bindings = BindingWatch.on(session, limits.maxStaleness());
        session.start();
    }

    static Rig connected() {
        return connected(ClientLimits.DEFAULT);
    }

    static Rig connected(ClientLimits limits) {
        Rig rig = new Rig(limits, 1);
        rig.progress();
        return rig;
    }

    @Override
    public Stream open(Positions presented, Listener listener) {
        streams.add(new FakeStream(presented, listener));
        return stream();
    }

    @Override
    public void leaveEdge() {
        edgesLeft++;
    }

    FakeStream stream() {
        return streams.getLast();
    }

    long wall() {
        return loop.now().wallMillis();
    }

    Request acquire(ActorIdentity actor) {
        Request request = Request.to(cache, actor);
        loop.run();
        return request;
    }

    /** Misses on {@code actor}, and has the edge answer with {@code generation}. */
    Request grant(ActorIdentity actor, String generation) {
        Request request = acquire(actor);
        push(Wire.policy(actor, generation));
        return request;
    }

    void receive(DeltaDiscoveryResponse response) {
        if (stream().open) {
            stream().listener.onResponse(response);
        }
        loop.run();
    }

    void push(Resource... resources) {
        receive(Wire.policies(Wire.at(offset), resources));
    }

    void remove(ActorIdentity actor) {
        receive(Wire.removal(Wire.at(offset), actor));
    }

    void progress() {
        progress(wall(), wall());
    }

    void progress(long... completeUntilMillis) {
        receive(Wire.progress(Wire.at(offset), completeUntilMillis));
    }

    /** Lets time pass, and runs {@code edge} after each second. */
    void everySecond(int seconds, Runnable edge) {
        for (int i = 0; i < seconds; i++) {
            loop.advance(1_000);
            edge.run();
        }
    }

    /** Breaks the stream, and returns how many milliseconds the client took to open another. */
    long cutStream() {
        stream().open = false;
        stream().listener.onClosed("cut by the test");
        return awaitStream();
    }

    long awaitStream() {
        long millis = 0;
        for (; !stream().open && millis < 10_000; millis++) {
            loop.advance(1);
        }
        return millis;
    }

    double metric(String name, String... tags) {
        return Meters.read(meters, "sluice.client." + name, tags);
    }

    static final class FakeStream implements Stream {
        final Positions presented;
        final Listener listener;
        final List<DeltaDiscoveryRequest> requests = new ArrayList<>();
        boolean open = true;

        FakeStream(Positions presented, Listener listener) {
            this.presented = presented;
            this.listener = listener;
        }

        @Override
        public void send(DeltaDiscoveryRequest request) {
            requests.add(request);
        }

        @Override
        public void cancel() {
            open = false;
        }

        DeltaDiscoveryRequest lastRequest() {
            return requests.getLast();
        }

        List<DeltaDiscoveryRequest> policyRequests() {
            return requests.stream()
                    .filter(request -> request.getTypeUrl().equals(ResourceTypes.POLICY))
                    .toList();
        }

        List<ActorIdentity> subscribed() {
            return policyRequests().stream()
                    .flatMap(request -> request.getResourceNamesSubscribeList().stream())
                    .map(ActorIdentity::parse)
                    .toList();
        }

        List<ActorIdentity> unsubscribed() {
            return policyRequests().stream()
                    .flatMap(request -> request.getResourceNamesUnsubscribeList().stream())
                    .map(ActorIdentity::parse)
                    .toList();
        }
    }
}
