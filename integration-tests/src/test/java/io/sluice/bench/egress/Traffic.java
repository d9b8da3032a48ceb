package io.sluice.bench.egress;

import io.netty.channel.Channel;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslContextBuilder;
import io.sluice.api.rule.RuleKind;
import io.sluice.bench.load.Caller;
import io.sluice.bench.load.Load;
import io.sluice.bench.load.Load.Lane;
import io.sluice.bench.load.Origin;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import javax.net.ssl.SNIHostName;
import javax.net.ssl.SSLException;

/** A scenario's load from one group of Actors, with whatever it keeps open between operations. */
final class Traffic implements AutoCloseable {
    static final int LANES = 8;
    private static final int PATIENCE_SECONDS = 30;

    private final Scenario scenario;
    private final Tunnels tunnels;
    private final Actors actors;
    private final SslContext innerTls;
    private final Load load;
    private final Deque<Channel> kept = new ConcurrentLinkedDeque<>();

    Traffic(Scenario scenario, Tunnels tunnels, Actors actors) throws SSLException {
        this.scenario = scenario;
        this.tunnels = tunnels;
        this.actors = actors;
        innerTls = Actors.trusting(SslContextBuilder.forClient())
                .serverName(new SNIHostName(tunnels.origin().getHost()))
                .build();
        List<Lane> lanes = new ArrayList<>();
        for (int i = 0; i < LANES; i++) {
            lanes.add(lane());
        }
        load = new Load(lanes);
    }

    Load load() {
        return load;
    }

    long stillOpen() {
        return kept.stream().filter(Channel::isActive).count();
    }

    @Override
    public void close() {
        kept.forEach(channel -> channel.close().awaitUninterruptibly(PATIENCE_SECONDS, TimeUnit.SECONDS));
    }

    private Lane lane() {
        Supplier<CompletableFuture<Channel>> open = switch (scenario.outer()) {
            case H1 -> () -> tunnels.overHttp1(actors.nextOverHttp1());
            case H2 -> {
                Channel connection = keep(tunnels.connectHttp2(actors.nextOverHttp2()));
                yield () -> tunnels.overHttp2(connection);
            }
        };
        return switch (scenario.operation()) {
            case TUNNEL ->
                () -> open.get().thenCompose(tunnel -> {
                    Caller caller = enter(tunnel);
                    return caller.get(Origin.CLOSE).thenCompose(answered -> caller.close());
                });
            case REQUEST -> {
                Caller caller = enter(keep(open.get()));
                // The gateway closes a tunnel that starts with a second of silence, and its turn may be further off.
                await(caller.get(Origin.KEEP));
                yield () -> caller.get(Origin.KEEP);
            }
            case DOWNLOAD -> {
                Download download =
                        new Download(secure(keep(open.get())), tunnels.origin().toString());
                await(download.start());
                yield download::start;
            }
            case HOLD ->
                () -> open.get().thenCompose(tunnel -> {
                    kept.push(tunnel);
                    return enter(tunnel).get(Origin.KEEP);
                });
        };
    }

    private Caller enter(Channel tunnel) {
        return Caller.on(secure(tunnel), tunnels.origin().toString());
    }

    private Channel secure(Channel tunnel) {
        if (scenario.kind() != RuleKind.HTTP) {
            tunnel.pipeline().addLast(innerTls.newHandler(tunnel.alloc()));
        }
        return tunnel;
    }

    private Channel keep(CompletableFuture<Channel> opening) {
        kept.push(await(opening));
        return kept.peek();
    }

    static <T> T await(CompletableFuture<T> result) {
        return result.orTimeout(PATIENCE_SECONDS, TimeUnit.SECONDS).join();
    }
}
