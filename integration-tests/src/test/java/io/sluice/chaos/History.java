package io.sluice.chaos;

import com.google.common.base.Stopwatch;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.Stream;

/** The events of a run, each recorded when it ends, and the clock that times them. Safe for any thread. */
final class History {
    private final Shape shape;
    private final Stopwatch clock = Stopwatch.createStarted();
    private final Queue<Event> events = new ConcurrentLinkedQueue<>();

    History(Shape shape) {
        this.shape = shape;
    }

    Shape shape() {
        return shape;
    }

    long now() {
        return clock.elapsed().toMillis();
    }

    void add(Event event) {
        events.add(event);
    }

    <E extends Event> List<E> all(Class<E> type) {
        return events.stream().filter(type::isInstance).map(type::cast).toList();
    }

    /** Every new version of an Actor's policy, whether its own document or a shared one brought it. */
    Stream<Event.Write> writes() {
        return Stream.concat(
                all(Event.Write.class).stream(),
                all(Event.SharedWrite.class).stream().flatMap(Event.SharedWrite::forEachActor));
    }

    void write(Path file) throws IOException {
        Files.write(file, events.stream().map(Event::toString).toList());
    }
}
