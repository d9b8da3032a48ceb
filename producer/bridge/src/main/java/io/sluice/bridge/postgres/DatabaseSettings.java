package io.sluice.bridge.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Splitter;
import io.sluice.api.InvalidInputException;
import java.net.URLDecoder;
import java.util.HashMap;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Where Substrate's tables are.
 *
 * @param url has no parameters, because the driver puts its URL in logs and errors
 * @param properties may hold a password
 * @param slot the name of both the replication slot and the publication
 */
public record DatabaseSettings(String url, Map<String, String> properties, String schema, String slot) {
    private static final String HOST = "(?:[\\w.-]+|\\[[\\w:.%]+])(?::\\d+)?";
    private static final Pattern URL =
            Pattern.compile("(jdbc:postgresql://" + HOST + "(?:," + HOST + ")*/[^/?&;=@]*)(?:\\?(.*))?");
    // These need no escaping, in SQL or in a message.
    private static final Pattern SCHEMA = Pattern.compile("[\\w$-]{1,63}");

    /** Moves the URL's parameters into the properties. No error repeats any of the URL. */
    public static DatabaseSettings parse(String jdbcUrl, Map<String, String> given, String schema, String slot) {
        Matcher url = URL.matcher(jdbcUrl);
        if (!url.matches()) {
            throw new InvalidInputException(
                    "database", "must be written jdbc:postgresql://HOST:PORT/DATABASE?user=USER");
        }
        if (!SCHEMA.matcher(schema).matches()) {
            throw new InvalidInputException(
                    "schema", InvalidInputException.quote(schema) + " must be 1 to 63 letters, digits or any of _$-");
        }
        Map<String, String> properties = new HashMap<>(given);
        String query = url.group(2) == null ? "" : url.group(2);
        for (String parameter : Splitter.on('&').omitEmptyStrings().split(query)) {
            int equals = parameter.indexOf('=');
            if (equals < 0) {
                properties.put(parameter, "");
            } else {
                properties.put(parameter.substring(0, equals), decode(parameter.substring(equals + 1)));
            }
        }
        return new DatabaseSettings(url.group(1), Map.copyOf(properties), schema, slot);
    }

    @Override
    public String toString() {
        return url;
    }

    /** The table's name in SQL. */
    String name(Table table) {
        return '"' + schema + "\"." + table.relation;
    }

    String publication() {
        return '"' + slot + '"';
    }

    private static String decode(String value) {
        try {
            return URLDecoder.decode(value, UTF_8);
        } catch (IllegalArgumentException e) {
            throw new InvalidInputException("database", "has a parameter with a stray %; write it as %25");
        }
    }
}
