package io.sluice.edge.stream;

import io.envoyproxy.envoy.service.discovery.v3.Resource;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The latest changes, encoded once for all their subscribers. A stream that falls further behind than these reach is
 * served from the store, so it pins nothing. Confined to the hub's thread.
 */
final class RecentResources {
    private static final int MAX_BYTES = 8 * 1024 * 1024;
    // Roughly the objects around a resource's bytes.
    private static final int OVERHEAD_BYTES = 256;

    private final Map<Watch, Resource> oldestFirst = new LinkedHashMap<>();
    private long bytes;

    @Nullable
    Resource get(Watch watch) {
        return oldestFirst.get(watch);
    }

    void put(Watch watch, Resource resource) {
        remove(watch);
        oldestFirst.put(watch, resource);
        bytes += weight(resource);
        while (bytes > MAX_BYTES) {
            remove(oldestFirst.keySet().iterator().next());
        }
    }

    void remove(Watch watch) {
        Resource removed = oldestFirst.remove(watch);
        if (removed != null) {
            bytes -= weight(removed);
        }
    }

    private static int weight(Resource resource) {
        return resource.getSerializedSize() + OVERHEAD_BYTES;
    }
}
