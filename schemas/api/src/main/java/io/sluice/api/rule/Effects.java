package io.sluice.api.rule;

import static io.sluice.api.InvalidInputException.quote;
import static java.util.function.Function.identity;

import com.google.common.base.Ascii;
import com.google.common.base.CharMatcher;
import com.google.common.base.Splitter;
import io.sluice.api.InvalidInputException;
import io.sluice.proto.substrate.ActorJwtSource;
import io.sluice.proto.substrate.CredentialHeader;
import java.util.List;

/** Validates a rule's effects. Messages never quote a prefix or a URI, where someone may have pasted a secret. */
final class Effects {
    private static final RepeatedField HEADERS = new RepeatedField("effects.replaceHeaders", 16);
    private static final RepeatedField AUDIENCES = new RepeatedField("actorJwt.audiences", 16);
    private static final int MAX_AUDIENCE_LENGTH = 512;
    private static final long MIN_JWT_SECONDS = 300;
    private static final long MAX_JWT_SECONDS = 3600;
    private static final String SECRET_SCHEME = "ate-secret://";

    /** RFC 9110, section 5.6.2. */
    private static final CharMatcher TOKEN = CharMatcher.inRange('a', 'z')
            .or(CharMatcher.inRange('A', 'Z'))
            .or(CharMatcher.inRange('0', '9'))
            .or(CharMatcher.anyOf("!#$%&'*+-.^_`|~"));

    private static final CharMatcher CONTROL = CharMatcher.ascii().and(CharMatcher.javaIsoControl());
    private static final CharMatcher NOT_IN_PREFIX = CONTROL.and(CharMatcher.isNot('\t'));
    private static final CharMatcher NOT_IN_URI = CONTROL.or(CharMatcher.anyOf("?#%"));

    private Effects() {}

    static void validate(List<CredentialHeader> headers) {
        HEADERS.validate(headers, header -> Ascii.toLowerCase(header.getHeader()), Effects::validateHeader);
    }

    private static void validateHeader(CredentialHeader header) {
        if (header.getHeader().isEmpty() || !TOKEN.matchesAllOf(header.getHeader())) {
            throw new InvalidInputException("header", quote(header.getHeader()) + " is not an HTTP header name");
        }
        if (NOT_IN_PREFIX.matchesAnyOf(header.getPrefix())) {
            throw new InvalidInputException("prefix", "must have no control character other than a tab");
        }
        boolean hasUri = !header.getCredentialUri().isEmpty();
        if (hasUri == header.hasActorJwt()) {
            throw new InvalidInputException("", "must set exactly one of credentialUri and actorJwt");
        }
        if (header.hasActorJwt()) {
            validateJwt(header.getActorJwt());
        } else if (!isSecretUri(header.getCredentialUri())) {
            throw new InvalidInputException(
                    "credentialUri",
                    "must be written ate-secret://<provider>/<segment>/<segment>[/...], with no port, user, query,"
                            + " fragment, percent sign or empty segment");
        }
    }

    private static boolean isSecretUri(String uri) {
        if (!uri.startsWith(SECRET_SCHEME) || NOT_IN_URI.matchesAnyOf(uri)) {
            return false;
        }
        List<String> parts = Splitter.on('/').splitToList(uri.substring(SECRET_SCHEME.length()));
        return parts.size() >= 3 && HostNames.isName(parts.getFirst()) && !parts.contains("");
    }

    private static void validateJwt(ActorJwtSource jwt) {
        AUDIENCES.validate(jwt.getAudiencesList(), identity(), audience -> {
            if (audience.isEmpty() || audience.codePointCount(0, audience.length()) > MAX_AUDIENCE_LENGTH) {
                throw new InvalidInputException("", "must be 1 to " + MAX_AUDIENCE_LENGTH + " characters");
            }
        });
        long seconds = jwt.getExpirationSeconds();
        if (seconds < MIN_JWT_SECONDS || seconds > MAX_JWT_SECONDS) {
            throw new InvalidInputException(
                    "actorJwt.expirationSeconds",
                    "must be " + MIN_JWT_SECONDS + " to " + MAX_JWT_SECONDS + ", and is " + seconds);
        }
    }
}
