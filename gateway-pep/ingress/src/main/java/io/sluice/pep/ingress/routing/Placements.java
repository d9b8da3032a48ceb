package io.sluice.pep.ingress.routing;

import static io.sluice.api.InvalidInputException.quote;

import com.google.common.net.InetAddresses;
import io.sluice.api.InvalidInputException;
import io.sluice.api.name.ActorName;
import io.sluice.api.name.Uid;
import io.sluice.proto.substrate.ResourceMetadata;
import io.sluice.proto.substrate.ResumeActorResponse;
import io.sluice.proto.substrate.WorkerAssignment;
import io.sluice.proto.v1.ActorBinding;
import java.net.InetAddress;

/** Reads a binding from either source. Throws {@link InvalidInputException} for one that cannot be routed to. */
final class Placements {
    private Placements() {}

    static Binding read(ActorName actor, ResumeActorResponse response) {
        ResourceMetadata metadata = response.getActor().getMetadata();
        WorkerAssignment worker = response.getActor().getStatus().getWorkerAssignment();
        String address = worker.getWorkerPodIpsCount() == 0 ? "" : worker.getWorkerPodIps(0);
        return bind(actor, metadata.getUid(), metadata.getVersion(), address, worker.getWorkerSpiffeId());
    }

    static Binding read(ActorName actor, ActorBinding sent) {
        return bind(
                actor, sent.getActorUid(), sent.getActorVersion(), sent.getWorkerAddress(), sent.getWorkerSpiffeId());
    }

    private static Binding bind(ActorName actor, String uid, long version, String address, String spiffeId) {
        InetAddress worker = InetAddresses.isInetAddress(address) ? InetAddresses.forString(address) : null;
        // Dialling the wildcard address would reach this machine.
        if (worker == null || worker.isAnyLocalAddress() || worker.isMulticastAddress()) {
            throw new InvalidInputException("worker", quote(address) + " is not the IP address of a host");
        }
        if (spiffeId.isEmpty()) {
            throw new InvalidInputException("worker", "has no SPIFFE ID");
        }
        return new Binding(actor, new Uid(uid), version, worker, spiffeId);
    }
}
