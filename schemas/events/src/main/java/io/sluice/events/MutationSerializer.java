package io.sluice.events;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import org.apache.avro.Schema;
import org.apache.kafka.common.serialization.Serializer;

/**
 * Writes mutations in Confluent's wire format. It asks the registry once for each topic, and registers the schema only
 * if {@code auto.register.schemas} is true. Safe for any thread once configured.
 */
public final class MutationSerializer implements Serializer<Mutation> {
    private final Map<String, Integer> schemaIds = new ConcurrentHashMap<>();
    private Function<String, Integer> findSchemaId = topic -> {
        throw new IllegalStateException("the serializer is not configured");
    };

    @Override
    public void configure(Map<String, ?> config, boolean isKey) {
        RegistrySettings settings = RegistrySettings.parse(config);
        RegistryClient registry = new RegistryClient(settings);
        Schema schema = MutationSchemas.actorMutation();
        findSchemaId =
                topic -> settings.autoRegister() ? registry.register(topic, schema) : registry.lookUp(topic, schema);
    }

    /**
     * Checks only what it could not write faithfully; {@link Mutations#validate} checks the rest.
     *
     * @throws io.sluice.api.InvalidInputException if the value would be too large, or a rule has an unknown field
     * @throws RegistryUnavailableException if the schema's ID cannot be had
     */
    @Override
    public byte[] serialize(String topic, Mutation mutation) {
        byte[] body = MutationWriter.encode(mutation);
        // Not computeIfAbsent: in an outage, every caller would queue behind the others' timeouts.
        Integer id = schemaIds.get(topic);
        if (id == null) {
            id = findSchemaId.apply(topic);
            schemaIds.put(topic, id);
        }
        return WireFormat.frame(id, body);
    }
}
