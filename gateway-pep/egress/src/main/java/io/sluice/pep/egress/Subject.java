package io.sluice.pep.egress;

import io.sluice.api.name.ActorIdentity;
import io.sluice.api.name.Generation;
import io.sluice.api.rule.Host;
import io.sluice.api.rule.Match;
import org.jspecify.annotations.Nullable;

/** As much as is known about whom and what a decision concerns. The port is 0, and the rule -1, while unknown. */
record Subject(
        @Nullable ActorIdentity actor,
        @Nullable Generation generation,
        @Nullable Host host,
        int port,
        int rule) {
    static final Subject UNKNOWN = of(null, 0);

    static Subject of(@Nullable ActorIdentity actor, int port) {
        return new Subject(actor, null, null, port, -1);
    }

    Subject under(Generation inForce) {
        return new Subject(actor, inForce, host, port, rule);
    }

    Subject to(@Nullable Host destination) {
        return new Subject(actor, generation, destination, port, rule);
    }

    Subject by(Match match) {
        return new Subject(actor, generation, host, port, match.rule());
    }
}
