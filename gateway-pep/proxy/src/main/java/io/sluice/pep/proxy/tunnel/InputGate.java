package io.sluice.pep.proxy.tunnel;

import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.socket.ChannelInputShutdownEvent;
import io.netty.util.ReferenceCountUtil;
import java.util.ArrayDeque;
import java.util.List;

/**
 * Holds a tunnel's input, and the end of that input, while the handlers behind it are not ready. Confined to the
 * channel's event loop.
 *
 * <p>Turning reads off is not enough by itself, because one read can yield many messages. Reads go off only once a
 * message has to be held, so a pause during which nothing arrives costs no system call.
 */
final class InputGate extends ChannelInboundHandlerAdapter {
    private enum State {
        PAUSED,
        /** Resumed, with the task that delivers held input still to run. */
        RESUMING,
        FLOWING
    }

    private final Channel channel;
    private final Runnable afterEnd;
    private final Runnable onCutShort;
    private final ArrayDeque<Object> held = new ArrayDeque<>(2);
    private State state = State.PAUSED;
    private boolean discarding;
    private boolean endReceived;
    private boolean endDelivered;
    private boolean cutShort;

    InputGate(Channel channel, Runnable afterEnd, Runnable onCutShort) {
        this.channel = channel;
        this.afterEnd = afterEnd;
        this.onCutShort = onCutShort;
    }

    void pause() {
        if (!discarding) {
            state = State.PAUSED;
        }
    }

    /** Delivery restarts in a task of its own, so no decoder is re-entered and its leftovers are back in place. */
    void resume() {
        if (state == State.PAUSED) {
            state = State.RESUMING;
            channel.eventLoop().execute(this::deliverHeld);
        }
    }

    /** From now on drops input, while still watching for its end. */
    void discard() {
        discarding = true;
        releaseHeld();
        resume();
    }

    /** Puts back input that was delivered but not used. */
    void unread(Object message) {
        if (discarding || !channel.isOpen()) {
            ReferenceCountUtil.release(message);
        } else {
            held.addFirst(message);
        }
    }

    /** Sends what is held through the handlers after {@code origin}, which were not there when it first came. */
    void reread(ChannelHandlerContext origin) {
        List<Object> messages = List.copyOf(held);
        held.clear();
        messages.forEach(origin::fireChannelRead);
        origin.fireChannelReadComplete();
    }

    /** Unless the end of input has come already, distrusts it: {@code onCutShort} will run in its place. */
    void markCutShort() {
        cutShort |= !endReceived;
    }

    /** Nothing more can be read. What is held is still delivered. */
    void onReadFailure() {
        markCutShort();
        endReceived = true;
        pause();
        resume();
    }

    boolean holdsInput() {
        return !held.isEmpty();
    }

    boolean hasEnded() {
        return endDelivered;
    }

    @Override
    public void channelRead(ChannelHandlerContext ctx, Object message) {
        if (discarding || !channel.isOpen()) {
            ReferenceCountUtil.release(message);
        } else if (state == State.FLOWING && held.isEmpty()) {
            ctx.fireChannelRead(message);
        } else {
            held.addLast(message);
            channel.config().setAutoRead(false);
        }
    }

    @Override
    public void userEventTriggered(ChannelHandlerContext ctx, Object event) {
        if (event instanceof ChannelInputShutdownEvent) {
            endReceived = true;
            deliverEnd(ctx);
        } else {
            ctx.fireUserEventTriggered(event);
        }
    }

    @Override
    public void handlerRemoved(ChannelHandlerContext ctx) {
        releaseHeld();
    }

    private void deliverHeld() {
        if (state != State.RESUMING || !channel.isOpen()) {
            return;
        }
        state = State.FLOWING;
        ChannelHandlerContext ctx = channel.pipeline().context(this);
        if (!held.isEmpty()) {
            while (state == State.FLOWING && channel.isOpen() && !held.isEmpty()) {
                ctx.fireChannelRead(held.removeFirst());
            }
            ctx.fireChannelReadComplete();
        }
        deliverEnd(ctx);
        if (state == State.FLOWING && channel.isOpen()) {
            channel.config().setAutoRead(true);
        }
    }

    private void deliverEnd(ChannelHandlerContext ctx) {
        if (endReceived && !endDelivered && state == State.FLOWING && held.isEmpty() && channel.isOpen()) {
            if (cutShort) {
                onCutShort.run();
                return;
            }
            endDelivered = true;
            ctx.fireUserEventTriggered(ChannelInputShutdownEvent.INSTANCE);
            afterEnd.run();
        }
    }

    private void releaseHeld() {
        while (!held.isEmpty()) {
            ReferenceCountUtil.release(held.removeFirst());
        }
    }
}
