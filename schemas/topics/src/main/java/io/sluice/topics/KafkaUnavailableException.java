package io.sluice.topics;

import com.google.common.base.Throwables;
import org.apache.kafka.common.errors.TimeoutException;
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
        Throwable root = Throwables.getRootCause(failure);
        String message = root.getMessage() == null ? root.toString() : root.getMessage();
        String reason = root instanceof TimeoutException
                ? "no answer in time"
                : message.lines().findFirst().orElse("");
        return new KafkaUnavailableException(
                "cannot " + action + " on Kafka at " + settings.bootstrapServers() + ": " + reason, failure);
    }
}
