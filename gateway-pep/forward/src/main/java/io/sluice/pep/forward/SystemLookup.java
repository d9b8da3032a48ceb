package io.sluice.pep.forward;

import io.netty.channel.EventLoop;
import io.netty.util.concurrent.DefaultThreadFactory;
import io.netty.util.concurrent.Future;
import io.netty.util.concurrent.Promise;
import io.sluice.pep.proxy.dial.NameLookup;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.List;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/**
 * Looks names up as the system's other programs do, search list included, so it is for names that an operator gave and
 * never for a peer's. Its one thread ends when idle, so there is nothing to close.
 */
final class SystemLookup implements NameLookup {
    private static final int MAX_WAITING = 4096;

    private final Executor thread = new ThreadPoolExecutor(
            0,
            1,
            1,
            TimeUnit.MINUTES,
            new ArrayBlockingQueue<>(MAX_WAITING),
            new DefaultThreadFactory("sluice-lookup", true));

    @Override
    public Future<List<InetAddress>> resolve(EventLoop loop, String name) {
        Promise<List<InetAddress>> answer = loop.newPromise();
        try {
            thread.execute(() -> {
                try {
                    answer.trySuccess(List.of(InetAddress.getAllByName(name)));
                } catch (UnknownHostException e) {
                    answer.tryFailure(e);
                }
            });
        } catch (RejectedExecutionException e) {
            answer.tryFailure(new UnknownHostException("too many lookups are waiting"));
        }
        return answer;
    }
}
