package io.sluice.bench.ingress;

import com.google.common.net.HostAndPort;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.handler.codec.http.DefaultFullHttpRequest;
import io.netty.handler.codec.http.FullHttpRequest;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpUtil;
import io.netty.handler.codec.http.HttpVersion;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslHandler;
import io.sluice.bench.ingress.Actors.Target;
import io.sluice.bench.load.Caller;
import io.sluice.bench.load.Load;
import io.sluice.bench.load.Sockets;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.stream.DoubleStream;

/** Callers with one connection each, who go round a group of Actors and time every request. */
final class Traffic implements AutoCloseable {
    private static final int LANES = 8;
    private static final int PATIENCE_SECONDS = 30;
    private static final int WARM_UP_LAPS = 3;

    private final Actors actors;
    private final ByteBuf body;
    private final List<TimedLane> lanes = new ArrayList<>();

    /** Sends POSTs with a body of {@code bodyBytes}, or GETs if that is 0. */
    Traffic(Sockets sockets, SslContext tls, HostAndPort gateway, Actors actors, int bodyBytes) {
        this.actors = actors;
        body = Unpooled.unreleasableBuffer(Unpooled.directBuffer(bodyBytes).writeZero(bodyBytes));
        for (int i = 0; i < LANES; i++) {
            Channel connection = sockets.connect(
                            gateway,
                            socket -> socket.pipeline()
                                    .addLast(tls.newHandler(socket.alloc(), gateway.getHost(), gateway.getPort())))
                    .thenCompose(socket -> Sockets.completable(
                            socket.pipeline().get(SslHandler.class).handshakeFuture()))
                    .orTimeout(PATIENCE_SECONDS, TimeUnit.SECONDS)
                    .join();
            lanes.add(new TimedLane(Caller.on(connection, gateway.toString())));
        }
    }

    /** Connects afresh for each lap, because the first new connection makes the JVM discard code that it has compiled. */
    static void warmUp(Supplier<Traffic> connect, Duration length) throws Exception {
        for (int lap = 0; lap < WARM_UP_LAPS; lap++) {
            try (Traffic traffic = connect.get()) {
                traffic.load().runFor(length.dividedBy(WARM_UP_LAPS));
            }
        }
    }

    Load load() {
        return new Load(List.copyOf(lanes));
    }

    /** Those of the requests since the last call. Call it only while no load runs. */
    double[] takeLatencyMillis() {
        return lanes.stream()
                .map(TimedLane::take)
                .flatMapToDouble(Arrays::stream)
                .toArray();
    }

    @Override
    public void close() {
        lanes.forEach(lane -> lane.caller
                .close()
                .orTimeout(PATIENCE_SECONDS, TimeUnit.SECONDS)
                .join());
    }

    private FullHttpRequest request(Target target) {
        HttpMethod method = body.isReadable() ? HttpMethod.POST : HttpMethod.GET;
        FullHttpRequest request = new DefaultFullHttpRequest(HttpVersion.HTTP_1_1, method, "/", body.duplicate());
        request.headers().set("ate-target-actor", target.header());
        if (body.isReadable()) {
            HttpUtil.setContentLength(request, body.readableBytes());
        }
        return request;
    }

    private final class TimedLane implements Load.Lane {
        private final Caller caller;
        // Filled by one request at a time, and taken once the last has ended.
        private DoubleStream.Builder millis = DoubleStream.builder();

        TimedLane(Caller caller) {
            this.caller = caller;
        }

        @Override
        public CompletableFuture<?> operate() {
            Target target = actors.next();
            long start = System.nanoTime();
            return caller.send(request(target), target.answer())
                    .thenRun(() -> millis.add((System.nanoTime() - start) / 1e6));
        }

        double[] take() {
            double[] taken = millis.build().toArray();
            millis = DoubleStream.builder();
            return taken;
        }
    }
}
