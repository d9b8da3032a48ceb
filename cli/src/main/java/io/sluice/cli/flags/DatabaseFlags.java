package io.sluice.cli.flags;

import com.google.common.base.CharMatcher;
import io.sluice.api.ByteOrderMarks;
import io.sluice.api.InvalidInputException;
import io.sluice.bridge.postgres.DatabaseUrl;
import io.sluice.cli.CommandException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** Where Substrate's database is, and how to log in to it. */
public final class DatabaseFlags {
    private static final String PASSWORD = "password";

    // Its variable is read below, because picocli would rewrite the $$ or ${ in a password.
    @Option(
            names = "--database",
            paramLabel = "URL",
            description = "Substrate's database, as a postgres:// or jdbc:postgresql:// URL.")
    private @Nullable String url;

    @Option(
            names = "--database-password-file",
            paramLabel = "FILE",
            defaultValue = "${env:SLUICE_DATABASE_PASSWORD_FILE}",
            description = "Holds the password (default: the URL's, or else SLUICE_DATABASE_PASSWORD).")
    private @Nullable Path passwordFile;

    public DatabaseUrl database(Map<String, String> environment) {
        String text = url == null ? environment.get("SLUICE_DATABASE") : url;
        if (text == null) {
            throw CommandException.badInput("give the URL of Substrate's database with --database or SLUICE_DATABASE");
        }
        DatabaseUrl parsed = parse(text);
        Map<String, String> properties = new HashMap<>(parsed.properties());
        if (passwordFile != null) {
            properties.put(PASSWORD, read(passwordFile));
        }
        properties.computeIfAbsent(PASSWORD, absent -> environment.get("SLUICE_DATABASE_PASSWORD"));
        return new DatabaseUrl(parsed.jdbcUrl(), properties);
    }

    private static DatabaseUrl parse(String text) {
        try {
            return DatabaseUrl.parse(text);
        } catch (InvalidInputException e) {
            throw CommandException.badInput("--database " + e.reason());
        }
    }

    private static String read(Path file) {
        try {
            return CharMatcher.anyOf("\r\n").trimTrailingFrom(ByteOrderMarks.strip(Files.readString(file)));
        } catch (IOException e) {
            throw CommandException.badInput(
                    file + ": cannot be read as UTF-8 text (" + e.getClass().getSimpleName() + ")");
        }
    }
}
