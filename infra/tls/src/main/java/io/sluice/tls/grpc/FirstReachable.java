package io.sluice.tls.grpc;

import com.google.common.util.concurrent.Uninterruptibles;
import io.grpc.CallOptions;
import io.grpc.ClientCall;
import io.grpc.ConnectivityState;
import io.grpc.Deadline;
import io.grpc.ManagedChannel;
import io.grpc.MethodDescriptor;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;

/**
 * Stays with one of several equal servers while it is connected, and otherwise tries the others in turn. gRPC's own
 * pick-first would wait for good on a server that accepts a connection and then says nothing. Safe for any thread;
 * making a call blocks while a server is being tried.
 */
final class FirstReachable extends ManagedChannel {
    private static final long PATIENCE_SECONDS = 2;

    private final List<ManagedChannel> servers;
    private volatile int current;

    FirstReachable(List<ManagedChannel> servers) {
        this.servers = List.copyOf(servers);
    }

    @Override
    public <Q, R> ClientCall<Q, R> newCall(MethodDescriptor<Q, R> method, CallOptions options) {
        int first = current;
        int chosen = first;
        // The last needs no trying: the call itself will say what is wrong with it.
        for (int tried = 1; tried < servers.size() && !connects(servers.get(chosen)); tried++) {
            chosen = (first + tried) % servers.size();
        }
        current = chosen;
        return servers.get(chosen).newCall(method, options);
    }

    private static boolean connects(ManagedChannel server) {
        ConnectivityState state = server.getState(true);
        Deadline deadline = Deadline.after(PATIENCE_SECONDS, TimeUnit.SECONDS);
        while ((state == ConnectivityState.IDLE || state == ConnectivityState.CONNECTING) && !deadline.isExpired()) {
            CountDownLatch changed = new CountDownLatch(1);
            server.notifyWhenStateChanged(state, changed::countDown);
            var _ = Uninterruptibles.awaitUninterruptibly(
                    changed, deadline.timeRemaining(TimeUnit.NANOSECONDS), TimeUnit.NANOSECONDS);
            state = server.getState(true);
        }
        return state == ConnectivityState.READY;
    }

    @Override
    public String authority() {
        return servers.get(current).authority();
    }

    @Override
    public void resetConnectBackoff() {
        servers.forEach(ManagedChannel::resetConnectBackoff);
    }

    @Override
    public ManagedChannel shutdown() {
        servers.forEach(ManagedChannel::shutdown);
        return this;
    }

    @Override
    public ManagedChannel shutdownNow() {
        servers.forEach(ManagedChannel::shutdownNow);
        return this;
    }

    @Override
    public boolean isShutdown() {
        return servers.stream().allMatch(ManagedChannel::isShutdown);
    }

    @Override
    public boolean isTerminated() {
        return servers.stream().allMatch(ManagedChannel::isTerminated);
    }

    @Override
    public boolean awaitTermination(long timeout, TimeUnit unit) throws InterruptedException {
        Deadline deadline = Deadline.after(timeout, unit);
        for (ManagedChannel server : servers) {
            server.awaitTermination(deadline.timeRemaining(TimeUnit.NANOSECONDS), TimeUnit.NANOSECONDS);
        }
        return isTerminated();
    }
}
