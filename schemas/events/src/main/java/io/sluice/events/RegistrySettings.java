package io.sluice.events;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.apache.kafka.common.config.ConfigDef.Importance.MEDIUM;

import io.sluice.api.InvalidInputException;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import javax.net.ssl.SSLSocketFactory;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.config.AbstractConfig;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigDef.Range;
import org.apache.kafka.common.config.ConfigDef.ValidString;
import org.apache.kafka.common.config.types.Password;
import org.apache.kafka.common.security.ssl.DefaultSslEngineFactory;
import org.jspecify.annotations.Nullable;

/**
 * The registry's client properties, under Confluent's names.
 *
 * @param tls null to use the JVM's own trust store
 */
record RegistrySettings(
        List<Server> servers,
        @Nullable SSLSocketFactory tls,
        int connectTimeoutMillis,
        int readTimeoutMillis,
        boolean autoRegister) {
    private static final String URL = "schema.registry.url";
    private static final String CREDENTIALS_SOURCE = "basic.auth.credentials.source";
    private static final String USER_INFO = "basic.auth.user.info";
    private static final String CONNECT_TIMEOUT = "http.connect.timeout.ms";
    private static final String READ_TIMEOUT = "http.read.timeout.ms";
    private static final String AUTO_REGISTER = "auto.register.schemas";
    private static final String PREFIX = "schema.registry.";

    private static final ConfigDef PROPERTIES = new ConfigDef()
            .define(URL, ConfigDef.Type.LIST, "", MEDIUM, "The servers of one registry.")
            .define(
                    CREDENTIALS_SOURCE,
                    ConfigDef.Type.STRING,
                    "URL",
                    ValidString.in("URL", "USER_INFO"),
                    MEDIUM,
                    "What wins.")
            .define(USER_INFO, ConfigDef.Type.PASSWORD, null, MEDIUM, "user:password")
            .define(CONNECT_TIMEOUT, ConfigDef.Type.INT, 5000, Range.atLeast(1), MEDIUM, "For each server.")
            .define(READ_TIMEOUT, ConfigDef.Type.INT, 5000, Range.atLeast(1), MEDIUM, "For each server.")
            .define(AUTO_REGISTER, ConfigDef.Type.BOOLEAN, false, MEDIUM, "Whether a serializer registers its schema.");

    /**
     * One server of the registry.
     *
     * @param url with no credentials and no trailing slash, so fit for messages
     * @param authorization the header's value, in a type that does not print it
     */
    record Server(String url, @Nullable Password authorization) {}

    /** Throws {@link InvalidInputException}, which never quotes a URL or a credential. */
    static RegistrySettings parse(Map<String, ?> properties) {
        try {
            AbstractConfig config = new AbstractConfig(PROPERTIES, properties, false);
            List<Server> servers =
                    config.getList(URL).stream().map(url -> server(url, config)).toList();
            if (servers.isEmpty()) {
                throw new InvalidInputException(URL, "is required");
            }
            return new RegistrySettings(
                    servers,
                    tls(config),
                    config.getInt(CONNECT_TIMEOUT),
                    config.getInt(READ_TIMEOUT),
                    config.getBoolean(AUTO_REGISTER));
        } catch (KafkaException e) {
            throw new InvalidInputException("schema registry settings", String.valueOf(e.getMessage()));
        }
    }

    private static Server server(String url, AbstractConfig config) {
        URI uri = parseUrl(url);
        String userInfo = uri.getUserInfo();
        Password configured = config.getPassword(USER_INFO);
        if (configured != null
                && (userInfo == null || config.getString(CREDENTIALS_SOURCE).equals("USER_INFO"))) {
            userInfo = configured.value();
        }
        String hostAndPort = uri.getRawAuthority().replaceFirst("^.*@", "");
        return new Server(
                uri.getScheme() + "://" + hostAndPort + uri.getRawPath().replaceFirst("/$", ""),
                userInfo == null
                        ? null
                        : new Password("Basic " + Base64.getEncoder().encodeToString(userInfo.getBytes(UTF_8))));
    }

    private static URI parseUrl(String url) {
        String rule = "each entry must be an http:// or https:// URL";
        try {
            URI uri = new URI(url);
            if (uri.getHost() == null || !("http".equals(uri.getScheme()) || "https".equals(uri.getScheme()))) {
                throw new InvalidInputException(URL, rule);
            }
            return uri;
        } catch (URISyntaxException e) {
            throw new InvalidInputException(URL, rule + ": " + e.getReason());
        }
    }

    private static @Nullable SSLSocketFactory tls(AbstractConfig config) {
        if (config.originalsWithPrefix(PREFIX + "ssl.").isEmpty()) {
            return null;
        }
        try (DefaultSslEngineFactory factory = new DefaultSslEngineFactory()) {
            factory.configure(new ConfigDef().withClientSslSupport().parse(config.originalsWithPrefix(PREFIX)));
            return factory.sslContext().getSocketFactory();
        }
    }
}
