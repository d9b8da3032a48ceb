package io.sluice.bridge.postgres;

import static com.google.common.base.Preconditions.checkArgument;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Splitter;
import com.google.common.net.HostAndPort;
import io.sluice.api.InvalidInputException;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.postgresql.PGProperty;

/**
 * A PostgreSQL URL, in the JDBC driver's form or in psql's. No error quotes any of it: in a URL that does not parse,
 * any part may be the password.
 *
 * @param jdbcUrl only the hosts and the database, because the driver logs its URL
 * @param properties the user, the password and the parameters, under the driver's names
 */
public record DatabaseUrl(String jdbcUrl, Map<String, String> properties) {
    // A database's name has no & ; or =, or parameters with a mistyped ? would be logged as part of it.
    private static final Pattern URL = Pattern.compile("(?<jdbc>jdbc:)?postgres(?:ql)?://"
            + "(?:(?<user>[^:/?]*)(?::(?<password>[^/?]*))?@)?"
            + "(?<hosts>[\\w.:,\\[\\]-]+)(?:/(?<database>[^/?@&;=]*))?(?:\\?(?<query>.*))?");

    /** Where psql and the driver name a parameter differently. */
    private static final Map<String, PGProperty> PSQL_NAMES = Map.of(
            "application_name", PGProperty.APPLICATION_NAME,
            "channel_binding", PGProperty.CHANNEL_BINDING,
            "connect_timeout", PGProperty.CONNECT_TIMEOUT,
            "gssencmode", PGProperty.GSS_ENC_MODE,
            "sslnegotiation", PGProperty.SSL_NEGOTIATION);

    public DatabaseUrl {
        properties = Map.copyOf(properties);
    }

    /** Throws {@link InvalidInputException} unless the text is such a URL. */
    public static DatabaseUrl parse(String text) {
        Matcher url = URL.matcher(text.strip());
        try {
            if (url.matches()) {
                return of(url);
            }
        } catch (InvalidInputException unknownParameter) {
            throw unknownParameter;
        } catch (IllegalArgumentException badPortOrEscape) {
            // Its message quotes the URL.
        }
        throw new InvalidInputException(
                "database",
                "must be written postgres://USER@HOST:PORT/DATABASE or"
                        + " jdbc:postgresql://HOST:PORT/DATABASE?user=USER, with any / ? & or % in a password percent-encoded");
    }

    @Override
    public String toString() {
        return jdbcUrl;
    }

    private static DatabaseUrl of(Matcher url) {
        boolean jdbc = url.group("jdbc") != null;
        Map<String, String> properties = new HashMap<>();
        for (String name : new String[] {"user", "password"}) {
            if (url.group(name) != null && !url.group(name).isEmpty()) {
                properties.put(name, decode(url.group(name), false));
            }
        }
        String query = Objects.requireNonNullElse(url.group("query"), "");
        for (String parameter : Splitter.on('&').omitEmptyStrings().split(query)) {
            String[] parts = parameter.split("=", 2);
            putParameter(properties, parts[0], parts.length == 1 ? "" : decode(parts[1], jdbc));
        }
        String hosts = url.group("hosts");
        Splitter.on(',')
                .split(hosts)
                .forEach(host -> checkArgument(!HostAndPort.fromString(host)
                        .requireBracketsForIPv6()
                        .getHost()
                        .isEmpty()));
        String database = decode(Objects.requireNonNullElse(url.group("database"), ""), jdbc);
        return new DatabaseUrl("jdbc:postgresql://" + hosts + "/" + URLEncoder.encode(database, UTF_8), properties);
    }

    private static void putParameter(Map<String, String> properties, String name, String value) {
        if (name.equals("target_session_attrs")) {
            // Whatever it asks for, only a primary is of use to a bridge.
            properties.put(PGProperty.TARGET_SERVER_TYPE.getName(), "primary");
            return;
        }
        PGProperty property = PSQL_NAMES.getOrDefault(name, PGProperty.forName(name));
        if (property == null) {
            // The driver would ignore it, and it may be a misspelling of the one that turns TLS on.
            throw new InvalidInputException("database", "has a parameter that PostgreSQL's JDBC driver does not know");
        }
        properties.put(property.getName(), value);
    }

    private static String decode(String text, boolean plusIsSpace) {
        return URLDecoder.decode(plusIsSpace ? text : text.replace("+", "%2B"), UTF_8);
    }
}
