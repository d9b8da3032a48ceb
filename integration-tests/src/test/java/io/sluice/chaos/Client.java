package io.sluice.chaos;

import io.sluice.chaos.Event.Refusal;
import io.sluice.chaos.Event.Tunnel;
import io.sluice.cli.demo.ActorClient;
import io.sluice.cli.demo.ActorClient.RefusedException;
import java.io.IOException;
import java.util.function.BooleanSupplier;

/** One Actor at one gateway. It downloads until it is cut, and records what it saw. Confined to one thread. */
final class Client {
    /** Handshakes are most of what the load costs. */
    private static final long RETRY_MILLIS = 1500;

    private final History history;
    private final Node gateway;
    private final String actor;
    private final int originPort;
    private volatile boolean hasDownloaded;

    Client(History history, Node gateway, String actor, int originPort) {
        this.history = history;
        this.gateway = gateway;
        this.actor = actor;
        this.originPort = originPort;
    }

    /** Safe for any thread. */
    boolean hasDownloaded() {
        return hasDownloaded;
    }

    void attempt(ActorClient connector, BooleanSupplier finishing) throws InterruptedException {
        long dialled = history.now();
        Probe probe;
        try {
            probe = new Probe(connector, originPort);
        } catch (IOException e) {
            int status = e instanceof RefusedException refusal ? refusal.status() : 0;
            history.add(new Refusal(gateway, actor, status, dialled, history.now()));
            Thread.sleep(RETRY_MILLIS);
            return;
        }
        long admitted = history.now();
        int version = Event.UNREAD;
        long lastAccess = dialled;
        boolean finished = false;
        try (probe) {
            version = probe.readNumber();
            probe.download(version);
            while (!finished) {
                lastAccess = probe.nextTick();
                hasDownloaded = true;
                finished = finishing.getAsBoolean();
            }
        } catch (IOException cut) {
            // Whatever ended the tunnel, the checkers have to find a cause for it.
        }
        history.add(new Tunnel(
                gateway, actor, version, dialled, admitted, lastAccess, finished ? Event.NEVER : history.now()));
    }
}
