package io.sluice.pep.proxy.tunnel;

import io.netty.channel.EventLoop;
import io.netty.util.concurrent.Future;
import io.netty.util.concurrent.Promise;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;

/** Chains steps that complete on one event loop, and that can be cancelled, which Netty's futures leave to the caller. */
public final class Steps {
    private Steps() {}

    /**
     * Starts {@code next} with the result of {@code first}. Cancelling the whole cancels the step under way.
     *
     * @param discard disposes of a result that came too late to be cancelled
     */
    public static <A, B> Future<B> then(
            EventLoop loop, Future<A> first, Function<A, Future<B>> next, Consumer<B> discard) {
        if (first.isSuccess()) {
            return next.apply(first.getNow());
        }
        Promise<B> whole = loop.newPromise();
        whole.addListener(ended -> first.cancel(false));
        first.addListener(ended -> {
            if (first.isSuccess()) {
                follow(next.apply(first.getNow()), whole, discard);
            } else {
                whole.tryFailure(first.cause());
            }
        });
        return whole;
    }

    /** Completes {@code whole} as {@code step} does, and cancels the step if the whole is cancelled. */
    public static <T> void follow(Future<T> step, Promise<T> whole, Consumer<T> discard) {
        whole.addListener(ended -> step.cancel(false));
        step.addListener(ended -> {
            if (!step.isSuccess()) {
                whole.tryFailure(step.cause());
            } else if (!whole.trySuccess(step.getNow())) {
                discard.accept(step.getNow());
            }
        });
    }

    /**
     * Starts {@code next} once a step that is someone else's has succeeded or been cancelled, and fails if it fails.
     * Cancelling the whole leaves that step alone.
     */
    public static <T> Future<T> after(EventLoop loop, Future<?> shared, Supplier<Future<T>> next, Consumer<T> discard) {
        Promise<T> whole = loop.newPromise();
        shared.addListener(ended -> {
            if (!shared.isSuccess() && !shared.isCancelled()) {
                whole.tryFailure(shared.cause());
            } else if (!whole.isDone()) {
                follow(next.get(), whole, discard);
            }
        });
        return whole;
    }

    /** Follows a step that fails with another, unless the whole has been cancelled. */
    public static <T> Future<T> recover(
            EventLoop loop, Future<T> first, Function<Throwable, Future<T>> remedy, Consumer<T> discard) {
        if (first.isSuccess()) {
            return first;
        }
        Promise<T> whole = loop.newPromise();
        whole.addListener(ended -> first.cancel(false));
        first.addListener(ended ->
                follow(first.isSuccess() || whole.isDone() ? first : remedy.apply(first.cause()), whole, discard));
        return whole;
    }

    /** Replaces the cause of a failure. */
    public static <T> Future<T> explain(
            EventLoop loop, Future<T> step, Function<Throwable, Throwable> explanation, Consumer<T> discard) {
        return recover(loop, step, cause -> loop.newFailedFuture(explanation.apply(cause)), discard);
    }

    /** Brings the outcome of work on another thread onto {@code loop}. Cancelling the result cancels {@code work}. */
    @SuppressWarnings("FutureReturnValueIgnored") // The promise carries the outcome.
    public static <T> Future<T> await(
            EventLoop loop, CompletableFuture<T> work, Function<Throwable, Throwable> explanation) {
        Promise<T> outcome = loop.newPromise();
        outcome.addListener(ended -> work.cancel(false));
        work.whenComplete((result, failure) -> {
            if (failure == null) {
                outcome.trySuccess(result);
            } else if (!outcome.isDone()) {
                Throwable cause = failure instanceof CompletionException ? failure.getCause() : null;
                outcome.tryFailure(explanation.apply(cause != null ? cause : failure));
            }
        });
        return outcome;
    }
}
