package io.sluice.embedded;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.SYNC;
import static java.nio.file.StandardOpenOption.TRUNCATE_EXISTING;

import com.fasterxml.jackson.core.JacksonException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.avro.Schema;
import org.apache.avro.SchemaCompatibility;
import org.apache.avro.SchemaCompatibility.Incompatibility;

/** The registry's subjects and schemas, kept in one file that each change replaces whole. Guarded by its own lock. */
final class SchemaStore {
    private static final int FORMAT = 1;
    private static final int MAX_VERSIONS = 10_000;
    private static final ObjectMapper JSON = new ObjectMapper();

    /** One version of a subject, in the shape that the API returns. Equal schemas share an ID across subjects. */
    record Version(String subject, int version, int id, String schema) {}

    record Contents(int format, List<Version> versions) {}

    private final Path file;
    private List<Version> versions;

    SchemaStore(Path dir) throws IOException {
        file = Files.createDirectories(dir).resolve("schemas.json");
        versions = Files.exists(file) ? load(file) : List.of();
    }

    synchronized List<String> subjects() {
        return versions.stream().map(Version::subject).distinct().toList();
    }

    /** A subject's versions, oldest first. */
    synchronized List<Version> versions(String subject) throws RegistryError {
        List<Version> found = versionsOrNone(subject);
        if (found.isEmpty()) {
            throw new RegistryError(RegistryError.UNKNOWN_SUBJECT, "no such subject");
        }
        return found;
    }

    synchronized String schema(String id) throws RegistryError {
        return versions.stream()
                .filter(version -> String.valueOf(version.id()).equals(id))
                .findFirst()
                .orElseThrow(() -> new RegistryError(RegistryError.UNKNOWN_SCHEMA, "no schema has that ID"))
                .schema();
    }

    synchronized Version lookUp(String subject, Schema schema) throws RegistryError {
        return find(versions(subject), schema)
                .orElseThrow(() -> new RegistryError(RegistryError.UNKNOWN_SCHEMA, "the subject has no such schema"));
    }

    /** Adds a version if the subject lacks it, provided that it can read what the latest version wrote. */
    synchronized Version register(String subject, Schema schema) throws RegistryError {
        List<Version> earlier = versionsOrNone(subject);
        Optional<Version> known = find(earlier, schema);
        if (known.isPresent()) {
            return known.get();
        }
        if (!earlier.isEmpty()) {
            requireBackwardCompatible(schema, earlier.getLast());
        }
        if (versions.size() >= MAX_VERSIONS) {
            throw new RegistryError(RegistryError.TOO_LARGE, "the registry is full: " + MAX_VERSIONS + " versions");
        }
        int highestId = versions.stream().mapToInt(Version::id).max().orElse(0);
        int id = find(versions, schema).map(Version::id).orElse(highestId + 1);
        Version added = new Version(subject, earlier.size() + 1, id, schema.toString());
        List<Version> next = new ArrayList<>(versions);
        next.add(added);
        save(next);
        versions = next;
        return added;
    }

    private List<Version> versionsOrNone(String subject) {
        return versions.stream()
                .filter(version -> version.subject().equals(subject))
                .toList();
    }

    private static Optional<Version> find(List<Version> among, Schema schema) {
        String text = schema.toString();
        return among.stream().filter(version -> version.schema().equals(text)).findFirst();
    }

    private static void requireBackwardCompatible(Schema reader, Version latest) throws RegistryError {
        Schema writer = new Schema.Parser().parse(latest.schema());
        List<Incompatibility> faults = SchemaCompatibility.checkReaderWriterCompatibility(reader, writer)
                .getResult()
                .getIncompatibilities();
        if (!faults.isEmpty()) {
            Incompatibility first = faults.getFirst();
            throw new RegistryError(
                    RegistryError.INCOMPATIBLE,
                    "the schema cannot read version " + latest.version() + ": " + first.getType() + " at "
                            + first.getLocation());
        }
    }

    private static List<Version> load(Path file) throws IOException {
        try {
            JsonNode root = JSON.readTree(file.toFile());
            if (root.path("format").asInt() != FORMAT) {
                throw new IOException(file + " is not in format " + FORMAT);
            }
            return JSON.treeToValue(root, Contents.class).versions();
        } catch (JacksonException e) {
            throw new IOException(file + " is damaged: " + e.getOriginalMessage(), e);
        }
    }

    private void save(List<Version> next) throws RegistryError {
        Path draft = file.resolveSibling(file.getFileName() + ".new");
        try {
            Files.write(draft, JSON.writeValueAsBytes(new Contents(FORMAT, next)), CREATE, TRUNCATE_EXISTING, SYNC);
            Files.move(draft, file, ATOMIC_MOVE);
        } catch (IOException e) {
            throw new RegistryError(RegistryError.STORE_FAILED, "cannot write " + file + ": " + e);
        }
    }
}
