package io.sluice.cli.demo;

import java.io.IOException;
import java.io.OutputStream;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.util.concurrent.CompletableFuture;

/** A response that is being read on a thread of its own, to see when and how it ends. */
public final class Download {
    private final CompletableFuture<Long> cutAtNanos = new CompletableFuture<>();

    /** Reads {@code socket} to its end, and then closes it. */
    public Download(Socket socket) {
        Thread reader = new Thread(() -> read(socket), "download");
        reader.setDaemon(true);
        reader.start();
    }

    /** The {@link System#nanoTime} at which the connection was reset. Fails if it ended cleanly or fell silent. */
    public CompletableFuture<Long> cutAtNanos() {
        return cutAtNanos;
    }

    private void read(Socket socket) {
        try (socket) {
            try {
                socket.getInputStream().transferTo(OutputStream.nullOutputStream());
                cutAtNanos.completeExceptionally(new IOException("the download ended as if it were complete"));
            } catch (SocketTimeoutException e) {
                cutAtNanos.completeExceptionally(e);
            } catch (IOException reset) {
                cutAtNanos.complete(System.nanoTime());
            }
        } catch (IOException alreadyReset) {
            // Closing says goodbye over TLS, which a reset connection cannot carry.
        }
    }
}
