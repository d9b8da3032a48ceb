package io.sluice.pep.ingress.routing;

import static io.sluice.api.InvalidInputException.quote;

import io.grpc.Status;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.sluice.api.InvalidInputException;
import io.sluice.api.name.ActorName;
import io.sluice.pep.client.loop.Loop;
import io.sluice.pep.client.loop.Moment;
import io.sluice.proto.substrate.ResumeActorResponse;
import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.random.RandomGenerator;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The slow path: one {@code ResumeActor} for all who want an Actor at the same time. Confined to the loop, except where
 * a method says otherwise. Nothing here cancels a call, which could leave an Actor half resumed.
 *
 * <pre>
 * (none)      → calling       the first caller comes
 * calling     → backing off   a failure that may be retried; each caller now takes a slot in the lot, or is refused
 * backing off → calling       after the delay
 * calling     → (none)        an answer, which is stored even if nobody waits for it, or any other failure
 * backing off → (none)        the budget is spent, or every caller has left
 * </pre>
 */
// A stage that only hands its outcome to the loop cannot fail.
@SuppressWarnings("FutureReturnValueIgnored")
final class Resumer {
    private static final Logger log = LoggerFactory.getLogger(Resumer.class);

    /** A call this old takes no more callers, so that one which never returns does not shut its Actor off for good. */
    private static final long LOST_MILLIS = 60_000;

    private static final long WARNING_GAP_MILLIS = 10_000;

    private final Loop loop;
    private final ControlPlane controlPlane;
    private final BindingCache cache;
    private final ResumeLimits limits;
    private final RandomGenerator random;
    private final Counter calls;
    private final Map<ActorName, SharedCall> shared = new HashMap<>();
    private final Set<Caller> waiting = new LinkedHashSet<>();
    private final Semaphore lot;

    /** Apart from the retries, so that parked requests cannot keep a running Actor from being looked up. */
    private final Semaphore firstAttempts;

    private final Semaphore retries;
    private Moment warned = Moment.NEVER;
    private boolean closed;

    Resumer(
            Loop loop,
            ControlPlane controlPlane,
            BindingCache cache,
            ResumeLimits limits,
            RandomGenerator random,
            MeterRegistry meters) {
        this.loop = loop;
        this.controlPlane = controlPlane;
        this.cache = cache;
        this.limits = limits;
        this.random = random;
        this.lot = new Semaphore(limits.parkingSlots());
        this.firstAttempts = new Semaphore(limits.maxCalls());
        this.retries = new Semaphore(limits.maxCalls());
        this.calls = Counter.builder("sluice.ingress.resume.calls")
                .description("ResumeActor calls, retries included")
                .register(meters);
        Gauge.builder("sluice.ingress.parked", lot, slots -> limits.parkingSlots() - slots.availablePermits())
                .description("Requests that hold a slot in the parking lot")
                .register(meters);
    }

    /** Safe on any thread. */
    CompletableFuture<Binding> resume(ActorName actor) {
        CompletableFuture<Binding> answer = new CompletableFuture<>();
        loop.execute(() -> admit(actor, answer));
        return answer;
    }

    /** Safe on any thread. A call can finish between a miss and its turn on the loop, and need not be made again. */
    CompletableFuture<Binding> resumeUnlessCached(ActorName actor) {
        CompletableFuture<Binding> answer = new CompletableFuture<>();
        loop.execute(() -> {
            Binding stored = cache.peek(actor);
            if (stored == null) {
                admit(actor, answer);
            } else {
                answer.complete(stored);
            }
        });
        return answer;
    }

    void close() {
        assert loop.isCurrentThread();
        closed = true;
        List.copyOf(waiting).forEach(caller -> caller.refuse(Refusals.CLOSED));
    }

    private void admit(ActorName actor, CompletableFuture<Binding> answer) {
        if (closed || waiting.size() >= limits.maxCallers()) {
            answer.completeExceptionally(closed ? Refusals.CLOSED : Refusals.LOT_FULL);
            return;
        }
        SharedCall call = shared.get(actor);
        if (call == null || call.ageMillis() >= LOST_MILLIS) {
            if (!firstAttempts.tryAcquire()) {
                answer.completeExceptionally(Refusals.BUSY);
                return;
            }
            call = new SharedCall(actor);
            shared.put(actor, call);
            call.attempt(firstAttempts);
        }
        call.join(new Caller(call, answer));
    }

    /** Every request may fail in the same way, so most failures are logged only for debugging. */
    private void warn(ActorName actor, String fault) {
        Moment now = loop.now();
        if (now.millisSince(warned) >= WARNING_GAP_MILLIS) {
            warned = now;
            log.warn("Could not resume {}: {}", actor, fault);
        } else {
            log.debug("Could not resume {}: {}", actor, fault);
        }
    }

    /** The attempts to resume one Actor, and those who wait for them. */
    private final class SharedCall {
        private final ActorName actor;
        private final long startedMillis = loop.now().monotonicMillis();
        private final Set<Caller> callers = new LinkedHashSet<>();
        private int backoffs;

        SharedCall(ActorName actor) {
            this.actor = actor;
        }

        long ageMillis() {
            return loop.now().monotonicMillis() - startedMillis;
        }

        void join(Caller caller) {
            callers.add(caller);
            waiting.add(caller);
            if (backoffs > 0) {
                caller.park();
            }
        }

        /** Makes a call with a permit that has been taken from {@code permits}. */
        void attempt(Semaphore permits) {
            Moment asked = loop.now();
            calls.increment();
            controlPlane
                    .resume(actor)
                    .whenCompleteAsync(
                            (response, failure) -> {
                                permits.release();
                                if (failure == null) {
                                    onResponse(response, asked);
                                } else {
                                    onFailure(Status.fromThrowable(failure));
                                }
                            },
                            loop);
        }

        private void onResponse(ResumeActorResponse response, Moment asked) {
            Binding binding;
            try {
                binding = Placements.read(actor, response);
            } catch (InvalidInputException e) {
                warn(actor, String.valueOf(e.getMessage()));
                refuseAll(Refusals.NO_WORKER);
                return;
            }
            if (!closed) {
                cache.store(binding, asked);
            }
            end().forEach(caller -> caller.grant(binding));
        }

        private void onFailure(Status status) {
            if (!limits.retries(status.getCode())) {
                giveUp(status);
                return;
            }
            if (backoffs == 0) {
                List.copyOf(callers).forEach(Caller::park);
            }
            backOff(status);
        }

        private void backOff(Status status) {
            long leftMillis = limits.budget().toMillis() - ageMillis();
            if (callers.isEmpty() || leftMillis <= 0) {
                giveUp(status);
                return;
            }
            long millis = Math.min(ResumeLimits.backoffMillis(backoffs++, random), leftMillis);
            loop.schedule(Duration.ofMillis(millis), () -> {
                if (!callers.isEmpty() && ageMillis() < limits.budget().toMillis() && retries.tryAcquire()) {
                    attempt(retries);
                } else {
                    backOff(status);
                }
            });
        }

        private void giveUp(Status status) {
            if (status.getCode() == Status.Code.NOT_FOUND) {
                cache.forget(actor);
            } else {
                Throwable cause = status.getCause();
                String detail = String.valueOf(cause == null ? status.getDescription() : cause.getMessage());
                warn(actor, status.getCode() + " " + quote(detail));
            }
            refuseAll(Refusals.of(status.getCode()));
        }

        private void refuseAll(RoutingException refusal) {
            end().forEach(caller -> caller.refuse(refusal));
        }

        private List<Caller> end() {
            shared.remove(actor, this);
            return List.copyOf(callers);
        }
    }

    /** One request's wait. It gives back what it holds before it is answered. */
    private final class Caller {
        private final SharedCall call;
        private final CompletableFuture<Binding> answer;
        private final Loop.Timer deadline;
        private boolean parked;

        Caller(SharedCall call, CompletableFuture<Binding> answer) {
            this.call = call;
            this.answer = answer;
            this.deadline = loop.schedule(limits.patience(), () -> refuse(Refusals.TOO_SLOW));
            answer.whenComplete((binding, failure) -> {
                if (answer.isCancelled()) {
                    loop.execute(this::leave);
                }
            });
        }

        void park() {
            parked = lot.tryAcquire();
            if (!parked && limits.parks()) {
                refuse(Refusals.LOT_FULL);
            }
        }

        void grant(Binding binding) {
            leave();
            answer.complete(binding);
        }

        void refuse(RoutingException refusal) {
            leave();
            answer.completeExceptionally(refusal);
        }

        private void leave() {
            deadline.cancel();
            call.callers.remove(this);
            if (waiting.remove(this) && parked) {
                lot.release();
            }
        }
    }
}
