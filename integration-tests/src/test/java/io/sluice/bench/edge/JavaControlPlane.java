package io.sluice.bench.edge;

import com.google.common.collect.Maps;
import com.google.common.net.HostAndPort;
import com.google.protobuf.BytesValue;
import com.google.protobuf.Message;
import io.envoyproxy.controlplane.cache.Resources;
import io.envoyproxy.controlplane.cache.SimpleCache;
import io.envoyproxy.controlplane.cache.Snapshot;
import io.envoyproxy.controlplane.cache.VersionedResource;
import io.envoyproxy.controlplane.server.DiscoveryServerCallbacks;
import io.envoyproxy.controlplane.server.V3DiscoveryServer;
import io.envoyproxy.envoy.service.discovery.v3.DeltaDiscoveryRequest;
import io.envoyproxy.envoy.service.discovery.v3.DiscoveryRequest;
import io.envoyproxy.envoy.service.discovery.v3.Resource;
import io.sluice.tls.MutualTls;
import io.sluice.tls.grpc.GrpcTransport;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;

/**
 * A Delta xDS server on java-control-plane, with the edge's gRPC and TLS. Its input is described in {@link PeerProcess}.
 *
 * <p>The library is quickest at subscribes when all nodes share a snapshot that never changes, and at updates when each
 * has a snapshot of only its own names. A node's ID says which it gets.
 */
final class JavaControlPlane implements DiscoveryServerCallbacks {
    /** The library refuses types other than Envoy's, but does not look inside a resource. */
    static final String TYPE_URL = Resources.V3.SECRET_TYPE_URL;

    static final String SHARED = "shared";
    static final String OWN = "own";

    private final Map<String, VersionedResource<?>> all = new ConcurrentHashMap<>();
    private final Map<String, String> nodeByName = new ConcurrentHashMap<>();
    private final AtomicLong versions = new AtomicLong();
    private final SimpleCache<String, MapSnapshot> cache =
            new SimpleCache<>(node -> node.getId().startsWith(SHARED) ? SHARED : node.getId()) {};

    /** The library's own snapshot would hash every resource each time that one changes. */
    private static final class MapSnapshot extends Snapshot {
        private final String version;
        private final Map<String, VersionedResource<?>> resources;

        MapSnapshot(String version, Map<String, VersionedResource<?>> resources) {
            this.version = version;
            this.resources = resources;
        }

        @Override
        public String version(Resources.ResourceType type, List<String> names) {
            return version;
        }

        @Override
        public Map<String, ? extends Message> resources(Resources.ResourceType type) {
            return Maps.transformValues(resources, VersionedResource::resource);
        }

        @Override
        public Map<String, VersionedResource<?>> versionedResources(Resources.ResourceType type) {
            return resources;
        }
    }

    /** Takes the address, the credential and the roots. */
    public static void main(String[] args) throws IOException {
        JavaControlPlane plane = new JavaControlPlane();
        plane.cache.setSnapshot(SHARED, new MapSnapshot(SHARED, plane.all));
        HostAndPort address = HostAndPort.fromString(args[0]);
        GrpcTransport.secure(MutualTls.load(Path.of(args[1]), Path.of(args[2])))
                .server(new InetSocketAddress(address.getHost(), address.getPort()))
                .directExecutor()
                .flowControlWindow(1 << 20)
                .addService(new V3DiscoveryServer(plane, plane.cache).getAggregatedDiscoveryServiceImpl())
                .build()
                .start();
        InputStream input = new BufferedInputStream(System.in, 1 << 16);
        for (Resource next = Resource.parseDelimitedFrom(input);
                next != null;
                next = Resource.parseDelimitedFrom(input)) {
            plane.take(next);
        }
        Runtime.getRuntime().halt(0);
    }

    @Override
    public void onV3StreamRequest(long stream, DiscoveryRequest request) {}

    @Override
    public void onV3StreamDeltaRequest(long stream, DeltaDiscoveryRequest request) {
        String node = request.getNode().getId();
        if (node.startsWith(OWN) && request.getResourceNamesSubscribeCount() > 0) {
            request.getResourceNamesSubscribeList().forEach(name -> nodeByName.put(name, node));
            refresh(node, request.getResourceNamesSubscribeList());
        }
    }

    private void take(Resource resource) {
        if (resource.getName().isEmpty()) {
            System.gc();
            System.out.println(resource.getVersion());
            return;
        }
        BytesValue body = BytesValue.of(resource.getResource().getValue());
        all.put(resource.getName(), VersionedResource.create(body, resource.getVersion()));
        String node = nodeByName.get(resource.getName());
        if (node != null) {
            refresh(node, List.of(resource.getName()));
        }
    }

    private void refresh(String node, List<String> names) {
        MapSnapshot before = cache.getSnapshot(node);
        Map<String, VersionedResource<?>> resources = new HashMap<>(before == null ? Map.of() : before.resources);
        names.forEach(name -> resources.put(name, all.get(name)));
        cache.setSnapshot(node, new MapSnapshot(Long.toString(versions.incrementAndGet()), resources));
    }
}
