package io.sluice.bench;

import io.sluice.api.name.ActorIdentity;
import io.sluice.cli.demo.ActorClient;
import io.sluice.cli.demo.Download;
import io.sluice.cli.demo.ScriptedActor;
import io.sluice.harness.Deployment;
import io.sluice.harness.Deployment.Role;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Opens tunnels that stay silent until they are revoked. Safe for any thread. */
final class HeldTunnels {
    private final Deployment sluice;
    private final Role gateway;
    private final Map<ActorIdentity, ActorClient> clients = new ConcurrentHashMap<>();

    HeldTunnels(Deployment sluice, Role gateway) {
        this.sluice = sluice;
        this.gateway = gateway;
    }

    List<Download> open(List<ScriptedActor> owners) {
        return owners.parallelStream().map(this::open).toList();
    }

    Download open(ScriptedActor owner) {
        try {
            return new Download(
                    sluice.hold(clients.computeIfAbsent(owner.identity(), actor -> sluice.client(gateway, actor))));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
