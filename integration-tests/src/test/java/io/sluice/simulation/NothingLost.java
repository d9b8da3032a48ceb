package io.sluice.simulation;

import com.google.protobuf.InvalidProtocolBufferException;
import io.sluice.api.name.ActorName;
import io.sluice.edge.stream.Snapshot;
import io.sluice.proto.effective.EffectiveRecord;
import io.sluice.proto.v1.EffectiveEgressPolicy;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;

/** What the resolver has published, and what each edge serves, reflects every record below its position. */
final class NothingLost implements Observer {
    private final Cluster cluster;
    private final IdentityHashMap<EffectiveRecord, List<String>> parsed = new IdentityHashMap<>();

    NothingLost(Cluster cluster) {
        this.cluster = cluster;
    }

    @Override
    public void committed(int partition, long position, Map<ActorName, EffectiveRecord> published) {
        for (ActorSource source : cluster.producers.sources) {
            if (source.partition == partition) {
                compare("the resolver", source.name, position, published.get(source.name));
            }
        }
    }

    @Override
    public void served(SimulatedEdge edge) {
        Snapshot store = edge.serving();
        for (ActorSource source : cluster.producers.sources) {
            compare(edge, source.name, store.log().partition(source.partition).position(), store.read(source.name));
        }
    }

    private void compare(Object holder, ActorName name, long position, EffectiveRecord record) {
        Grant expected = cluster.oracle.at(name, position);
        boolean grants = record != null && !record.getGeneration().isEmpty();
        boolean agrees = expected == null
                ? !grants
                : grants
                        && record.getUid().equals(expected.actor().value())
                        && hostsIn(record).equals(expected.hosts());
        if (!agrees) {
            throw new Violation(
                    this,
                    "%s has %s for %s at position %d, where the log gives %s"
                            .formatted(holder, grants ? hostsIn(record) : "nothing", name, position, expected));
        }
    }

    private List<String> hostsIn(EffectiveRecord record) {
        return parsed.computeIfAbsent(record, NothingLost::parse);
    }

    private static List<String> parse(EffectiveRecord record) {
        try {
            return EffectiveEgressPolicy.parseFrom(record.getPolicy()).getRulesList().stream()
                    .map(rule -> rule.getHttp().getHostnames(0))
                    .toList();
        } catch (InvalidProtocolBufferException e) {
            throw new AssertionError("the resolver wrote an unreadable policy", e);
        }
    }
}
