package io.sluice.chaos;

import io.sluice.api.name.LogPosition;
import io.sluice.chaos.Source.Change;
import io.sluice.publisher.Publisher;
import io.sluice.topics.KafkaUnavailableException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;

/**
 * One replica of the source's API, which publishes each change until it is acknowledged. Confined to one thread.
 *
 * @param transactional whether it writes Actors' mutations in transactions, which a fault can leave open
 */
record Producer(History history, Publisher publisher, boolean transactional) {
    private static final long RETRY_MILLIS = 200;

    /** Publishes the change and then the duplicate, and returns the positions of those that are an Actor's own. */
    List<LogPosition> publish(Change change, Batch duplicate) throws InterruptedException {
        List<LogPosition> positions = publish(change.batch().plus(duplicate));
        history.add(change.event().apply(history.now()));
        return positions;
    }

    List<LogPosition> publish(Batch batch) throws InterruptedException {
        while (true) {
            try {
                return send(batch);
            } catch (KafkaUnavailableException | CompletionException inDoubt) {
                Thread.sleep(RETRY_MILLIS);
            }
        }
    }

    private List<LogPosition> send(Batch batch) {
        batch.shared().forEach(mutation -> publisher.publish(mutation).join());
        if (transactional) {
            return publisher.publishAtomically(batch.own());
        }
        List<CompletableFuture<LogPosition>> sent =
                batch.own().stream().map(publisher::publish).toList();
        return sent.stream().map(CompletableFuture::join).toList();
    }
}
