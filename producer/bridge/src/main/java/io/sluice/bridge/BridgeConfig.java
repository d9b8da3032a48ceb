package io.sluice.bridge;

import static java.util.Objects.requireNonNull;

import com.google.common.net.HostAndPort;
import io.sluice.api.InvalidInputException;
import io.sluice.api.name.Labels;
import io.sluice.bridge.postgres.DatabaseSettings;
import io.sluice.bridge.postgres.DatabaseUrl;
import io.sluice.tls.grpc.GrpcTransport;
import io.sluice.topics.Heartbeat;
import io.sluice.topics.KafkaSettings;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * What a bridge needs. Instances with the same topic prefix and source stand in for each other.
 *
 * @param schema where Substrate's tables are
 * @param source the name under which the bridge declares itself and signs its mutations
 * @param slot the replication slot and the publication; by default from the prefix and source: {@code sluice_substrate}
 * @param resolvers the addresses of the read API, which are tried in turn
 * @param resnapshot whether to take a new snapshot, or to ask the active instance for one
 */
public record BridgeConfig(
        DatabaseUrl url,
        String schema,
        String source,
        @Nullable String slot,
        KafkaSettings kafka,
        List<HostAndPort> resolvers,
        GrpcTransport transport,
        boolean resnapshot) {
    public static final String DEFAULT_SCHEMA = "substrate";
    public static final String DEFAULT_SOURCE = "substrate";

    // PostgreSQL would cut a longer name short, and two deployments might then share a slot.
    private static final Pattern SLOT = Pattern.compile("[a-z0-9_]{1,63}");

    public BridgeConfig {

        resolvers = List.copyOf(resolvers);
        Labels.require("source", source);
        if (source.equals(Heartbeat.RESOLVER)) {
            throw new InvalidInputException("source", "must not be " + Heartbeat.RESOLVER);
        }
        if (slot == null) {
            slot = (kafka.topics().prefix() + "_" + source).replace('-', '_');
        }
        if (!SLOT.matcher(slot).matches()) {
            throw new InvalidInputException(
                    "slot", InvalidInputException.quote(slot) + " must be 1 to 63 lowercase letters, digits or _");
        }
        DatabaseSettings.requireSchema(schema);
    }

    @Override
    public String slot() {
        return requireNonNull(slot);
    }

    @Override
    public String toString() {
        return source + " from " + database() + " to " + kafka;
    }

    DatabaseSettings database() {
        return new DatabaseSettings(url, schema, slot());
    }

    /** What instances that stand in for each other share: their transactional ID, their group and their lock. */
    String id() {
        return kafka.topics().bridges() + source;
    }
}
