package io.sluice.bridge;

import io.sluice.bridge.postgres.DatabaseSettings;
import java.sql.SQLException;

/** PostgreSQL cannot be reached, or refuses us. The message is one line that names the cause. */
public final class DatabaseUnavailableException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    DatabaseUnavailableException(DatabaseSettings database, SQLException cause) {
        super(
                "cannot use PostgreSQL at " + database + ": "
                        + String.valueOf(cause.getMessage()).lines().findFirst().orElse(""),
                cause);
    }
}
