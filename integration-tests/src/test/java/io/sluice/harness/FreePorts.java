package io.sluice.harness;

import com.google.common.net.HostAndPort;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Loopback ports for processes that are told where to listen. They come from below the range that systems use for
 * outgoing connections, so that nothing takes one while its process is starting or restarting.
 */
public final class FreePorts {
    /** Two test JVMs run at once, and one must not hand out a port that the other's process has yet to bind. */
    private static final AtomicInteger NEXT = new AtomicInteger(20_000
            + Integer.getInteger("sluice.test.fork", 0) % 2 * 5_000
            + (int) (ProcessHandle.current().pid() % 10) * 400);

    private FreePorts() {}

    public static HostAndPort next() {
        while (true) {
            try (ServerSocket probe = new ServerSocket(NEXT.getAndIncrement(), 1, InetAddress.getLoopbackAddress())) {
                return HostAndPort.fromParts("127.0.0.1", probe.getLocalPort());
            } catch (IOException taken) {
                // On to the next. Past 65535 the constructor throws something else, which ends the search.
            }
        }
    }
}
