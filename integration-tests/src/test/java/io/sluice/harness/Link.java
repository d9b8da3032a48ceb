package io.sluice.harness;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.collect.Iterators;
import com.google.common.net.HostAndPort;
import com.google.common.primitives.Bytes;
import com.google.common.primitives.Ints;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.Arrays;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.UnaryOperator;

/** A loopback TCP relay that stands for the network on the way to its targets, and can fail as a network does. */
public final class Link implements AutoCloseable {
    private final HostAndPort address = FreePorts.next();
    private final boolean toKafka;
    private final ServerSocket listener;
    private final ExecutorService threads = Executors.newCachedThreadPool();

    // Guarded by this. Failures are counted, so that they may overlap.
    private final Set<Socket> sockets = new HashSet<>();
    private Iterator<HostAndPort> targets;
    private int blackHoles;
    private int resets;

    /** New connections take the targets in turn. */
    public Link(HostAndPort... targets) {
        this(false, targets);
    }

    private Link(boolean toKafka, HostAndPort... targets) {
        this.toKafka = toKafka;
        this.targets = Iterators.cycle(targets);
        try {
            listener = new ServerSocket(address.getPort(), 50, InetAddress.getLoopbackAddress());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        threads.execute(this::accept);
    }

    /** A broker tells its clients where to find it, so this link puts its own port in those answers. */
    public static Link toKafka(HostAndPort broker) {
        return new Link(true, broker);
    }

    public HostAndPort address() {
        return address;
    }

    /** Passes nothing on, not even a close, until {@link #heal}. What was held then arrives late, as in TCP. */
    public synchronized void blackHole() {
        blackHoles++;
    }

    /** Ends one black hole, if there is any. */
    public synchronized void heal() {
        blackHoles = Math.max(0, blackHoles - 1);
        notifyAll();
    }

    /** Resets every connection, and sends new ones to {@code target}. */
    public synchronized void switchTo(HostAndPort target) {
        targets = Iterators.cycle(target);
        List.copyOf(sockets).forEach(this::abort);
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
            HostAndPort target = nextTarget();
            far.connect(new InetSocketAddress(InetAddress.getLoopbackAddress(), target.getPort()));
            AtomicInteger directions = new AtomicInteger(2);
            threads.execute(() -> pump(far, near, directions, chunk -> toKafka ? readdress(chunk, target) : chunk));
            pump(near, far, directions, UnaryOperator.identity());
        } catch (IOException | InterruptedException | RejectedExecutionException e) {
            abort(near);
            abort(far);
        }
    }

    private void pump(Socket from, Socket to, AtomicInteger directions, UnaryOperator<byte[]> edit) {
        byte[] buffer = new byte[64 * 1024];
        try {
            try {
                for (int n; (n = from.getInputStream().read(buffer)) >= 0; ) {
                    awaitPassage();
                    to.getOutputStream().write(edit.apply(Arrays.copyOf(buffer, n)));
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

    /** Kafka writes a broker as its host and a 32-bit port, near the start of a response. */
    private byte[] readdress(byte[] chunk, HostAndPort broker) {
        byte[] host = broker.getHost().getBytes(UTF_8);
        int at = Bytes.indexOf(chunk, Bytes.concat(host, Ints.toByteArray(broker.getPort())));
        if (at >= 0) {
            System.arraycopy(Ints.toByteArray(address.getPort()), 0, chunk, at + host.length, Integer.BYTES);
        }
        return chunk;
    }

    private synchronized HostAndPort nextTarget() {
        return targets.next();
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
