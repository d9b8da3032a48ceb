package io.sluice.cli.flags;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sluice.bridge.postgres.DatabaseUrl;
import io.sluice.cli.CommandException;
import io.sluice.cli.Main;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import picocli.CommandLine;

/** None of these gets as far as connecting. */
class DatabaseFlagsTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            postgres://db                                        | db/             | {}
            postgresql://me:p%2Fw+d@db:6432/ate                  | db:6432/ate     | {password=p/w+d, user=me}
            postgres://me@corp:a@b:#$$@my_db/a+b                 | my_db/a%2Bb     | {password=a@b:#$$, user=me@corp}
            postgres://[::1]:1,b:2/ate?target_session_attrs=any  | [::1]:1,b:2/ate | {targetServerType=primary}
            postgres://db?sslmode=require&channel_binding=require| db/             | {channelBinding=require, sslmode=require}
            postgres://db/ate?user=me@corp&password=a+b=         | db/ate          | {password=a+b=, user=me@corp}
            jdbc:postgresql://db/ate?user=me&password=a+b%26&ssl | db/ate          | {password=a b&, ssl=, user=me}
            jdbc:postgresql://me:secret@db/ate                   | db/ate          | {password=secret, user=me}
            """)
    void aPastedUrlIsSplitIntoAnAddressAndProperties(String pasted, String address, String properties) {
        DatabaseUrl url = database(Map.of(), "--database", pasted);

        assertThat(url).hasToString("jdbc:postgresql://" + address);
        assertThat(new TreeMap<>(url.properties())).hasToString(properties);
    }

    @Test
    void theFilesPasswordBeatsTheUrlsWhichBeatsTheVariables(@TempDir Path dir) throws IOException {
        Path file = Files.writeString(dir.resolve("password"), "\uFEFF filed \r\n");
        Map<String, String> environment =
                Map.of("SLUICE_DATABASE", "postgres://me:pa$$ted@db", "SLUICE_DATABASE_PASSWORD", "exported");

        assertThat(database(environment, "--database-password-file=" + file).properties())
                .containsEntry("password", " filed ");
        assertThat(database(environment).properties()).containsEntry("password", "pa$$ted");
        assertThat(database(environment, "--database=postgres://me@db").properties())
                .containsEntry("password", "exported");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "host=db password=secret",
                "mysql://me:secret@db/ate",
                "postgres://me:secret@/ate",
                "postgres://me:secret/x@db/ate",
                "postgres://me:12/secret@db/ate",
                "postgres://me:12?secret@db/ate",
                "postgres://me:%secret@db/ate",
                "postgres://me:secret/ate",
                "postgres://db/ate?password=x&secret",
                "postgres://:5432/ate?password=secret",
                "jdbc:postgresql://db/ate&password=secret",
                "jdbc:postgresql://db/ate;password=secret",
                "jdbc:postgresql://db/ate?password=secret%",
                "jdbc:postgresql://db/ate?sslMode=verify-full&password=secret"
            })
    void aBadUrlIsRefusedWithoutBeingQuoted(String pasted) {
        assertThatThrownBy(() -> database(Map.of(), "--database", pasted))
                .isInstanceOf(CommandException.class)
                .hasMessageStartingWith("--database")
                .hasMessageNotContaining("secret")
                .hasNoCause();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            postgres://me:secret@db/ate                                | 2 | db/ate
            --databse=jdbc:postgresql://db/ate?password=secret         | 2 | --databse
            --database=postgres://me:secret@db --verify --retire       | 2 | only one of
            --database=postgres://db --database-password-file=absent   | 2 | absent
            --database=postgres://me:secret@db --dir=absent            | 3 | no dev stack
            """)
    void aMistakeIsNamedAndThePasswordIsNot(String flags, int exitCode, String cause) {
        StringWriter err = new StringWriter();

        int actual = Main.commandLine().setErr(new PrintWriter(err)).execute(("bridge " + flags).split(" "));

        assertThat(err.toString()).contains(cause).doesNotContain("secret");
        assertThat(actual).isEqualTo(exitCode);
    }

    private static DatabaseUrl database(Map<String, String> environment, String... flags) {
        return CommandLine.populateCommand(new DatabaseFlags(), flags).database(environment);
    }
}
