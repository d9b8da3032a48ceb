package io.sluice.interop;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.sluice.harness.Program;
import io.sluice.interop.Tools.Result;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Sluice as a user gets it: outside the checkout, with a home folder of its own. */
class InstallTest {
    private final Map<String, String> variables =
            new HashMap<>(Map.of("JAVA_HOME", System.getProperty("java.home"), "CHECKOUT", Program.HOME.toString()));

    @TempDir
    Path dir;

    private Tools tools;

    @BeforeEach
    void open() {
        tools = new Tools(dir);
    }

    @AfterEach
    void close() {
        tools.close();
    }

    @Test
    void theDemoPassesFromTheArchiveWithoutAWarning() {
        String archive = release("dist").succeeded().strip().replace("Wrote ", "");
        shell("tar -xzf \"$CHECKOUT/" + archive + "\" && mv sluice-*/ 'an odd place'")
                .succeeded();

        assertThat(dir.resolve("an odd place").toFile().list())
                .containsExactlyInAnyOrder(
                        "bin", "lib", "docs", "examples", "infra", "schemas", "LICENSE", "README.md", "CHANGELOG.md");
        assertThat(shell("exec 'an odd place/bin/sluice' demo").succeeded())
                .contains("Every step behaved")
                .doesNotContain("WARN", "[warning]", "ERROR");
    }

    @Test
    void installingAgainReplacesAndUninstallingLeavesNothing() throws IOException {
        variables.putAll(Map.of("DESTDIR", dir + "/it's staged", "PREFIX", "/opt/my tools"));
        Path prefix = dir.resolve("it's staged/opt/my tools");
        release("install").succeeded();
        Path obsolete = Files.createFile(prefix.resolve("lib/sluice/lib/obsolete.jar"));
        release("install").succeeded();

        assertThat(obsolete).doesNotExist();
        assertThat(shell("\"$DESTDIR$PREFIX/bin/sluice\" --version").succeeded())
                .matches("sluice \\d\\S+\n");

        release("uninstall").succeeded();
        assertThat(prefix.resolve("bin")).isEmptyDirectory();
        assertThat(prefix.resolve("lib")).isEmptyDirectory();

        Path foreign = Files.writeString(prefix.resolve("bin/sluice"), "another program");
        assertThat(release("install").failed()).contains("move it away");
        assertThat(release("uninstall").failed()).contains("move it away");
        assertThat(foreign).hasContent("another program");
    }

    @Test
    void aReleaseHasEveryPageAndExampleAndNothingThatTryingThemLeftBehind() {
        shell("""
                set -e
                mkdir clean
                tar -cf - -C "$CHECKOUT" --exclude target --exclude __pycache__ --exclude '.?*' docs examples \\
                  | tar -xf - -C clean
                cp -R clean used
                cd used
                ln -s "$CHECKOUT"/{bin,cli,infra,schemas,LICENSE,README.md,CHANGELOG.md} .
                mkdir -p examples/java/.sluice/pki examples/python/venv
                touch examples/java/.sluice/pki/ca-key.pem examples/python/venv/site.py docs/agent.pem
                PREFIX=../prefix "$CHECKOUT/infra/release/release.sh" install
                diff -r ../clean/docs ../prefix/lib/sluice/docs
                diff -r ../clean/examples ../prefix/lib/sluice/examples
                diff -r -x target infra/deploy/envoy ../prefix/lib/sluice/infra/deploy/envoy
                diff -r schemas/api/src/main/proto ../prefix/lib/sluice/schemas/api/src/main/proto
                """).succeeded();
    }

    @Test
    void bashCompletesCommandsAndFlags() {
        String completions = shell("""
                source <("$CHECKOUT/bin/sluice" completion bash)
                offer() {
                  COMP_WORDS=("$@") COMP_CWORD=$(($# - 1)) COMP_LINE="$*"
                  _complete_sluice 2>/dev/null
                  echo "${COMPREPLY[*]}"
                }
                offer sluice unb
                offer sluice policy set --no-w
                offer sluice edge --log-format j
                """).succeeded();

        assertThat(completions.lines()).containsExactly("unblock", "--no-wait", "json");
    }

    @Test
    void concurrentFirstRunsLeaveAClassArchiveThatIsUsedUntilAJarChanges() throws IOException {
        release("install").succeeded();
        Program dev = tools.start(
                variables, List.of("env", "SLUICE_CLASS_CACHE=off", ".local/bin/sluice", "dev", "--random-ports"));
        dev.awaitUntil(() -> dev.output().contains("Sluice is ready"));
        String list = ".local/bin/sluice list --json";

        assertThat(shell(list + " & " + list + " & " + list + "; wait").succeeded())
                .isEqualTo("[]\n[]\n[]\n");
        await().atMost(Duration.ofMinutes(2)).until(() -> cached().contains("list.learned"));

        assertThat(cached()).containsExactlyInAnyOrder("classes.jsa", "classes.list", "origin", "lock", "list.learned");
        assertThat(shell("SLUICE_JAVA_OPTS=-Xlog:class+load " + list + " | grep -F 'cli.Main '")
                        .succeeded())
                .contains("shared objects file");

        shell("touch -t 200101010000 .local/lib/sluice/lib/picocli-*.jar").succeeded();
        assertThat(shell(list).succeeded()).isEqualTo("[]\n");
        assertThat(cached()).containsExactly("lock");
    }

    private List<String> cached() throws IOException {
        try (Stream<Path> folders = Files.list(dir.resolve(".cache/sluice"))) {
            return folders.flatMap(folder -> Stream.of(folder.toFile().list())).toList();
        }
    }

    /** What the Makefile runs once it has built, which this test's own build has done. */
    private Result release(String goal) {
        return shell("cd \"$CHECKOUT\" && infra/release/release.sh " + goal);
    }

    private Result shell(String script) {
        return Result.of(tools.start(variables, List.of("bash", "-c", script)));
    }
}
