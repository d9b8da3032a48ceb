package io.sluice.edge;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import com.google.common.util.concurrent.Uninterruptibles;
import io.grpc.netty.NettyServerBuilder;
import io.micrometer.core.instrument.MeterRegistry;
import io.netty.channel.EventLoop;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.nio.NioIoHandler;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import io.netty.util.concurrent.DefaultThreadFactory;
import io.sluice.edge.follow.Audience;
import io.sluice.edge.stream.ActorResource;
import io.sluice.edge.stream.Change;
import io.sluice.edge.stream.Scheduler;
import io.sluice.edge.stream.Snapshot;
import io.sluice.edge.stream.StreamHub;
import io.sluice.edge.stream.StreamLimits;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.Semaphore;
import java.util.function.Consumer;

/**
 * The thread that owns the {@link StreamHub}, and the follower's way on to it. It is one of the event loops that carry
 * the connections, and on a small machine the only one, because waking another thread costs more than most requests.
 */
final class ServingThread implements Scheduler, Audience, AutoCloseable {
    // Enough for the follower to write one batch while another is sent. Beyond that, records wait in Kafka.
    private static final int BATCHES_IN_FLIGHT = 4;

    // The other half is for the follower, RocksDB and the collector.
    private final EventLoopGroup loops = new MultiThreadIoEventLoopGroup(
            Math.max(1, Runtime.getRuntime().availableProcessors() / 2),
            new DefaultThreadFactory("edge-serving"),
            NioIoHandler.newFactory());
    private final EventLoop thread = loops.next();
    private final Semaphore batches = new Semaphore(BATCHES_IN_FLIGHT);
    private final Consumer<Throwable> onFailure;
    private final StreamHub hub;

    ServingThread(MeterRegistry registry, Consumer<Throwable> onFailure) {
        this.onFailure = onFailure;
        this.hub = new StreamHub(List.of(ActorResource.values()), this, StreamLimits.DEFAULT, registry);
    }

    StreamHub hub() {
        return hub;
    }

    /** Puts the server's connections on these loops. */
    NettyServerBuilder carry(NettyServerBuilder server) {
        return server.bossEventLoopGroup(loops).workerEventLoopGroup(loops).channelType(NioServerSocketChannel.class);
    }

    /**
     * Each stream queues only a few tasks at a time. They are scheduled because the loop then reads its sockets between
     * a task and any that it leads to, so that one client's backlog delays no other's lookup.
     */
    @Override
    public void execute(Runnable task) {
        schedule(Duration.ZERO, task);
    }

    @Override
    @SuppressWarnings("FutureReturnValueIgnored") // Failures go to onFailure.
    public void schedule(Duration delay, Runnable task) {
        try {
            thread.schedule(() -> runGuarded(task), delay.toNanos(), NANOSECONDS);
        } catch (RejectedExecutionException closed) {
            // The task has nobody left to serve.
        }
    }

    @Override
    public long nowMillis() {
        return NANOSECONDS.toMillis(System.nanoTime());
    }

    @Override
    public void advance(Snapshot snapshot, List<Change> changes) {
        batches.acquireUninterruptibly();
        execute(() -> {
            batches.release();
            hub.advance(snapshot, changes);
        });
    }

    @Override
    public void suspend(String reason) {
        CompletableFuture.runAsync(() -> hub.suspend(reason), this).join();
    }

    /** Returns once every stream has been ended, or should long have been. */
    void drain() {
        CountDownLatch drained = new CountDownLatch(1);
        execute(() -> hub.drain(drained::countDown));
        if (!thread.isShuttingDown()) {
            var _ = Uninterruptibles.awaitUninterruptibly(drained, StreamHub.DRAIN_TIME.plusSeconds(1));
        }
    }

    @Override
    public void close() {
        var _ = loops.shutdownGracefully(0, 0, NANOSECONDS);
    }

    private void runGuarded(Runnable task) {
        try {
            task.run();
        } catch (RuntimeException | Error e) {
            // The task may have dropped a revocation, so no stream may go on to hear of progress.
            try {
                hub.suspend("this edge has failed");
            } finally {
                onFailure.accept(e);
            }
        }
    }
}
