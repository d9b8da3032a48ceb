package io.sluice.pep.ingress;

import com.google.common.net.HostAndPort;
import io.netty.handler.codec.http.HttpHeaders;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.sluice.api.name.ActorName;
import io.sluice.api.name.Uid;
import io.sluice.pep.ingress.routing.Eviction;
import io.sluice.pep.proxy.http.RefusedException;

/**
 * One port of one Actor, and how it is reached. The binding's version is no part of it: a worker that stops hosting an
 * Actor cuts its connections.
 */
record ActorPort(Worker worker, ActorName actor, Uid uid, int port, Passage passage) implements Workers.Destination {
    /** Whether a failure is one that {@link #refusalFor} made, and so the worker's own word. */
    static boolean isRefusal(Throwable cause) {
        return cause instanceof WrongWorkerException || cause instanceof RefusedException;
    }

    ActorPort inPrivate() {
        return new ActorPort(worker, actor, uid, port, Passage.PRIVATE);
    }

    /** What a CONNECT asks for. Workers read only the port. */
    HostAndPort authority() {
        return HostAndPort.fromParts("actor", port);
    }

    /** What a worker's refusal of that CONNECT means. */
    Exception refusalFor(HttpResponseStatus status, HttpHeaders headers) {
        if (RoutingHeaders.saysStale(status, headers)) {
            return new WrongWorkerException(Eviction.STALE);
        }
        return new RefusedException(
                HttpResponseStatus.BAD_GATEWAY,
                "the Actor's worker answered " + status.code() + " when asked for its port " + port);
    }
}
