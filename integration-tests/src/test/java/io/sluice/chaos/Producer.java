package io.sluice.chaos;

import io.sluice.api.name.LogPosition;
import io.sluice.chaos.Source.Change;
import io.sluice.events.Mutation;
import io.sluice.publisher.Publisher;
import io.sluice.topics.KafkaUnavailableException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;

/**
 * One replica of the source's API, which publishes each change until it is acknowledged. Confined to one thread.
 *
 * @param transactional whether it writes in transactions, which a fault can leave open
 */
record Producer(History history, Publisher publisher, boolean transactional) {
    private static final long RETRY_MILLIS = 200;

    /** Publishes the change and then the duplicate, and returns their positions. */
    List<LogPosition> publish(Change change, Mutation duplicate) throws InterruptedException {
        while (true) {
            try {
                List<LogPosition> positions = send(List.of(change.mutation(), duplicate));
                history.add(change.event().apply(history.now()));
                return positions;
            } catch (KafkaUnavailableException | CompletionException inDoubt) {
                Thread.sleep(RETRY_MILLIS);
            }
        }
    }

    private List<LogPosition> send(List<Mutation> mutations) {
        if (transactional) {
            return publisher.publishAtomically(mutations);
        }
        List<CompletableFuture<LogPosition>> sent =
                mutations.stream().map(publisher::publish).toList();
        return sent.stream().map(CompletableFuture::join).toList();
    }
}
