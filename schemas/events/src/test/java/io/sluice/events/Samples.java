package io.sluice.events;

import com.google.protobuf.TextFormat;
import io.sluice.api.name.ActorIdentity;
import io.sluice.api.name.Uid;
import io.sluice.proto.substrate.EgressRule;
import java.time.Instant;
import java.util.List;

/** Valid mutations for tests to start from. */
final class Samples {
    static final ActorIdentity ACTOR = ActorIdentity.parse("demo/agent/u1");
    static final Instant CREATED = Instant.parse("2026-03-01T10:00:00.123456Z");
    static final Provenance PROVENANCE = new Provenance("api", "Zoë", CREATED.plusSeconds(5));
    static final Lifecycle RUNNING =
            new Lifecycle(3, ActorState.RUNNING, new Worker("10.0.0.7:8443", "spiffe://test/worker"));

    /** Between them, these set every field of every rule message. */
    static final List<EgressRule> RULES = List.of(
            rule("http { hostnames: ['a.example', '*.b.example'] ports { numbers: [80, 8080] }"
                    + " effects { replace_headers { header: 'X-Key' prefix: 'Bearer '"
                    + " credential_uri: 'ate-secret://vault.example/team/key' } } }"),
            rule("https { hostnames: 'c.example' ports { numbers: 443 } effects { replace_headers { header: 'X-Jwt'"
                    + " actor_jwt { audiences: 'c' expiration_seconds: 600 } } } }"),
            rule("tls_passthrough { hostnames: '*' ports { all {} } }"));

    static final Mutation FULL =
            mutation(RUNNING, document("default", RULES), DocumentChange.delete("old", new Uid("d0"), CREATED, 9));

    private Samples() {}

    static Mutation mutation(Lifecycle lifecycle, DocumentChange... documents) {
        return new Mutation(ACTOR, CREATED, lifecycle, List.of(documents), PROVENANCE);
    }

    static DocumentChange document(String name, List<EgressRule> rules) {
        return DocumentChange.put(name, new Uid("d1"), CREATED, 1, rules);
    }

    static EgressRule rule(String text) {
        try {
            return TextFormat.parse(text, EgressRule.class);
        } catch (TextFormat.ParseException e) {
            throw new IllegalArgumentException(e);
        }
    }
}
