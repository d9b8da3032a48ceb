package io.sluice.pep.client.stream;

import static io.sluice.api.InvalidInputException.quote;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import com.google.protobuf.InvalidProtocolBufferException;
import io.envoyproxy.envoy.service.discovery.v3.DeltaDiscoveryResponse;
import io.envoyproxy.envoy.service.discovery.v3.Resource;
import io.sluice.api.InvalidInputException;
import io.sluice.api.xds.Nonce;
import org.jspecify.annotations.Nullable;

/** Hands a response to its subscriber name by name, so that a bad resource spoils only itself. */
final class Delivery {
    private Delivery() {}

    /** Returns the first fault, which makes the reply a NACK, or null if there was none. */
    static @Nullable String deliver(
            DeltaDiscoveryResponse response, Outbox asked, Subscriber subscriber, StreamProgress progress) {
        asked.seenBy(Nonce.parse(response.getNonce()));
        Multiset<String> mentions = HashMultiset.create(response.getRemovedResourcesList());
        response.getResourcesList().forEach(resource -> mentions.add(resource.getName()));

        for (String name : response.getRemovedResourcesList()) {
            if (!asked.isUnseen(name)) {
                subscriber.onRemoved(name, progress);
            }
        }
        String firstFault = null;
        for (Resource resource : response.getResourcesList()) {
            if (asked.isUnseen(resource.getName())) {
                continue;
            }
            String fault = mentions.count(resource.getName()) > 1
                    ? "appears twice in one response"
                    : offer(resource, subscriber, progress);
            if (fault != null) {
                subscriber.onUnreadable(resource.getName(), progress);
                if (firstFault == null) {
                    firstFault = quote(resource.getName()) + " " + fault;
                }
            }
        }
        return firstFault;
    }

    private static @Nullable String offer(Resource resource, Subscriber subscriber, StreamProgress progress) {
        if (resource.getVersion().isEmpty()) {
            return "has no version";
        }
        try {
            if (resource.hasResource()) {
                subscriber.onValue(resource.getName(), resource.getVersion(), resource.getResource(), progress);
            } else {
                subscriber.onUnchanged(resource.getName(), resource.getVersion(), progress);
            }
            return null;
        } catch (InvalidProtocolBufferException e) {
            return "is not a valid " + subscriber.typeUrl();
        } catch (InvalidInputException e) {
            return e.getMessage();
        }
    }
}
