package io.sluice.pep.egress.credential;

import static io.sluice.api.InvalidInputException.quote;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import com.google.common.base.Ascii;
import com.google.common.base.Splitter;
import com.google.common.net.HostAndPort;
import io.sluice.api.InvalidInputException;
import io.sluice.api.name.ActorIdentity;
import io.sluice.api.name.Labels;
import io.sluice.proto.substrate.CredentialHeader;
import io.sluice.tls.ActorCertificates;
import io.sluice.tls.MutualTls;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Turns a rule's effects into header values. Safe for any thread, and never blocks its caller.
 *
 * <p>Secrets are fetched for each request, so that a rotation or a withdrawn permission counts at once.
 */
public final class Credentials implements AutoCloseable {
    /** These pick the origin, frame the message, or end at the gateway. */
    private static final Set<String> RESERVED_HEADERS = Set.of(
            "host",
            "content-length",
            "transfer-encoding",
            "connection",
            "keep-alive",
            "proxy-authenticate",
            "proxy-authorization",
            "proxy-connection",
            "te",
            "trailer",
            "upgrade");

    private final SharedCalls calls;
    private final Map<String, Provider> providers = new HashMap<>();
    private final @Nullable Provider standIn;
    private final @Nullable ActorJwts jwts;

    private Credentials(Builder settings) {
        calls = new SharedCalls(settings.maxCalls, settings.maxCallsPerActor);
        settings.providers.forEach((name, server) -> providers.put(
                name,
                new SubstrateProvider(name, server.address(), server.tls(), settings.trustDomain, settings.deadline)));
        if (settings.folder != null) {
            providers.put(FileProvider.NAME, new FileProvider(settings.folder, settings.deadline, settings.maxCalls));
        }
        standIn = settings.folderStandsIn ? providers.get(FileProvider.NAME) : null;
        Server ateApi = settings.ateApi;
        jwts = ateApi == null
                ? null
                : new ActorJwts(ateApi.address(), ateApi.tls(), settings.deadline, calls, settings.clock);
    }

    /** Fails every effect with 500, and holds nothing that needs closing. */
    public static Credentials none() {
        return builder().build();
    }

    public static Builder builder() {
        return new Builder();
    }

    /**
     * One value for each effect of a validated rule, in order: the prefix and the secret, with one char for each byte.
     * Completes on any thread. Fails with the {@link CredentialException} of the first effect that fails, which may be
     * wrapped in a {@code CompletionException}.
     */
    public CompletableFuture<List<String>> resolve(ActorIdentity actor, List<CredentialHeader> effects) {
        for (CredentialHeader effect : effects) {
            if (RESERVED_HEADERS.contains(Ascii.toLowerCase(effect.getHeader()))) {
                return failedFuture(CredentialException.misconfigured(
                        "the header " + quote(effect.getHeader()) + " cannot carry a credential"));
            }
        }
        CompletableFuture<List<String>> values = completedFuture(new ArrayList<>(effects.size()));
        for (CredentialHeader effect : effects) {
            // The calls run side by side; only their results are taken in turn.
            CompletableFuture<Secret> secret = obtain(actor, effect)
                    .exceptionallyCompose(
                            failure -> failedFuture(CredentialException.about(effect.getHeader(), failure)));
            values = values.thenCompose(earlier -> secret.thenApply(found -> {
                earlier.add(found.headerValue(effect.getPrefix()));
                return earlier;
            }));
        }
        return values;
    }

    @Override
    public void close() {
        providers.values().forEach(Provider::close);
        if (jwts != null) {
            jwts.close();
        }
    }

    static CredentialException noProvider(SecretUri uri) {
        return CredentialException.misconfigured("this gateway has no provider named " + uri.provider());
    }

    private CompletableFuture<Secret> obtain(ActorIdentity actor, CredentialHeader effect) {
        if (effect.hasActorJwt()) {
            return jwts == null
                    ? failedFuture(CredentialException.misconfigured("this gateway has no ate-api to mint JWTs"))
                    : jwts.get(actor, effect.getActorJwt());
        }
        SecretUri uri = new SecretUri(effect.getCredentialUri());
        Provider provider = providers.getOrDefault(uri.provider(), standIn);
        return provider == null
                ? failedFuture(noProvider(uri))
                : calls.share(actor, uri, () -> provider.fetch(actor.name(), uri));
    }

    private record Server(HostAndPort address, MutualTls tls) {}

    /** Where credentials come from. No server is dialled until a request needs it. */
    public static final class Builder {
        private final Map<String, Server> providers = new HashMap<>();
        private @Nullable Server ateApi;
        private @Nullable Path folder;
        private boolean folderStandsIn;
        private String trustDomain = ActorCertificates.DEFAULT.trustDomain();
        // What Substrate's own gateway allows for a request's whole decision.
        private Duration deadline = Duration.ofSeconds(5);
        private int maxCalls = 1024;
        private int maxCallsPerActor = 64;
        private InstantSource clock = InstantSource.system();

        private Builder() {}

        /** The Substrate credential provider that serves {@code ate-secret://<name>/...}. */
        public Builder provider(String name, HostAndPort address, MutualTls tls) {
            if (!Splitter.on('.').splitToStream(name).allMatch(label -> Labels.isLabel(label, 0, label.length()))) {
                throw new InvalidInputException(
                        "provider", quote(name) + " must be a lowercase DNS name, the host of its ate-secret:// URIs");
            }
            if (name.equals(FileProvider.NAME)) {
                throw new InvalidInputException("provider", quote(name) + " is the name of the folder of secrets");
            }
            if (providers.putIfAbsent(name, new Server(address, tls)) != null) {
                throw new InvalidInputException("provider", quote(name) + " is given twice");
            }
            return this;
        }

        /** The ate-api that mints Actor JWTs. */
        public Builder ateApi(HostAndPort address, MutualTls tls) {
            ateApi = new Server(address, tls);
            return this;
        }

        /** Serves {@code ate-secret://file/<atespace>/<name>} from {@code <root>/<atespace>/<name>}. */
        public Builder folder(Path root) {
            if (!Files.isDirectory(root)) {
                throw new InvalidInputException("", "there is no folder of secrets at " + root);
            }
            folder = root;
            return this;
        }

        /** Serves any provider that was not given from {@code <root>/<atespace>/<provider>}, where that exists. */
        public Builder folderStandsIn() {
            folderStandsIn = true;
            return this;
        }

        /** The trust domain of the SPIFFE IDs by which providers are told of Actors. */
        public Builder trustDomain(String name) {
            trustDomain = name;
            return this;
        }

        Builder deadline(Duration limit) {
            deadline = limit;
            return this;
        }

        Builder maxCalls(int inAll, int perActor) {
            maxCalls = inAll;
            maxCallsPerActor = perActor;
            return this;
        }

        Builder clock(InstantSource source) {
            clock = source;
            return this;
        }

        public Credentials build() {
            return new Credentials(this);
        }
    }
}
