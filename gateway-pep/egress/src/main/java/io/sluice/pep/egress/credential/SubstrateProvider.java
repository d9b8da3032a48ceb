package io.sluice.pep.egress.credential;

import com.google.common.net.HostAndPort;
import io.grpc.MethodDescriptor;
import io.grpc.Status;
import io.sluice.api.name.ActorName;
import io.sluice.proto.substrate.CredProviderProto;
import io.sluice.proto.substrate.FetchSecretRequest;
import io.sluice.proto.substrate.FetchSecretResponse;
import io.sluice.tls.MutualTls;
import io.sluice.tls.grpc.UnaryMethod;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;

/** A server with Substrate's CredentialProvider interface. */
final class SubstrateProvider implements Provider {
    private static final MethodDescriptor<FetchSecretRequest, FetchSecretResponse> FETCH_SECRET = UnaryMethod.describe(
            CredProviderProto.getDescriptor().findServiceByName("CredentialProvider"),
            "FetchSecret",
            FetchSecretRequest.getDefaultInstance(),
            FetchSecretResponse.getDefaultInstance());

    private final RemoteMethod<FetchSecretRequest, FetchSecretResponse> fetchSecret;
    private final String actorIdPrefix;

    SubstrateProvider(String name, HostAndPort address, MutualTls tls, String trustDomain, Duration deadline) {
        this.fetchSecret = new RemoteMethod<>(FETCH_SECRET, address, tls, deadline, code -> failure(name, code));
        // The Actor's own ID, which is not the worker-for-actor one in its tunnel's certificate.
        this.actorIdPrefix = "spiffe://" + trustDomain + "/actor/";
    }

    @Override
    public CompletableFuture<Secret> fetch(ActorName actor, SecretUri uri) {
        FetchSecretRequest request = FetchSecretRequest.newBuilder()
                .setUri(uri.text())
                .setActorSpiffeId(actorIdPrefix + actor)
                .build();
        return fetchSecret.call(request, response -> Secret.of(response.getOpaqueBytes()));
    }

    @Override
    public void close() {
        fetchSecret.close();
    }

    private static CredentialException failure(String name, Status.Code code) {
        String provider = "provider " + name;
        return switch (code) {
            // One message for all four, so that an Actor does not learn which secrets exist.
            case NOT_FOUND, PERMISSION_DENIED, FAILED_PRECONDITION, INVALID_ARGUMENT ->
                CredentialException.denied(provider + " has no such secret for this Actor");
            case UNAVAILABLE, DEADLINE_EXCEEDED, RESOURCE_EXHAUSTED ->
                CredentialException.unavailable(provider + " is unavailable (" + code + ")");
            default -> CredentialException.failed(provider + " failed (" + code + ")");
        };
    }
}
