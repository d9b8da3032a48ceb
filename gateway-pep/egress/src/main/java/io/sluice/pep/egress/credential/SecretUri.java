package io.sluice.pep.egress.credential;

import com.google.common.base.Splitter;
import java.util.List;

/** A rule's {@code ate-secret://<provider>/<segment>/...}, whose syntax was checked with the rule. */
record SecretUri(String text) {
    private static final int PROVIDER_START = "ate-secret://".length();

    String provider() {
        return text.substring(PROVIDER_START, pathStart());
    }

    List<String> segments() {
        return Splitter.on('/').splitToList(text.substring(pathStart() + 1));
    }

    private int pathStart() {
        return text.indexOf('/', PROVIDER_START);
    }
}
