package io.sluice.resolver;

import com.google.protobuf.InvalidProtocolBufferException;
import io.sluice.api.name.ActorIdentity;
import io.sluice.api.name.ActorName;
import io.sluice.api.name.Uid;
import io.sluice.events.ActorState;
import io.sluice.events.DocumentChange;
import io.sluice.events.Lifecycle;
import io.sluice.events.Mutation;
import io.sluice.events.Provenance;
import io.sluice.events.SharedMutation;
import io.sluice.events.Worker;
import io.sluice.proto.effective.EffectiveRecord;
import io.sluice.proto.substrate.EgressRule;
import io.sluice.proto.substrate.HttpRule;
import io.sluice.proto.v1.EffectiveEgressPolicy;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.stream.Stream;

/** Makes the mutations of one Actor. Its documents have one {@code http} rule for each host. */
public record Sample(ActorIdentity identity, Instant createdAt, Instant madeAt) {
    /** Recent enough that a real broker's log time does not make these mutations late. */
    @SuppressWarnings("TimeInStaticInitializer") // Any time of this run will do, as long as it stays the same.
    public static final Instant START = Instant.now().truncatedTo(ChronoUnit.SECONDS);

    public static final String INVALID_HOST = "Not A Host";

    public static Sample named(String name) {
        return new Sample(new ActorIdentity(ActorName.parse(name), new Uid("first")), START, START);
    }

    public static DocumentChange document(String name, long version, String... hosts) {
        return DocumentChange.put(name, new Uid(name + "-uid"), START, version, rules(hosts));
    }

    public static DocumentChange deletion(String name, long version) {
        return DocumentChange.delete(name, new Uid(name + "-uid"), START, version);
    }

    public static List<EgressRule> rules(String... hosts) {
        return Stream.of(hosts)
                .map(host -> EgressRule.newBuilder()
                        .setHttp(HttpRule.newBuilder().addHostnames(host))
                        .build())
                .toList();
    }

    public static List<EgressRule> rulesOf(EffectiveRecord record) {
        try {
            return EffectiveEgressPolicy.parseFrom(record.getPolicy()).getRulesList();
        } catch (InvalidProtocolBufferException e) {
            throw new AssertionError(e);
        }
    }

    public static List<String> hosts(List<EgressRule> rules) {
        return rules.stream().map(rule -> rule.getHttp().getHostnames(0)).toList();
    }

    public static SharedMutation shared(String atespace, Instant madeAt, DocumentChange... documents) {
        return new SharedMutation(atespace, List.of(documents), new Provenance("test", "ada", madeAt));
    }

    public ActorName name() {
        return identity.name();
    }

    public Sample namesake(String uid, long createdSecondsLater) {
        return new Sample(new ActorIdentity(name(), new Uid(uid)), createdAt.plusSeconds(createdSecondsLater), madeAt);
    }

    public Sample at(Instant time) {
        return new Sample(identity, createdAt, time);
    }

    public Mutation state(long version, ActorState state, DocumentChange... documents) {
        return mutation(new Lifecycle(version, state, null), documents);
    }

    public Mutation on(String worker, long version, ActorState state, DocumentChange... documents) {
        return mutation(new Lifecycle(version, state, new Worker(worker, "")), documents);
    }

    /** Running, with a first version of the default document that allows {@code host}. */
    public Mutation granted(String host) {
        return state(1, ActorState.RUNNING, document("default", 1, host));
    }

    public Mutation put(DocumentChange... documents) {
        return mutation(null, documents);
    }

    public Mutation mutation(Lifecycle lifecycle, DocumentChange... documents) {
        return new Mutation(identity, createdAt, lifecycle, List.of(documents), new Provenance("test", "ada", madeAt));
    }
}
