package io.sluice.topics;

import com.google.common.base.Throwables;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.RetriableException;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.jspecify.annotations.Nullable;

/** Kafka cannot be reached, refuses us, or lacks a topic. The message is one line that names the cause. */
public final class KafkaUnavailableException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    public KafkaUnavailableException(String message) {
        super(message);
    }

    public KafkaUnavailableException(String message, @Nullable Throwable cause) {
        super(message, cause);
    }

    /** Explains a client's failure to do {@code action}, which reads like "create the topics". */
    public static KafkaUnavailableException of(KafkaSettings settings, String action, Throwable failure) {
        String reason = explain(Throwables.getRootCause(failure));
        return new KafkaUnavailableException(
                "cannot " + action + " on Kafka at " + settings.bootstrapServers() + ": " + reason, failure);
    }

    /** Whether asking again may get an answer. */
    public boolean isPassing() {
        return getCause() instanceof RetriableException;
    }

    private static String explain(Throwable root) {
        if (root instanceof TimeoutException) {
            return "no answer in time";
        }
        if (root instanceof UnknownTopicOrPartitionException) {
            return "the topic does not exist; run `sluice topics`";
        }
        String message = root.getMessage() == null ? root.toString() : root.getMessage();
        String reason = message.lines().findFirst().orElse("");
        return root instanceof AuthorizationException
                ? reason + " (grant the ACLs that `sluice topics --print` lists)"
                : reason;
    }
}
