package io.sluice.pep.egress.credential;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.sluice.api.name.ActorIdentity;
import io.sluice.proto.substrate.ActorJwtSource;
import io.sluice.proto.substrate.CredentialHeader;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** Effects to ask for, and what came of them. */
final class Asking {
    static final ActorIdentity ACTOR = ActorIdentity.parse("shop/agent/uid-1");
    static final ActorIdentity NAMESAKE = ActorIdentity.parse("shop/agent/uid-2");
    static final ActorIdentity STRANGER = ActorIdentity.parse("bank/teller/uid-3");

    private Asking() {}

    /** With a deadline that a slow machine cannot reach. */
    static Credentials.Builder patiently() {
        return Credentials.builder().deadline(Duration.ofMinutes(1));
    }

    static CredentialHeader secret(String providerAndPath) {
        return CredentialHeader.newBuilder()
                .setHeader("X-Key")
                .setCredentialUri("ate-secret://" + providerAndPath)
                .build();
    }

    static CredentialHeader jwt(long seconds, String... audiences) {
        return CredentialHeader.newBuilder()
                .setHeader("Authorization")
                .setActorJwt(ActorJwtSource.newBuilder()
                        .addAllAudiences(List.of(audiences))
                        .setExpirationSeconds(seconds))
                .build();
    }

    /** Checks the status, and returns the message. */
    static String assertFails(CompletableFuture<?> values, int status) {
        Throwable failure = catchThrowable(values::get);
        assertThat(failure).cause().isInstanceOf(CredentialException.class).hasNoCause();
        CredentialException refusal = (CredentialException) failure.getCause();
        assertThat(refusal.httpStatus()).as(refusal.getMessage()).isEqualTo(status);
        return refusal.getMessage();
    }
}
