package io.sluice.simulation;

import com.google.protobuf.InvalidProtocolBufferException;
import io.envoyproxy.envoy.service.discovery.v3.DeltaDiscoveryResponse;
import io.sluice.api.name.ActorIdentity;
import io.sluice.api.xds.ResourceTypes;
import io.sluice.edge.stream.LogState;
import io.sluice.proto.v1.PartitionProgress;
import io.sluice.proto.v1.Progress;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Notes what one gateway has been told, from the wire and not from its client. */
final class Witness {
    private final Map<ActorIdentity, Answer> latest = new HashMap<>();
    private final long[] positions = new long[MutationLog.PARTITIONS];
    private final long[] markMillis = new long[MutationLog.PARTITIONS];

    static Progress progressIn(DeltaDiscoveryResponse response) {
        try {
            return Progress.parseFrom(response.getResources(0).getResource().getValue());
        } catch (InvalidProtocolBufferException e) {
            throw new AssertionError("an edge sent unreadable progress", e);
        }
    }

    /** The last answer about an Actor, or null if there has been none. */
    Answer latest(ActorIdentity actor) {
        return latest.get(actor);
    }

    /** The latest mark that any stream has brought. */
    long markMillis(int partition) {
        return markMillis[partition];
    }

    List<Answer> note(Link link, DeltaDiscoveryResponse response, LogState reflected) {
        List<Answer> answers = new ArrayList<>();
        if (response.getTypeUrl().equals(ResourceTypes.PROGRESS)) {
            note(link, progressIn(response));
            return answers;
        }
        response.getResourcesList().forEach(resource -> answers.add(note(link, resource.getName(), reflected)));
        response.getRemovedResourcesList().forEach(name -> answers.add(note(link, name, reflected)));
        return answers;
    }

    private void note(Link link, Progress progress) {
        for (int i = 0; i < progress.getPartitionsCount(); i++) {
            PartitionProgress partition = progress.getPartitions(i);
            positions[i] = Math.max(positions[i], partition.getPosition());
            markMillis[i] = Math.max(markMillis[i], partition.getCompleteUntilMillis());
            link.positions[i] = partition.getPosition();
            link.markMillis[i] = Math.max(link.markMillis[i], partition.getCompleteUntilMillis());
        }
    }

    private Answer note(Link link, String name, LogState reflected) {
        ActorIdentity actor = ActorIdentity.parse(name);
        int partition = MutationLog.partitionOf(actor.name());
        Answer answer = new Answer(actor, link, reflected.partition(partition).position(), positions[partition]);
        positions[partition] = Math.max(positions[partition], answer.position());
        latest.put(actor, answer);
        return answer;
    }
}
