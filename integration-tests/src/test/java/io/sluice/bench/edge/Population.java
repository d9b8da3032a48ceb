package io.sluice.bench.edge;

import io.sluice.api.name.ActorIdentity;
import io.sluice.api.name.ActorName;
import io.sluice.api.name.Uid;
import io.sluice.proto.effective.EffectiveRecord;
import io.sluice.proto.substrate.Ports;
import io.sluice.proto.v1.ActorBinding;
import io.sluice.proto.v1.EffectiveEgressPolicy;
import java.util.HexFormat;
import java.util.List;
import java.util.SplittableRandom;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;

/** Running Actors, by number. Neighbours in number are far apart by name, and no two have the same policy. */
final class Population {
    /** With these a policy takes about 300 bytes. */
    static final int USUAL_RULES = 7;

    private static final int ATESPACES = 1000;
    private static final HexFormat HEX = HexFormat.of();
    private static final Ports HTTPS_PORT = Ports.newBuilder().addNumbers(443).build();
    private static final AtomicInteger REVISIONS = new AtomicInteger();

    private Population() {}

    /** Its text has 61 characters. */
    static ActorIdentity identity(int actor) {
        SplittableRandom random = new SplittableRandom(actor);
        // An odd multiplier gives every number a name of its own.
        String name = "agent-" + HEX.toHexDigits(actor * 0x9E3779B1);
        return new ActorIdentity(
                new ActorName("team-" + (ATESPACES + random.nextInt(ATESPACES)), name),
                new Uid(new UUID(random.nextLong(), random.nextLong()).toString()));
    }

    static String resourceName(int actor) {
        return identity(actor).toString();
    }

    static List<String> resourceNames(int from, int to) {
        return IntStream.range(from, to).mapToObj(Population::resourceName).toList();
    }

    /** A record that the Actor has not had before. */
    static EffectiveRecord revise(int actor, int rules) {
        return record(actor, REVISIONS.incrementAndGet(), rules);
    }

    static EffectiveRecord original(int actor) {
        return record(actor, 0, USUAL_RULES);
    }

    /** What the resolver would write for an Actor that has a worker. Each revision has another policy. */
    private static EffectiveRecord record(int actor, int revision, int rules) {
        SplittableRandom random = new SplittableRandom((long) (revision + 1) << Integer.SIZE | actor);
        EffectiveEgressPolicy.Builder policy = EffectiveEgressPolicy.newBuilder();
        for (int rule = 0; rule < rules; rule++) {
            policy.addRulesBuilder()
                    .getHttpsBuilder()
                    .addHostnames("api-" + HEX.toHexDigits(random.nextInt()) + ".region.example.test")
                    .setPorts(HTTPS_PORT);
        }
        String uid = identity(actor).uid().value();
        return EffectiveRecord.newBuilder()
                .setUid(uid)
                .setGeneration(HEX.toHexDigits(random.nextLong()) + HEX.toHexDigits(random.nextLong()))
                .setPolicy(policy.build().toByteString())
                .setBinding(ActorBinding.newBuilder()
                        .setActorUid(uid)
                        .setActorVersion(1)
                        .setWorkerAddress("10.0." + random.nextInt(256) + "." + random.nextInt(256))
                        .setWorkerSpiffeId("spiffe://sluice.test/worker"))
                .build();
    }
}
