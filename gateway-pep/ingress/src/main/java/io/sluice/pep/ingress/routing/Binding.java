package io.sluice.pep.ingress.routing;

import io.sluice.api.name.ActorName;
import io.sluice.api.name.Uid;
import java.net.InetAddress;

/**
 * Where an Actor was running at one version of its lifecycle.
 *
 * @param version compares only with versions of the same {@code uid}
 * @param workerSpiffeId what the worker's certificate must carry as its URI SAN
 */
public record Binding(ActorName actor, Uid uid, long version, InetAddress worker, String workerSpiffeId) {}
