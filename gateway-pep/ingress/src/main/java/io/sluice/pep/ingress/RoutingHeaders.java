package io.sluice.pep.ingress;

import io.netty.handler.codec.http.HttpHeaders;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.util.AsciiString;
import io.sluice.api.InvalidInputException;
import io.sluice.api.name.ActorName;
import java.util.Iterator;
import org.jspecify.annotations.Nullable;

/** The headers by which callers, the gateway and workers say where a request goes. */
final class RoutingHeaders {
    static final AsciiString ACTOR = AsciiString.cached("ate-target-actor");
    static final AsciiString PORT = AsciiString.cached("x-ate-target-port");
    static final AsciiString STALE = AsciiString.cached("x-ate-assignment-stale");

    private RoutingHeaders() {}

    /** The Actor that a caller names, or null unless it names exactly one. */
    static @Nullable ActorName actorIn(HttpHeaders headers) {
        Iterator<String> values = headers.valueStringIterator(ACTOR);
        if (!values.hasNext()) {
            return null;
        }
        String only = values.next();
        try {
            return values.hasNext() ? null : ActorName.parse(only);
        } catch (InvalidInputException malformed) {
            return null;
        }
    }

    static void removeFrom(HttpHeaders headers) {
        headers.remove(ACTOR).remove(PORT).remove(STALE);
    }

    /** Whether an answer, if it is a worker's own, says that the worker does not host the Actor. */
    static boolean saysStale(HttpResponseStatus status, HttpHeaders headers) {
        return status.equals(HttpResponseStatus.MISDIRECTED_REQUEST) && headers.contains(STALE, "true", true);
    }
}
