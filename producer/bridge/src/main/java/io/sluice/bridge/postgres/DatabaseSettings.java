package io.sluice.bridge.postgres;

import io.sluice.api.InvalidInputException;
import java.util.regex.Pattern;

/**
 * Where Substrate's tables are.
 *
 * @param slot the name of both the replication slot and the publication
 */
public record DatabaseSettings(DatabaseUrl url, String schema, String slot) {
    // These need no escaping, in SQL or in a message.
    private static final Pattern SCHEMA = Pattern.compile("[\\w$-]{1,63}");

    public DatabaseSettings {
        requireSchema(schema);
    }

    public static void requireSchema(String schema) {
        if (!SCHEMA.matcher(schema).matches()) {
            throw new InvalidInputException(
                    "schema", InvalidInputException.quote(schema) + " must be 1 to 63 letters, digits or any of _$-");
        }
    }

    @Override
    public String toString() {
        return url.toString();
    }

    /** The table's name in SQL. */
    String name(Table table) {
        return '"' + schema + "\"." + table.relation;
    }

    String publication() {
        return '"' + slot + '"';
    }
}
