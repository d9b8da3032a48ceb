package io.sluice.events;

import static io.sluice.events.Samples.ACTOR;
import static io.sluice.events.Samples.CREATED;
import static io.sluice.events.Samples.PROVENANCE;
import static io.sluice.events.Samples.RULES;
import static io.sluice.events.Samples.document;
import static io.sluice.events.Samples.mutation;
import static io.sluice.events.Samples.rule;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import io.sluice.api.InvalidInputException;
import io.sluice.api.name.Uid;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class MutationsTest {
    private static final Uid UID = new Uid("d2");

    static Stream<Mutation> valid() {
        return Stream.of(
                Samples.FULL,
                mutation(null),
                mutation(null, DocumentChange.delete("default", UID, CREATED, 2), document("default", RULES)),
                on("worker-3.pool.svc", ""),
                on("fd00::7", ""),
                on("[fd00::7]:8443", ""));
    }

    static Stream<Arguments> invalid() {
        return Stream.of(
                arguments("created_at", new Mutation(ACTOR, Instant.MAX, null, List.of(), PROVENANCE)),
                arguments("provenance.source", from(new Provenance("My API", "", CREATED))),
                arguments("provenance.author", from(new Provenance("api", "two\nlines", CREATED))),
                arguments("provenance.author", from(new Provenance("api", "x".repeat(257), CREATED))),
                arguments("provenance.time", from(new Provenance("api", "", Instant.EPOCH.minusSeconds(1)))),
                arguments("lifecycle.version", mutation(new Lifecycle(0, ActorState.RUNNING, null))),
                arguments("lifecycle.worker.address", on("", "")),
                arguments("lifecycle.worker.address", on("http://worker", "")),
                arguments("lifecycle.worker.address", on("worker:70000", "")),
                arguments("lifecycle.worker.spiffe_id", on("worker", "worker-3")),
                arguments("documents[0].name", mutation(null, document("Default", RULES))),
                arguments("documents[1].name", mutation(null, document("a", RULES), document("a", List.of()))),
                arguments("documents[0].version", mutation(null, DocumentChange.delete("a", UID, CREATED, 0))),
                arguments("documents[0].created_at", mutation(null, DocumentChange.delete("a", UID, Instant.MIN, 1))),
                arguments("documents[0].rules", mutation(null, new DocumentChange("a", UID, CREATED, 1, true, RULES))),
                arguments(
                        "documents[0].rules[0].http.hostnames[0]",
                        mutation(null, document("a", List.of(rule("http { hostnames: 'a b' }"))))));
    }

    @ParameterizedTest
    @MethodSource("valid")
    void aValidMutationPasses(Mutation mutation) {
        assertThatCode(() -> Mutations.validate(mutation)).doesNotThrowAnyException();
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource("invalid")
    void aFaultIsNamedByItsField(String field, Mutation mutation) {
        assertThatThrownBy(() -> Mutations.validate(mutation))
                .isInstanceOf(InvalidInputException.class)
                .hasMessageStartingWith(field + ": ");
    }

    private static Mutation on(String address, String spiffeId) {
        return mutation(new Lifecycle(1, ActorState.RUNNING, new Worker(address, spiffeId)));
    }

    private static Mutation from(Provenance provenance) {
        return new Mutation(ACTOR, CREATED, null, List.of(), provenance);
    }
}
