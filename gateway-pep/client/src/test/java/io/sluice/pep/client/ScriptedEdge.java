package io.sluice.pep.client;

import static io.sluice.pep.client.Wire.confirmation;
import static io.sluice.pep.client.Wire.policy;

import com.google.common.net.HostAndPort;
import com.google.common.net.InetAddresses;
import io.envoyproxy.envoy.service.discovery.v3.AggregatedDiscoveryServiceGrpc;
import io.envoyproxy.envoy.service.discovery.v3.DeltaDiscoveryRequest;
import io.envoyproxy.envoy.service.discovery.v3.DeltaDiscoveryResponse;
import io.envoyproxy.envoy.service.discovery.v3.Resource;
import io.grpc.Metadata;
import io.grpc.Server;
import io.grpc.ServerCall;
import io.grpc.ServerServiceDefinition;
import io.grpc.Status;
import io.sluice.api.name.ActorIdentity;
import io.sluice.api.xds.Positions;
import io.sluice.api.xds.ResourceTypes;
import io.sluice.tls.grpc.GrpcTransport;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;

/** An xDS server on loopback that answers subscriptions from a table, and holds nothing back. */
public final class ScriptedEdge implements AutoCloseable {
    private static final Metadata.Key<String> POSITIONS =
            Metadata.Key.of(Positions.HEADER, Metadata.ASCII_STRING_MARSHALLER);

    final List<Positions> presented = new CopyOnWriteArrayList<>();
    final List<String> subscribed = new CopyOnWriteArrayList<>();

    private final Server server;
    private final Map<String, String> generations = new HashMap<>();
    private final Set<Call> calls = new HashSet<>();
    private long offset = 1;
    private boolean refusing;

    public ScriptedEdge(GrpcTransport transport) throws IOException {
        server = transport
                .server(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0))
                .addService(ServerServiceDefinition.builder(AggregatedDiscoveryServiceGrpc.SERVICE_NAME)
                        .addMethod(AggregatedDiscoveryServiceGrpc.getDeltaAggregatedResourcesMethod(), this::accept)
                        .build())
                .build()
                .start();
    }

    public HostAndPort address() {
        return HostAndPort.fromParts(InetAddresses.toAddrString(InetAddress.getLoopbackAddress()), server.getPort());
    }

    /** Stores a generation, or removes it if null, and tells the subscribers. */
    synchronized void set(ActorIdentity actor, String generation) {
        generations.put(actor.toString(), generation);
        offset++;
        for (Call call : calls) {
            if (call.names.contains(actor.toString())) {
                call.answer(actor.toString(), null);
            }
        }
    }

    /** Ends every stream and refuses new ones, or accepts them again. */
    synchronized void refuse(boolean refuse) {
        refusing = refuse;
        if (refuse) {
            calls.forEach(call -> call.call.close(Status.UNAVAILABLE, new Metadata()));
            calls.clear();
        }
    }

    synchronized int openStreams() {
        return calls.size();
    }

    @Override
    public void close() {
        server.shutdownNow();
    }

    private synchronized ServerCall.Listener<DeltaDiscoveryRequest> accept(
            ServerCall<DeltaDiscoveryRequest, DeltaDiscoveryResponse> call, Metadata headers) {
        Call accepted = new Call(call);
        if (refusing) {
            call.close(Status.UNAVAILABLE.withDescription("catching\nup"), new Metadata());
        } else {
            presented.add(Positions.parse(headers.get(POSITIONS)));
            calls.add(accepted);
            call.sendHeaders(new Metadata());
            call.request(Integer.MAX_VALUE);
        }
        return accepted;
    }

    private final class Call extends ServerCall.Listener<DeltaDiscoveryRequest> {
        private final ServerCall<DeltaDiscoveryRequest, DeltaDiscoveryResponse> call;
        private final Set<String> names = new HashSet<>();

        Call(ServerCall<DeltaDiscoveryRequest, DeltaDiscoveryResponse> call) {
            this.call = call;
        }

        @Override
        public void onMessage(DeltaDiscoveryRequest request) {
            synchronized (ScriptedEdge.this) {
                if (!calls.contains(this)) {
                    return;
                }
                for (String name : request.getResourceNamesSubscribeList()) {
                    if (request.getTypeUrl().equals(ResourceTypes.PROGRESS)) {
                        reportProgress();
                    } else {
                        names.add(name);
                        subscribed.add(name);
                        answer(name, request.getInitialResourceVersionsMap().get(name));
                    }
                }
            }
        }

        @Override
        public void onCancel() {
            synchronized (ScriptedEdge.this) {
                calls.remove(this);
            }
        }

        private void reportProgress() {
            synchronized (ScriptedEdge.this) {
                if (calls.contains(this)) {
                    long now = System.currentTimeMillis();
                    call.sendMessage(Wire.progress(Wire.at(offset), now, now));
                    CompletableFuture.delayedExecutor(1, TimeUnit.SECONDS).execute(this::reportProgress);
                }
            }
        }

        private void answer(String name, String announced) {
            ActorIdentity actor = ActorIdentity.parse(name);
            String generation = generations.get(name);
            if (generation == null) {
                call.sendMessage(Wire.removal(Wire.at(offset), actor));
            } else {
                Resource resource =
                        generation.equals(announced) ? confirmation(actor, generation) : policy(actor, generation);
                call.sendMessage(Wire.policies(Wire.at(offset), resource));
            }
        }
    }
}
