package io.sluice.events;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Map;
import org.apache.avro.Schema;

/** This release's Avro schema for mutations, and its place in a registry: the subject {@code <topic>-value}. */
public final class MutationSchemas {
    private static final Schema ACTOR_MUTATION = load("actor-mutation.avsc");

    private MutationSchemas() {}

    public static Schema actorMutation() {
        return ACTOR_MUTATION;
    }

    /** Registers the schema unless it is there already, and returns its ID. */
    public static int register(Map<String, ?> config, String topic) {
        return new RegistryClient(RegistrySettings.parse(config)).register(topic, ACTOR_MUTATION);
    }

    /** Whether the registry holds this release's schema for {@code topic}. */
    public static boolean isRegistered(Map<String, ?> config, String topic) {
        return new RegistryClient(RegistrySettings.parse(config)).has(topic, ACTOR_MUTATION);
    }

    /** Throws {@link RegistryUnavailableException} unless the registry answers, and holds this release's schema. */
    public static void requireRegistered(Map<String, ?> config, String topic) {
        new RegistryClient(RegistrySettings.parse(config)).lookUp(topic, ACTOR_MUTATION);
    }

    private static Schema load(String resource) {
        try (InputStream text = MutationSchemas.class.getResourceAsStream(resource)) {
            return new Schema.Parser().parse(text);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
