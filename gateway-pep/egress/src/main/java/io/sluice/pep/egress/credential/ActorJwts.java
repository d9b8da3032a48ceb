package io.sluice.pep.egress.credential;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import com.google.common.net.HostAndPort;
import io.grpc.MethodDescriptor;
import io.grpc.Status;
import io.sluice.api.name.ActorIdentity;
import io.sluice.proto.substrate.ActorJwtSource;
import io.sluice.proto.substrate.AteApiProto;
import io.sluice.proto.substrate.MintActorJwtRequest;
import io.sluice.proto.substrate.MintActorJwtResponse;
import io.sluice.proto.substrate.ObjectRef;
import io.sluice.tls.MutualTls;
import io.sluice.tls.grpc.UnaryMethod;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.concurrent.CompletableFuture;

/** JWTs that ate-api mints for Actors, each reused until a third of its life is left. Safe for any thread. */
final class ActorJwts implements AutoCloseable {
    private static final MethodDescriptor<MintActorJwtRequest, MintActorJwtResponse> MINT = UnaryMethod.describe(
            AteApiProto.getDescriptor().findServiceByName("Control"),
            "MintActorJwt",
            MintActorJwtRequest.getDefaultInstance(),
            MintActorJwtResponse.getDefaultInstance());
    private static final long MAX_CACHED_BYTES = 32L << 20;
    // An estimate of what an entry costs besides its token and its audiences.
    private static final int ENTRY_BYTES = 512;
    // The most that a rule may ask for.
    private static final Duration LONGEST_LIFE = Duration.ofHours(1);

    private final RemoteMethod<MintActorJwtRequest, MintActorJwtResponse> mint;
    private final SharedCalls calls;
    private final InstantSource clock;
    private final Cache<Key, Token> tokens = Caffeine.newBuilder()
            .maximumWeight(MAX_CACHED_BYTES)
            .weigher((Key key, Token token) ->
                    ENTRY_BYTES + key.source().getSerializedSize() + token.jwt().size())
            .expireAfterWrite(LONGEST_LIFE)
            .executor(Runnable::run)
            .build();

    ActorJwts(HostAndPort ateApi, MutualTls tls, Duration deadline, SharedCalls calls, InstantSource clock) {
        this.mint = new RemoteMethod<>(MINT, ateApi, tls, deadline, ActorJwts::failure);
        this.calls = calls;
        this.clock = clock;
    }

    CompletableFuture<Secret> get(ActorIdentity actor, ActorJwtSource source) {
        Key key = new Key(actor, source);
        Token token = tokens.getIfPresent(key);
        return token != null && clock.instant().isBefore(token.renewAt())
                ? CompletableFuture.completedFuture(token.jwt())
                : calls.share(actor, source, () -> mint(key));
    }

    @Override
    public void close() {
        mint.close();
    }

    private CompletableFuture<Secret> mint(Key key) {
        MintActorJwtRequest request = MintActorJwtRequest.newBuilder()
                .setActor(ObjectRef.newBuilder()
                        .setAtespace(key.actor().name().atespace())
                        .setName(key.actor().name().name()))
                .addAllAudiences(key.source().getAudiencesList())
                .setExpirationSeconds(key.source().getExpirationSeconds())
                .build();
        Instant asked = clock.instant();
        return mint.call(request, response -> {
            Secret jwt = Secret.of(response.getActorJwtBytes());
            // ate-api may grant less than was asked. If it states no expiry, the token serves this once.
            long granted = response.getExpireTime().getSeconds() - asked.getEpochSecond();
            long life = Math.min(granted, request.getExpirationSeconds());
            if (life > 0) {
                tokens.put(key, new Token(jwt, asked.plusSeconds(life * 2 / 3)));
            }
            return jwt;
        });
    }

    private static CredentialException failure(Status.Code code) {
        return switch (code) {
            case NOT_FOUND -> CredentialException.denied("ate-api knows no such Actor");
            case UNAVAILABLE, DEADLINE_EXCEEDED ->
                CredentialException.unavailable("ate-api is unavailable (" + code + ")");
            default -> CredentialException.misconfigured("ate-api minted no JWT (" + code + ")");
        };
    }

    /** Holds the UID, so that a token never passes to a namesake. */
    private record Key(ActorIdentity actor, ActorJwtSource source) {}

    private record Token(Secret jwt, Instant renewAt) {}
}
