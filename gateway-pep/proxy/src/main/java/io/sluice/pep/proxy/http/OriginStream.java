package io.sluice.pep.proxy.http;

import io.netty.handler.codec.http.HttpContent;
import io.netty.handler.codec.http.HttpObject;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpResponse;
import io.sluice.pep.proxy.tunnel.Tunnel;

/**
 * One request to an origin and its response, in either HTTP version. Confined to its connection's event loop.
 *
 * <p>It is over once the response has ended, it is lost or it is abandoned. After that, calls do nothing.
 */
public interface OriginStream {
    interface Listener {
        /** A head, pieces of a body and a last piece; or all in one. An interim response always comes in one. */
        void onResponsePart(HttpObject part);

        /** No more of the response is at hand, so this is the time to flush. */
        void onReadComplete();

        void onWritable();

        /** The origin has agreed to WebSocket. Its tunnel, which holds what follows, now belongs to the listener. */
        void onSwitched(HttpResponse head, Tunnel connection);

        void onLost(Loss loss);
    }

    /**
     * Makes sure, before it begins, that a request of this size will not wait for what is sent to other origins. If
     * that fails the stream is over, and its connection is closed.
     */
    default boolean reserve(int bytes) {
        return true;
    }

    void begin(HttpRequest head, Listener listener);

    void write(HttpContent part);

    void flush();

    boolean isWritable();

    /** Passes on that the caller has half-closed, because only the origin can say whether that means "cancel". */
    void endOutput();

    void pause();

    void resume();

    void abandon();
}
