package io.sluice.pep.client.stream;

import com.google.protobuf.InvalidProtocolBufferException;
import io.envoyproxy.envoy.service.discovery.v3.DeltaDiscoveryRequest;
import io.envoyproxy.envoy.service.discovery.v3.DeltaDiscoveryResponse;
import io.sluice.api.InvalidInputException;
import io.sluice.api.xds.ResourceTypes;
import io.sluice.proto.v1.Progress;

/** Asks for and reads the resource in which an edge says how current it is. */
final class ProgressResource {
    /** Opens every stream, so that no stream opens with the empty request that means "everything". */
    static final DeltaDiscoveryRequest SUBSCRIBE = DeltaDiscoveryRequest.newBuilder()
            .setTypeUrl(ResourceTypes.PROGRESS)
            .addResourceNamesSubscribe(ResourceTypes.PROGRESS_NAME)
            .build();

    private ProgressResource() {}

    /** The progress in {@code response}, which has no partitions if the edge sent none. */
    static Progress read(DeltaDiscoveryResponse response) {
        try {
            return response.getResourcesCount() == 0
                    ? Progress.getDefaultInstance()
                    : response.getResources(0).getResource().unpack(Progress.class);
        } catch (InvalidProtocolBufferException e) {
            throw new InvalidInputException("progress", "is not a Progress message");
        }
    }
}
