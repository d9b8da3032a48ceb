package io.sluice.pep.egress;

import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.stream.Collectors.toUnmodifiableSet;

import io.netty.util.concurrent.DefaultThreadFactory;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.NetworkInterface;
import java.net.SocketException;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.function.Supplier;

/**
 * This machine's addresses, kept current by a thread of their own: listing a node's many interfaces blocks for too long
 * to be done on an event loop. Safe for any thread.
 */
final class OwnAddresses implements Supplier<Set<InetAddress>>, AutoCloseable {
    private static final Duration REFRESH_INTERVAL = Duration.ofSeconds(10);

    private final Supplier<Set<InetAddress>> lister;
    private final ScheduledExecutorService refresher =
            Executors.newSingleThreadScheduledExecutor(new DefaultThreadFactory("sluice-own-addresses", true));

    /** Yields the latest listing, or throws its failure. */
    private volatile Supplier<Set<InetAddress>> latest;

    @SuppressWarnings("FutureReturnValueIgnored") // Closing stops the task, and readers get its failures.
    OwnAddresses(Supplier<Set<InetAddress>> lister, Duration interval) {
        this.lister = lister;
        this.latest = list();
        refresher.scheduleWithFixedDelay(() -> latest = list(), interval.toNanos(), interval.toNanos(), NANOSECONDS);
    }

    static OwnAddresses watch() {
        return new OwnAddresses(OwnAddresses::interfaceAddresses, REFRESH_INTERVAL);
    }

    /** Never blocks. Throws {@link UncheckedIOException} while the latest listing is one that failed. */
    @Override
    public Set<InetAddress> get() {
        return latest.get();
    }

    @Override
    public void close() {
        refresher.shutdownNow();
    }

    private Supplier<Set<InetAddress>> list() {
        try {
            Set<InetAddress> addresses = lister.get();
            return () -> addresses;
        } catch (UncheckedIOException e) {
            return () -> {
                throw e;
            };
        }
    }

    private static Set<InetAddress> interfaceAddresses() {
        try {
            return NetworkInterface.networkInterfaces()
                    .flatMap(NetworkInterface::inetAddresses)
                    .collect(toUnmodifiableSet());
        } catch (SocketException e) {
            throw new UncheckedIOException("cannot list this machine's addresses", e);
        }
    }
}
