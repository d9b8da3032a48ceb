package io.sluice.pep.ingress.routing;

import io.sluice.api.name.ActorName;
import io.sluice.proto.substrate.ResumeActorResponse;
import java.util.concurrent.CompletableFuture;

/** The one thing that an ingress asks of Substrate's ate-api. */
interface ControlPlane {
    /** Makes one {@code ResumeActor} call. Never blocks; completes on any thread, or fails with a gRPC status. */
    CompletableFuture<ResumeActorResponse> resume(ActorName actor);
}
