package io.sluice.cli.dev;

import com.google.common.net.HostAndPort;
import com.google.common.util.concurrent.Striped;
import io.grpc.Status;
import io.grpc.StatusRuntimeException;
import io.sluice.api.name.ActorIdentity;
import io.sluice.api.name.ActorName;
import io.sluice.api.name.Uid;
import io.sluice.cli.CommandException;
import io.sluice.cli.client.Ownership;
import io.sluice.cli.client.Waker;
import io.sluice.cli.role.Lifetime;
import io.sluice.events.ActorState;
import io.sluice.events.Worker;
import io.sluice.pep.ingress.WorkerPort;
import io.sluice.proto.directory.ActorDescription;
import io.sluice.proto.directory.DescribeActorResponse;
import io.sluice.proto.substrate.ResumeActorResponse;
import io.sluice.standin.StandInControl;
import io.sluice.standin.StandInWorker;
import io.sluice.tls.grpc.GrpcTransport;
import io.sluice.topics.KafkaSettings;
import io.sluice.topics.KafkaUnavailableException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.Lock;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Plays Substrate for a dev stack: a {@code ResumeActor} that publishes real mutations, and one worker that hosts each
 * Actor from its first request until the log ends its run. Nothing is stored, so a restart only makes Actors cold.
 */
public final class StandIns {
    private static final Logger LOG = LoggerFactory.getLogger(StandIns.class);
    private static final InetAddress LOOPBACK = InetAddress.getLoopbackAddress();
    private static final Worker WORKER = new Worker(LOOPBACK.getHostAddress(), DevPki.WORKER_ID);
    private static final int LOCKS = 64;

    /** One Actor's unbroken time on one worker. */
    private record Run(ActorName actor, String uid, long startVersion) {
        static Run of(ActorName name, ActorDescription actor) {
            return new Run(name, actor.getUid(), actor.getLifecycle().getRun());
        }
    }

    private final Waker waker;
    private final StandInWorker worker;
    private final StandInControl control;
    // An Actor's lock is held from reading its state to acting on it, so a wake cannot undo a later eviction.
    private final Striped<Lock> locks = Striped.lock(LOCKS);
    // By the Actor's key in the log.
    private final Map<String, Run> hosted = new ConcurrentHashMap<>();

    StandIns(KafkaSettings kafka, int partitions, HostAndPort resolver, DevPki pki, Lifetime lifetime) {
        InetSocketAddress anyPort = new InetSocketAddress(LOOPBACK, 0);
        GrpcTransport transport = GrpcTransport.secure(pki.tls(pki.stackCredential()));
        waker = lifetime.own(new Waker("stand-in", kafka, resolver, transport));
        worker = lifetime.own(StandInWorker.start(anyPort, anyPort, pki.workerTls(), DevPki.STACK_ID));
        lifetime.dependOn(
                lifetime.own(new LogTail(kafka, partitions, this::review)).terminated());
        control = lifetime.own(StandInControl.start(
                anyPort,
                transport,
                DevPki.clients(),
                actor -> CompletableFuture.completedFuture(locked(actor.toString(), () -> resume(actor)))));
    }

    InetSocketAddress controlAddress() {
        return control.address();
    }

    WorkerPort workerPort() {
        return new WorkerPort(WorkerPort.Kind.CONNECT, worker.connectAddress().getPort());
    }

    /** How many times {@code ResumeActor} has been called. */
    public long resumeCalls() {
        return control.calls();
    }

    public boolean hosts(ActorName actor) {
        return locked(actor.toString(), () -> hosted.containsKey(actor.toString()));
    }

    private ResumeActorResponse resume(ActorName name) {
        ActorDescription before;
        ActorDescription after;
        try {
            DescribeActorResponse present = waker.read(name);
            before = present.getActor();
            evictIfEnded(Run.of(name, before));
            requireResumable(before);
            after = Ownership.isOwned(present) ? requireRunning(before) : waker.wake(before, WORKER);
        } catch (CommandException | CompletionException | KafkaUnavailableException e) {
            throw refusal(Status.UNAVAILABLE, "cannot reach the log or the resolver: " + e.getMessage());
        }
        if (after.hasRejection() || !after.getLifecycle().getState().equals(ActorState.RUNNING.name())) {
            throw refusal(Status.ABORTED, "another change came at the same time");
        }
        evictIfEnded(Run.of(name, after));
        hosted.put(name.toString(), Run.of(name, after));
        worker.host(name);
        ActorIdentity actor = new ActorIdentity(name, new Uid(after.getUid()));
        // Whichever worker the log names, the one that serves here is the stand-in.
        return StandInControl.running(actor, after.getLifecycle().getVersion(), WORKER.address(), WORKER.spiffeId())
                .setResumed(before.getLifecycle().getRun() == 0)
                .build();
    }

    private static void requireResumable(ActorDescription actor) {
        String state = actor.getLifecycle().getState();
        if (state.equals(ActorState.DELETED.name()) || (state.isEmpty() && !actor.hasRejection())) {
            throw refusal(Status.NOT_FOUND, "no such Actor");
        }
        // Waking would mend a spoiled lifecycle, which is for an operator to decide.
        if (actor.hasRejection()) {
            throw refusal(Status.FAILED_PRECONDITION, "a record of this Actor was rejected");
        }
        if (state.equals(ActorState.CRASHED.name()) || state.equals(ActorState.DELETING.name())) {
            throw refusal(Status.FAILED_PRECONDITION, "the Actor is " + state);
        }
    }

    /** Only its source may resume an Actor that it owns. */
    private static ActorDescription requireRunning(ActorDescription actor) {
        if (!actor.getLifecycle().getState().equals(ActorState.RUNNING.name())) {
            throw refusal(
                    Status.FAILED_PRECONDITION, "only the source " + actor.getSource() + " can resume this Actor");
        }
        return actor;
    }

    private void review(String key) {
        Lock lock = locks.get(key);
        lock.lock();
        try {
            Run run = hosted.get(key);
            if (run != null && !goesOn(run)) {
                evict(run.actor());
            }
        } finally {
            lock.unlock();
        }
    }

    private boolean goesOn(Run run) {
        try {
            ActorDescription present = waker.read(run.actor()).getActor();
            return !present.hasRejection() && run.equals(Run.of(run.actor(), present));
        } catch (CommandException | KafkaUnavailableException e) {
            LOG.debug("Evicting {}, whose state cannot be read", run.actor(), e);
            return false;
        }
    }

    private void evictIfEnded(Run present) {
        if (!present.equals(hosted.get(present.actor().toString()))) {
            evict(present.actor());
        }
    }

    private void evict(ActorName actor) {
        hosted.remove(actor.toString());
        worker.evict(actor);
    }

    private <T> T locked(String key, Supplier<T> step) {
        Lock lock = locks.get(key);
        lock.lock();
        try {
            return step.get();
        } finally {
            lock.unlock();
        }
    }

    private static StatusRuntimeException refusal(Status status, String reason) {
        return status.withDescription("stand-in for ate-api: " + reason).asRuntimeException();
    }
}
