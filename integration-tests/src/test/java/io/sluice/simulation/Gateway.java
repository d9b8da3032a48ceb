package io.sluice.simulation;

import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.sluice.api.name.ActorIdentity;
import io.sluice.api.xds.Positions;
import io.sluice.pep.client.Admission;
import io.sluice.pep.client.ClientLimits;
import io.sluice.pep.client.Lease;
import io.sluice.pep.client.PolicyCache;
import io.sluice.pep.client.Refusal;
import io.sluice.pep.client.Revocation;
import io.sluice.pep.client.stream.EdgeSession;
import io.sluice.pep.client.stream.EdgeTransport;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** The real {@link EdgeSession} and {@link PolicyCache}, with a cache so small that it evicts all the time. */
final class Gateway implements EdgeTransport {
    static final long MAX_STALENESS_MILLIS = 4_000;
    static final long GRANT_WAIT_MILLIS = 100;

    final Clock.Node node;
    final int maxEntries;
    final Witness witness = new Witness();
    final List<Tunnel> waiting = new ArrayList<>();
    final List<Tunnel> open = new ArrayList<>();

    private final Cluster cluster;
    private final String name;
    private final EdgeSession session;
    private final PolicyCache policies;
    private final Gauge entries;
    private int edge;
    private Link link;

    Gateway(Cluster cluster, String name) {
        this.cluster = cluster;
        this.name = name;
        node = cluster.clock.newNode();
        maxEntries = cluster.dice.between(1, 4);
        edge = cluster.dice.below(cluster.edges.size());
        ClientLimits limits = ClientLimits.DEFAULT
                .withMaxStaleness(Duration.ofMillis(MAX_STALENESS_MILLIS))
                .withGrantWait(Duration.ofMillis(GRANT_WAIT_MILLIS))
                .withMaxEntries(cluster.sabotage == Sabotage.LIFT_THE_CACHE_LIMIT ? Integer.MAX_VALUE : maxEntries);
        SimpleMeterRegistry meters = new SimpleMeterRegistry();
        session = new EdgeSession(node, this, cluster.dice.generator(), limits.maxStaleness(), meters);
        policies = new PolicyCache(session, limits, meters);
        entries = meters.get("sluice.client.entries").gauge();
    }

    void start() {
        Dice dice = cluster.dice;
        session.start();
        int longTunnelOdds = dice.between(2, 20);
        cluster.repeat(
                dice.between(150, 900),
                () -> visit(cluster.producers.anyActor(), dice.below(dice.oneIn(longTunnelOdds) ? 20_000 : 200)));
    }

    /** An Actor opens a tunnel, uses it once, and closes it. */
    void visit(ActorIdentity actor, int lifeMillis) {
        node.execute(() -> {
            Tunnel tunnel = request(actor);
            node.after(cluster.dice.between(0, lifeMillis), () -> use(tunnel));
            node.after(lifeMillis, () -> close(tunnel));
        });
    }

    /** The current stream, or the last one. */
    Link link() {
        return link;
    }

    int entryCount() {
        return (int) entries.value();
    }

    boolean isReady() {
        return session.isReady();
    }

    Tunnel request(ActorIdentity actor) {
        Tunnel tunnel = new Tunnel(this, actor, cluster.clock.now());
        waiting.add(tunnel);
        if (cluster.sabotage == Sabotage.PREFETCH) {
            var _ = policies.acquire(cluster.producers.anyActor(), cause -> {});
        }
        ActorIdentity key =
                cluster.sabotage == Sabotage.IGNORE_THE_UID ? cluster.producers.latestNamesake(actor) : actor;
        CompletableFuture<Admission> admission = policies.acquire(key, cause -> cut(tunnel, cause));
        if (!admission.isDone()) {
            cluster.tell(observer -> observer.missed(tunnel));
        }
        admission.thenAccept(answer -> answer(tunnel, answer)).exceptionally(cluster::fail);
        return tunnel;
    }

    void close(Tunnel tunnel) {
        if (waiting.contains(tunnel)) {
            node.after(100, () -> close(tunnel));
        } else if (open.remove(tunnel)) {
            ((Lease) tunnel.admission).close();
        }
    }

    void noteProofs() {
        open.forEach(Tunnel::noteProof);
    }

    @Override
    public EdgeTransport.Stream open(Positions presented, Listener listener) {
        link = new Link(cluster, this, cluster.edges.get(edge), presented, listener);
        return link;
    }

    @Override
    public void leaveEdge() {
        edge = (edge + 1) % cluster.edges.size();
        cluster.tally.count(Tally.Event.FAIL_OVER);
    }

    @Override
    public String toString() {
        return name;
    }

    private void answer(Tunnel tunnel, Admission admission) {
        waiting.remove(tunnel);
        tunnel.admission = admission;
        if (admission instanceof Lease lease) {
            Answer basis = tunnel.latestAnswer();
            tunnel.hosts = cluster.oracle.allowedHosts(tunnel.actor.name(), lease.policy());
            tunnel.grant = basis == null ? null : cluster.oracle.at(tunnel.actor, basis.position());
            tunnel.noteProof();
            open.add(tunnel);
            cluster.tell(observer -> observer.admitted(tunnel));
        } else {
            cluster.tell(observer -> observer.refused(tunnel, (Refusal) admission));
        }
    }

    private void use(Tunnel tunnel) {
        if (tunnel.admission instanceof Lease lease && lease.isValid()) {
            cluster.tell(observer -> observer.used(tunnel));
        }
    }

    private void cut(Tunnel tunnel, Revocation cause) {
        open.remove(tunnel);
        cluster.tell(observer -> observer.cut(tunnel, cause));
    }
}
