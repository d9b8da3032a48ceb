package io.sluice.pep.egress.credential;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.CharMatcher;
import com.google.protobuf.ByteString;

/** Bytes that are fit for a header's value. Not a record, so that printing one shows nothing of it. */
final class Secret {
    static final int MAX_BYTES = 16 * 1024;

    private static final CharMatcher CONTROL = CharMatcher.inRange('\0', '\037').or(CharMatcher.is('\177'));
    private static final CharMatcher BLANK = CharMatcher.anyOf(" \t");

    /** One char for each byte. */
    private final String octets;

    private Secret(String octets) {
        this.octets = octets;
    }

    static Secret of(ByteString bytes) throws CredentialException {
        return of(bytes.toString(ISO_8859_1));
    }

    static Secret of(String octets) throws CredentialException {
        if (octets.length() > MAX_BYTES) {
            throw tooLarge();
        }
        if (BLANK.matchesAllOf(octets)) {
            throw CredentialException.failed("the secret is empty");
        }
        if (CONTROL.matchesAnyOf(octets)) {
            throw CredentialException.failed("the secret has a control byte; it must be one line, and not UTF-16");
        }
        return new Secret(octets);
    }

    static CredentialException tooLarge() {
        return CredentialException.failed("the secret is over " + MAX_BYTES + " bytes");
    }

    /** Blanks at either end are no part of a value in HTTP/1.1, and make the request malformed in HTTP/2. */
    String headerValue(String prefix) {
        return BLANK.trimFrom(new String(prefix.getBytes(UTF_8), ISO_8859_1) + octets);
    }

    int size() {
        return octets.length();
    }
}
