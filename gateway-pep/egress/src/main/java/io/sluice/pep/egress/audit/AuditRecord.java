package io.sluice.pep.egress.audit;

import io.sluice.api.name.ActorIdentity;
import io.sluice.api.name.Generation;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * One thing that the gateway decided, or one tunnel that it cut.
 *
 * @param event {@code decision} or {@code cut}
 * @param stage what was being decided; null for a cut
 * @param outcome a decision's outcome or a cut's cause, as the metrics spell it
 * @param port 0 if unknown
 * @param rule the deciding rule's index in the effective policy, or -1 if there is none
 */
public record AuditRecord(
        Instant time,
        String event,
        @Nullable String stage,
        String outcome,
        @Nullable ActorIdentity actor,
        @Nullable Generation generation,
        @Nullable String host,
        int port,
        int rule,
        @Nullable String reason) {}
