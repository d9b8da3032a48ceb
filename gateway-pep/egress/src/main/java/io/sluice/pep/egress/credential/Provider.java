package io.sluice.pep.egress.credential;

import io.sluice.api.name.ActorName;
import java.util.concurrent.CompletableFuture;

/** A source of secrets, which decides for itself what each Actor may have. */
interface Provider extends AutoCloseable {
    /** Never blocks, and completes within the deadline that the provider was given. */
    CompletableFuture<Secret> fetch(ActorName actor, SecretUri uri);

    @Override
    void close();
}
