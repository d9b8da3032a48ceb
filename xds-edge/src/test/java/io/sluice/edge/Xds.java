package io.sluice.edge;

import com.google.protobuf.InvalidProtocolBufferException;
import io.envoyproxy.envoy.service.discovery.v3.DeltaDiscoveryRequest;
import io.envoyproxy.envoy.service.discovery.v3.DeltaDiscoveryResponse;
import io.sluice.api.xds.Positions;
import io.sluice.proto.effective.EffectiveRecord;
import io.sluice.proto.v1.Progress;
import java.util.List;
import java.util.stream.Stream;

/** Short ways to write requests and records, and to read responses. */
public final class Xds {
    private Xds() {}

    public static DeltaDiscoveryRequest.Builder subscribe(String type, String... names) {
        return DeltaDiscoveryRequest.newBuilder().setTypeUrl(type).addAllResourceNamesSubscribe(List.of(names));
    }

    public static EffectiveRecord running(String uid, String generation) {
        return EffectiveRecord.newBuilder()
                .setUid(uid)
                .setGeneration(generation)
                .build();
    }

    /** Each entry of a response: {@code name=version}, {@code name still version} or {@code name removed}. */
    public static List<String> entries(DeltaDiscoveryResponse response) {
        return Stream.concat(
                        response.getResourcesList().stream()
                                .map(each ->
                                        each.getName() + (each.hasResource() ? "=" : " still ") + each.getVersion()),
                        response.getRemovedResourcesList().stream().map(name -> name + " removed"))
                .toList();
    }

    public static Positions positions(DeltaDiscoveryResponse response) {
        return Positions.parse(response.getSystemVersionInfo());
    }

    public static Progress progress(DeltaDiscoveryResponse response) {
        try {
            return response.getResources(0).getResource().unpack(Progress.class);
        } catch (InvalidProtocolBufferException e) {
            throw new AssertionError(e);
        }
    }
}
