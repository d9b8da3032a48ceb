package io.sluice.cli.launch;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** {@code bin/sluice}, on a JDK whose {@code java} prints its arguments. */
class LauncherTest {
    private final Map<String, String> environment = new HashMap<>();

    @TempDir
    Path dir;

    private Path launcher;
    private Path jdk;
    private Path home;

    @BeforeEach
    void install() throws IOException {
        Path installation = dir.toRealPath().resolve("my sluice");
        Files.createFile(Files.createDirectories(installation.resolve("lib")).resolve("sluice.jar"));
        Files.copy(
                Path.of("../bin/sluice"),
                Files.createDirectory(installation.resolve("bin")).resolve("sluice"));
        launcher = Files.createSymbolicLink(dir.resolve("sluice"), Path.of("my sluice/bin/sluice"));
        jdk = dir.resolve("jdk");
        Path java =
                Files.writeString(Files.createDirectories(jdk.resolve("bin")).resolve("java"), """
                #!/bin/sh
                if [ "$1" = -version ]; then echo 'openjdk version "11.0.2" 2019-01-15' >&2; else printf '%s\\n' "$@"; fi
                """);
        permit(java, "rwx------");
        release("25.0.3");
        home = Files.createDirectory(dir.resolve("home"));
        environment.putAll(Map.of("PATH", System.getenv("PATH"), "JAVA_HOME", "" + jdk, "HOME", "" + home));
    }

    @ParameterizedTest
    @ValueSource(strings = {"25", "25.0.1", "26-ea"})
    void argumentsReachARecentJavaAsTheyWereTyped(String version) throws Exception {
        release(version);

        assertThat(launch(0, "get", "a b", "*", ""))
                .endsWith("-jar", dir.toRealPath() + "/my sluice/lib/sluice.jar", "get", "a b", "*", "");
    }

    @ParameterizedTest
    @ValueSource(strings = {"1.8.0_402", "9", "17.0.15", "24.0.2"})
    void anOldJavaIsRefusedInOneLine(String version) throws Exception {
        release(version);

        assertThat(launch(2, "get")).singleElement().asString().contains("Java 25 or later", version);
    }

    @Test
    void aJavaWithoutAReleaseFileIsAskedForItsVersion() throws Exception {
        Files.delete(jdk.resolve("release"));

        assertThat(launch(2, "get")).singleElement().asString().contains("is version 11.0.2");
    }

    @Test
    void aMissingJavaIsReportedInOneLine() throws Exception {
        environment.put("JAVA_HOME", home.toString());
        assertThat(launch(2, "get")).singleElement().asString().contains("has no bin/java");

        environment.remove("JAVA_HOME");
        environment.put("PATH", home.toString());
        launcher = launcher.toRealPath();
        assertThat(launch(2, "get")).singleElement().asString().contains("put java on the PATH");
    }

    @Test
    void aCommandIsRecordedUntilItHasBeenLearned() throws Exception {
        assertThat(flags("get")).contains("DumpLoadedClassList").doesNotContain("SharedArchiveFile");
        Path folder = withArchive();
        Files.createFile(folder.resolve("get.learned"));

        assertThat(Files.getPosixFilePermissions(folder)).isEqualTo(PosixFilePermissions.fromString("rwx------"));
        assertThat(flags("get")).contains("SharedArchiveFile=" + folder).doesNotContain("DumpLoadedClassList");
        assertThat(flags("list")).contains("SharedArchiveFile=" + folder, "DumpLoadedClassList");
        assertThat(flags("../list")).doesNotContain("DumpLoadedClassList");
    }

    @Test
    void anArchiveThatAnybodyCouldReplaceIsNotUsed() throws Exception {
        flags("get");
        Path folder = withArchive();
        for (Path step = folder; step.startsWith(home); step = step.getParent()) {
            permit(step, "rwxrwxrwx");
            assertThat(flags("get")).as("with %s open", step).doesNotContain(".cache");
            permit(step, "rwx------");
        }
        assertThat(flags("get")).contains("SharedArchiveFile");
    }

    @Test
    void nothingIsCachedForARoleOrWhenTurnedOffOrWithoutAHome() throws Exception {
        assertThat(flags("egress")).doesNotContain("classes");
        environment.put("SLUICE_CLASS_CACHE", "off");
        assertThat(flags("get")).doesNotContain("classes");
        environment.remove("SLUICE_CLASS_CACHE");
        environment.put("HOME", home.resolve("missing").toString());
        assertThat(flags("get")).doesNotContain("classes");
        environment.remove("HOME");
        assertThat(flags("get")).doesNotContain("classes");

        assertThat(home).isEmptyDirectory();
    }

    private Path withArchive() throws IOException {
        try (Stream<Path> folders = Files.list(home.resolve(".cache/sluice"))) {
            Path folder = folders.findAny().orElseThrow();
            Files.createFile(folder.resolve("classes.jsa"));
            return folder;
        }
    }

    private void release(String version) throws IOException {
        Files.writeString(jdk.resolve("release"), "JAVA_VERSION=\"" + version + "\"\nJAVA_VERSION_DATE=\"2\"\n");
    }

    private String flags(String command) throws Exception {
        return String.join(" ", launch(0, command));
    }

    private List<String> launch(int exitCode, String... arguments) throws Exception {
        ProcessBuilder builder = new ProcessBuilder("/bin/sh", launcher.toString()).redirectErrorStream(true);
        builder.command().addAll(List.of(arguments));
        builder.environment().clear();
        builder.environment().putAll(environment);
        Process process = builder.start();
        String output = new String(process.getInputStream().readAllBytes(), UTF_8);
        assertThat(process.waitFor()).as(output).isEqualTo(exitCode);
        return output.lines().toList();
    }

    private static void permit(Path file, String permissions) throws IOException {
        Files.setPosixFilePermissions(file, PosixFilePermissions.fromString(permissions));
    }
}
