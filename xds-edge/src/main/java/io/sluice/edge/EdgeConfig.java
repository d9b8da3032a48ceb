package io.sluice.edge;

import io.sluice.tls.AllowList;
import io.sluice.tls.grpc.GrpcTransport;
import io.sluice.topics.KafkaSettings;
import java.net.InetSocketAddress;
import java.nio.file.Path;

/**
 * What one edge follows, and whom it serves. A client on either list may also read {@code Progress}.
 *
 * @param stateDir where this edge, and no other, keeps its copy of the effective topic
 * @param policyClients who may read {@code EffectiveEgressPolicy} resources
 * @param bindingClients who may read {@code ActorBinding} resources
 */
public record EdgeConfig(
        KafkaSettings kafka,
        Path stateDir,
        InetSocketAddress listen,
        GrpcTransport transport,
        AllowList policyClients,
        AllowList bindingClients) {}
