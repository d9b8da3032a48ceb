package io.sluice.resolver.stream;

import com.google.common.base.Throwables;
import java.util.List;
import org.apache.kafka.common.errors.ApplicationRecoverableException;
import org.apache.kafka.common.errors.FencedInstanceIdException;
import org.apache.kafka.common.errors.InvalidTxnStateException;
import org.apache.kafka.common.errors.OutOfOrderSequenceException;
import org.apache.kafka.common.errors.RetriableException;
import org.apache.kafka.common.errors.TransactionAbortableException;
import org.apache.kafka.common.errors.TransactionAbortedException;

/**
 * Tells a lost transaction from a fault that needs an operator. When a broker stalls for longer than the transaction
 * timeout, the producer may be left in a state that Kafka Streams treats as fatal. A new thread, with a new producer,
 * resumes from the last commit.
 */
final class Setbacks {
    private static final List<Class<? extends Throwable>> PASSING = List.of(
            InvalidTxnStateException.class,
            TransactionAbortableException.class,
            TransactionAbortedException.class,
            OutOfOrderSequenceException.class,
            ApplicationRecoverableException.class,
            RetriableException.class);

    private Setbacks() {}

    static boolean isPassing(Throwable failure) {
        Throwable cause = Throwables.getRootCause(failure);
        // Two members with one ID would fence each other for ever.
        return !(cause instanceof FencedInstanceIdException)
                && (PASSING.stream().anyMatch(kind -> kind.isInstance(cause)) || isStuckProducer(cause));
    }

    /** After a call has timed out, the producer refuses any other with a plain IllegalStateException. */
    private static boolean isStuckProducer(Throwable cause) {
        StackTraceElement[] frames = cause.getStackTrace();
        return cause instanceof IllegalStateException
                && frames.length > 0
                && frames[0].getClassName().startsWith("org.apache.kafka.clients.producer.");
    }
}
