package io.sluice.harness;

import com.google.common.net.HostAndPort;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicInteger;

/** A loopback TCP relay that stands for the network on the way to one address, and can fail as a network does. */
public final class Link implements AutoCloseable {
    private final HostAndPort address = FreePorts.next();
    private final HostAndPort target;
    private final ServerSocket listener;
    private final ExecutorService threads = Executors.newCachedThreadPool();

    // Guarded by this. Failures are counted, so that they may overlap.
    private final Set<Socket> sockets = new HashSet<>();
    private int blackHoles;
    private int resets;

    public Link(HostAndPort target) {
        this.target = target;
        try {
            listener = new ServerSocket(address.getPort(), 50, InetAddress.getLoopbackAddress());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        threads.execute(this::accept);
    }

    public HostAndPort address() {
        return address;
    }

    /** Passes nothing on, not even a close, until the result is run. What was held then arrives late, as in TCP. */
    public synchronized Runnable blackHole() {
        blackHoles++;
        return () -> {
            synchronized (this) {
                blackHoles--;
                notifyAll();
            }
        };
    }

    /** Resets every connection, and each new one, until the result is run. */
    public synchronized Runnable reset() {
        resets++;
        List.copyOf(sockets).forEach(this::abort);
        return () -> {
            synchronized (this) {
                resets--;
            }
        };
    }

    @Override
    public synchronized void close() throws IOException {
        resets++;
        List.copyOf(sockets).forEach(this::abort);
        threads.shutdownNow();
        listener.close();
    }

    private void accept() {
        try {
            while (true) {
                Socket near = listener.accept();
                threads.execute(() -> relay(near));
            }
        } catch (IOException | RejectedExecutionException closed) {
            // The link has been closed.
        }
    }

    private void relay(Socket near) {
        Socket far = new Socket();
        try {
            track(near);
            track(far);
            awaitPassage();
            far.connect(new InetSocketAddress(InetAddress.getLoopbackAddress(), target.getPort()));
            AtomicInteger directions = new AtomicInteger(2);
            threads.execute(() -> pump(far, near, directions));
            pump(near, far, directions);
        } catch (IOException | InterruptedException | RejectedExecutionException e) {
            abort(near);
            abort(far);
        }
    }

    private void pump(Socket from, Socket to, AtomicInteger directions) {
        byte[] buffer = new byte[16 * 1024];
        try {
            try {
                for (int n; (n = from.getInputStream().read(buffer)) >= 0; ) {
                    awaitPassage();
                    to.getOutputStream().write(buffer, 0, n);
                }
            } finally {
                awaitPassage();
            }
            to.shutdownOutput();
            if (directions.decrementAndGet() == 0) {
                release(from);
                release(to);
            }
        } catch (IOException | InterruptedException e) {
            abort(from);
            abort(to);
        }
    }

    private synchronized void track(Socket socket) throws IOException {
        if (resets > 0) {
            throw new IOException("the link resets its connections");
        }
        socket.setTcpNoDelay(true);
        sockets.add(socket);
    }

    private synchronized void awaitPassage() throws InterruptedException {
        while (blackHoles > 0) {
            wait();
        }
    }

    private synchronized void release(Socket socket) throws IOException {
        sockets.remove(socket);
        socket.close();
    }

    private synchronized void abort(Socket socket) {
        sockets.remove(socket);
        try (socket) {
            socket.setSoLinger(true, 0);
        } catch (IOException alreadyClosed) {
            // The other direction got there first.
        }
    }
}
