package io.sluice.pep.egress;

import io.netty.channel.EventLoop;
import io.netty.util.concurrent.Future;
import io.sluice.pep.egress.EgressMetrics.Stage;
import io.sluice.pep.proxy.http.Loss;
import io.sluice.pep.proxy.http.OriginStream;
import io.sluice.pep.proxy.http.Reuse;
import io.sluice.pep.proxy.http.Route;
import io.sluice.pep.proxy.tunnel.Steps;
import java.util.List;

/** Takes a request that a rule allows to its origin, with that rule's credentials. Confined to its tunnel's loop. */
final class AllowedRequest implements Route {
    private final ActorTunnel tunnel;
    private final ActorOrigins origins;
    private final Destination destination;
    private final Subject subject;
    private final HeaderEffects effects;
    private boolean repeated;

    AllowedRequest(
            ActorTunnel tunnel, ActorOrigins origins, Destination destination, Subject subject, HeaderEffects effects) {
        this.tunnel = tunnel;
        this.origins = origins;
        this.destination = destination;
        this.subject = subject;
        this.effects = effects;
    }

    @Override
    public Future<OriginStream> open(Reuse reuse) {
        Future<OriginStream> opened = effects.arePending() ? reachWithCredentials(reuse) : reach(reuse);
        boolean first = !repeated;
        repeated = true;
        opened.addListener(ended -> {
            if (first || !ended.isSuccess()) {
                tunnel.recordOutcome(Stage.HTTP, subject, ended);
            }
        });
        return opened;
    }

    /** Only the races that pooling causes are hidden. An origin's own failures are the Actor's to see. */
    @Override
    public boolean retriesAfter(Loss loss) {
        return loss == Loss.UNSENT || loss == Loss.STALE;
    }

    private Future<OriginStream> reachWithCredentials(Reuse reuse) {
        Future<List<String>> fetched = effects.fetch(tunnel.gateway().credentials(), tunnel.actor(), loop());
        return Steps.then(
                loop(),
                fetched,
                values -> {
                    effects.apply(values);
                    return reach(reuse);
                },
                OriginStream::abandon);
    }

    private Future<OriginStream> reach(Reuse reuse) {
        try {
            tunnel.requireLease();
        } catch (DeniedException revoked) {
            return loop().newFailedFuture(revoked);
        }
        Future<OriginStream> reached = origins.open(destination, reuse, tunnel.gateway());
        return reached.isDone() ? reached : Steps.then(loop(), reached, this::recheck, OriginStream::abandon);
    }

    private Future<OriginStream> recheck(OriginStream stream) {
        try {
            tunnel.requireLease();
            return loop().newSucceededFuture(stream);
        } catch (DeniedException revoked) {
            stream.abandon();
            return loop().newFailedFuture(revoked);
        }
    }

    private EventLoop loop() {
        return tunnel.actorSide().eventLoop();
    }
}
