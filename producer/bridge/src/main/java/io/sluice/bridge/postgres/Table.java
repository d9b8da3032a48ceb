package io.sluice.bridge.postgres;

import io.sluice.api.InvalidInputException;
import io.sluice.api.name.ActorName;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The two tables of Substrate's that the bridge reads. */
enum Table {
    ACTORS("actors", "name"),
    POLICIES("actor_egress_policies", "actor_name");

    private static final Logger LOG = LoggerFactory.getLogger(Table.class);

    final String relation;
    final String nameColumn;

    Table(String relation, String nameColumn) {
        this.relation = relation;
        this.nameColumn = nameColumn;
    }

    /** Returns null for a key that is no Actor's name, to which nothing can ever be served. */
    static @Nullable ActorName key(String atespace, String name) {
        try {
            return new ActorName(atespace, name);
        } catch (InvalidInputException e) {
            LOG.warn("Skipping a row: {}", e.getMessage());
            return null;
        }
    }

    /** The two columns of the key, and then those of a row. */
    List<String> columns() {
        return List.of("atespace", nameColumn, "uid", "version", "proto");
    }
}
