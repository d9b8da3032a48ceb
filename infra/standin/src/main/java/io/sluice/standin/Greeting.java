package io.sluice.standin;

import io.netty.channel.Channel;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpObject;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.HttpUtil;
import io.netty.handler.codec.http.LastHttpContent;
import io.netty.util.ReferenceCountUtil;
import io.sluice.api.name.ActorName;

/** The built-in Actor's side of an exchange: it reads the request to its end, and says who it is. */
@SuppressWarnings("FutureReturnValueIgnored") // A failed write closes the channel.
final class Greeting implements Exchange {
    private final Channel front;
    private final ActorName actor;
    private final HttpMethod method;
    private final Runnable onEnd;

    Greeting(Channel front, ActorName actor, HttpMethod method, Runnable onEnd) {
        this.front = front;
        this.actor = actor;
        this.method = method;
        this.onEnd = onEnd;
    }

    @Override
    public void accept(HttpObject part) {
        if (part instanceof LastHttpContent) {
            front.writeAndFlush(
                    Messages.text(method, HttpResponseStatus.OK, "Hello from " + actor + ", a stand-in Actor"));
            onEnd.run();
        } else if (part instanceof HttpRequest request && HttpUtil.is100ContinueExpected(request)) {
            front.writeAndFlush(Messages.bare(HttpResponseStatus.CONTINUE));
        }
        ReferenceCountUtil.release(part);
    }

    @Override
    public void abandon() {
        onEnd.run();
    }
}
