package io.sluice.topics;

import static org.apache.kafka.clients.admin.AdminClientConfig.DEFAULT_API_TIMEOUT_MS_CONFIG;
import static org.apache.kafka.clients.admin.AdminClientConfig.REQUEST_TIMEOUT_MS_CONFIG;
import static org.apache.kafka.clients.admin.AdminClientConfig.SOCKET_CONNECTION_SETUP_TIMEOUT_MS_CONFIG;

import com.google.common.primitives.Ints;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ExecutionException;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.Node;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.jspecify.annotations.Nullable;

/** An admin client, and the waiting that turns its failures into {@link KafkaUnavailableException}. */
final class AdminCalls implements AutoCloseable {
    private static final int REQUEST_MILLIS = 3000;
    // A silent broker may be tried twice: as a bootstrap address, and again once the others have named it.
    private static final long REQUESTS_PER_CALL = 3;

    private final KafkaSettings settings;
    private final Admin admin;

    AdminCalls(KafkaSettings settings) {
        this.settings = settings;
        // Kafka refuses a call timeout that is shorter than the request timeout, so each follows an operator's other.
        int longest = Math.min(REQUEST_MILLIS, given(DEFAULT_API_TIMEOUT_MS_CONFIG, REQUEST_MILLIS));
        int request = given(REQUEST_TIMEOUT_MS_CONFIG, longest);
        Map<String, Number> defaults = new HashMap<>();
        defaults.put(REQUEST_TIMEOUT_MS_CONFIG, request);
        defaults.put(DEFAULT_API_TIMEOUT_MS_CONFIG, Ints.saturatedCast(REQUESTS_PER_CALL * request));
        defaults.put(SOCKET_CONNECTION_SETUP_TIMEOUT_MS_CONFIG, (long) request);
        try {
            admin = Admin.create(settings.adminConfig(defaults, Map.of()));
        } catch (KafkaException e) {
            throw KafkaUnavailableException.of(settings, "open a client", e);
        }
    }

    /** A value that is no number is left for Kafka to report. */
    private int given(String property, int otherwise) {
        String value = settings.properties().getOrDefault(property, "");
        return Objects.requireNonNullElse(Ints.tryParse(value.strip()), otherwise);
    }

    Admin client() {
        return admin;
    }

    Collection<Node> brokers() {
        return await("list the brokers", admin.describeCluster().nodes());
    }

    /** Returns null if there is no such topic. */
    @Nullable
    TopicDescription describe(String topic) {
        Map<String, TopicDescription> found = awaitUnless(
                UnknownTopicOrPartitionException.class,
                "describe " + topic,
                admin.describeTopics(List.of(topic)).allTopicNames());
        return found == null ? null : found.get(topic);
    }

    <T> @Nullable T awaitUnless(Class<? extends KafkaException> expected, String action, KafkaFuture<T> result) {
        try {
            return await(action, result);
        } catch (KafkaUnavailableException e) {
            if (expected.isInstance(e.getCause())) {
                return null;
            }
            throw e;
        }
    }

    <T> T await(String action, KafkaFuture<T> result) {
        try {
            return result.get();
        } catch (ExecutionException e) {
            throw KafkaUnavailableException.of(settings, action, e.getCause() == null ? e : e.getCause());
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw KafkaUnavailableException.of(settings, action, e);
        }
    }

    @Override
    public void close() {
        admin.close(Duration.ZERO);
    }
}
