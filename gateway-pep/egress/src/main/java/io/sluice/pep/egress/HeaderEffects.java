package io.sluice.pep.egress;

import io.netty.channel.EventLoop;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.util.concurrent.Future;
import io.sluice.api.name.ActorIdentity;
import io.sluice.pep.egress.credential.CredentialException;
import io.sluice.pep.egress.credential.Credentials;
import io.sluice.pep.proxy.tunnel.Steps;
import io.sluice.proto.substrate.CredentialHeader;
import java.util.List;

/** The deciding rule's credentials, for those of its headers that one request has. Confined to that request's loop. */
final class HeaderEffects {
    private final HttpRequest head;
    private List<CredentialHeader> pending;

    HeaderEffects(HttpRequest head, List<CredentialHeader> effects) {
        this.head = head;
        this.pending = effects.isEmpty()
                ? effects
                : effects.stream()
                        .filter(effect -> head.headers().contains(effect.getHeader()))
                        .toList();
    }

    boolean arePending() {
        return !pending.isEmpty();
    }

    /** Fetches the values, in the order that {@link #apply} takes. Fails with a {@link DeniedException}. */
    Future<List<String>> fetch(Credentials credentials, ActorIdentity actor, EventLoop loop) {
        if (head.method().equals(HttpMethod.TRACE)) {
            return loop.newFailedFuture(
                    new DeniedException(Denial.CREDENTIAL_DENIED, "the answer to TRACE would reveal a credential"));
        }
        // A copy, because other requests may be waiting for the same call.
        return Steps.await(loop, credentials.resolve(actor, pending).copy(), HeaderEffects::denialFor);
    }

    void apply(List<String> values) {
        for (int i = 0; i < pending.size(); i++) {
            head.headers().set(pending.get(i).getHeader(), values.get(i));
        }
        pending = List.of();
    }

    private static DeniedException denialFor(Throwable failure) {
        if (!(failure instanceof CredentialException known)) {
            return new DeniedException(Denial.CREDENTIAL_MISCONFIGURED, "a credential could not be fetched");
        }
        Denial denial = switch (known.httpStatus()) {
            case 403 -> Denial.CREDENTIAL_DENIED;
            case 502 -> Denial.CREDENTIAL_FAILED;
            case 503 -> Denial.CREDENTIAL_UNAVAILABLE;
            default -> Denial.CREDENTIAL_MISCONFIGURED;
        };
        return new DeniedException(denial, String.valueOf(known.getMessage()));
    }
}
