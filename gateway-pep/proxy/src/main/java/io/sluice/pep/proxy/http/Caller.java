package io.sluice.pep.proxy.http;

import io.netty.handler.codec.http.HttpObject;
import io.netty.handler.codec.http.HttpResponse;
import io.sluice.pep.proxy.tunnel.Tunnel;
import java.time.Duration;

/** The side of an exchange that sent the request. It frames the response for its own HTTP version. */
interface Caller {
    /** Runs {@code giveUp} after {@code limit}, unless the wait is stopped first. */
    void waitAtMost(Duration limit, Runnable giveUp);

    void stopWaiting();

    boolean speaksHttp2();

    boolean isOpen();

    boolean isWritable();

    /** Takes the parts of a response as {@link OriginStream.Listener#onResponsePart} describes them. */
    void write(HttpObject part);

    void flush();

    /** Sends an origin's agreement to WebSocket, and from then on relays bytes between the two. */
    void switchTo(Tunnel origin, HttpResponse head);

    /** Breaks a response off, so that it cannot pass for a whole one. */
    void reset();

    /** The exchange may have been answered, or changed its mind about wanting more of the body. */
    void onProgress();
}
