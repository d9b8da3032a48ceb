package io.sluice.pep.proxy.listener;

import java.util.LinkedHashSet;
import org.jspecify.annotations.Nullable;

/**
 * The connections that are not yet charged to any caller. Safe for any thread.
 *
 * <p>When there are too many, the oldest gives way. Turning the newest away instead would let whoever holds silent
 * connections lock everybody else out.
 */
final class Newcomers<T> {
    private final int limit;
    private final LinkedHashSet<T> oldestFirst = new LinkedHashSet<>();

    Newcomers(int limit) {
        this.limit = limit;
    }

    /** Returns the one that has to make room, if any. */
    synchronized @Nullable T add(T newcomer) {
        oldestFirst.add(newcomer);
        return oldestFirst.size() > limit ? oldestFirst.removeFirst() : null;
    }

    synchronized void remove(T newcomer) {
        oldestFirst.remove(newcomer);
    }
}
