package io.sluice.pep.egress;

import io.sluice.api.rule.Host;
import io.sluice.pep.client.Revocation;
import io.sluice.pep.egress.EgressMetrics.Stage;
import io.sluice.pep.egress.audit.AuditRecord;
import java.time.Clock;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Counts each decision and cut, and writes its audit record, so that the two never disagree. Safe for any thread. */
record Ledger(EgressMetrics metrics, Consumer<AuditRecord> audit, Clock clock) {
    void allowed(Stage stage, Subject subject) {
        record(stage, EgressMetrics.ALLOWED, subject, null);
        metrics.allowed(stage);
    }

    void denied(Stage stage, Subject subject, DeniedException denial) {
        denied(stage, subject, denial.denial(), denial.reason());
    }

    void denied(Stage stage, Subject subject, Denial denial, @Nullable String reason) {
        record(stage, EgressMetrics.tag(denial), subject, reason);
        metrics.denied(stage, denial);
    }

    void cut(Subject subject, Revocation cause) {
        String reason = switch (cause) {
            case REPLACED -> "another generation took its place";
            case REMOVED -> "the Actor has stopped running, or has no policy left";
            case UNREADABLE -> "the next generation could not be read";
            case STALE -> "the policy could not be proved current";
            case SHUTDOWN -> "the gateway is stopping";
        };
        record(null, EgressMetrics.tag(cause), subject, reason);
        metrics.cut(cause);
    }

    void cutForIdling(Subject subject) {
        record(null, EgressMetrics.IDLE, subject, "nothing moved for too long");
        metrics.cutForIdling();
    }

    /** A cut has no stage. */
    private void record(@Nullable Stage stage, String outcome, Subject subject, @Nullable String reason) {
        Host host = subject.host();
        audit.accept(new AuditRecord(
                clock.instant(),
                stage == null ? "cut" : "decision",
                stage == null ? null : EgressMetrics.tag(stage),
                outcome,
                subject.actor(),
                subject.generation(),
                host == null ? null : host.name(),
                subject.port(),
                subject.rule(),
                reason));
    }
}
