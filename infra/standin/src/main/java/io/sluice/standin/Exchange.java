package io.sluice.standin;

import io.netty.channel.Channel;
import io.netty.handler.codec.http.HttpObject;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.util.ReferenceCountUtil;

/** One request and its response. Confined to the event loop of the channel that carries them. */
interface Exchange {
    /** Drops what is left of a request that has had its answer. */
    Exchange ANSWERED = ReferenceCountUtil::release;

    /** Takes over the next part of the request, beginning with its head. */
    void accept(HttpObject part);

    /** The client has begun, or ceased, to keep up with the response. */
    default void writabilityChanged() {}

    /** The client has gone. */
    default void abandon() {}

    /** Decides what becomes of each request. */
    interface Opener {
        Exchange open(Channel front, HttpRequest request) throws Refusal;
    }
}
