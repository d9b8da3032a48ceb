package io.sluice.interop;

import static io.sluice.interop.Stack.DENIED;
import static io.sluice.interop.Stack.INTERCEPTED;
import static io.sluice.interop.Stack.RELAYED;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.interop.Tools.Result;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** git through {@code sluice forward}, to a server that wants a token which git is never given. */
@ExtendWith(Stack.Shared.class)
class GitTest {
    private static final String PLACEHOLDER = "http.extraHeader=Authorization: placeholder";

    private final Stack stack;
    private Path remote;

    @TempDir
    Path dir;

    GitTest(Stack stack) {
        this.stack = stack;
    }

    @BeforeEach
    void createRemote() throws IOException {
        remote = Files.createTempDirectory(stack.repositories(), "repository");
        git(remote, "init", "--bare", "--initial-branch=main").succeeded();
    }

    @ParameterizedTest
    @ValueSource(strings = {"HTTP/1.1", "HTTP/2"})
    void whatIsPushedCanBeCloned(String version) throws IOException {
        String speaking = "http.version=" + version;
        // Beyond git's 1 MiB buffer, so that the push is streamed with no length.
        byte[] content = new byte[3 << 20];
        new Random(1).nextBytes(content);
        Path work = Files.createDirectory(dir.resolve("work"));
        Files.write(work.resolve("data"), content);
        git(work, "init", "--initial-branch=main").succeeded();
        git(work, "add", "data").succeeded();
        git(work, "-c", "user.name=Agent", "-c", "user.email=agent@sluice.test", "commit", "-m", "Add data")
                .succeeded();

        git(work, "-c", speaking, "-c", PLACEHOLDER, "push", url(INTERCEPTED), "main")
                .succeeded();
        git(dir, "-c", speaking, "-c", PLACEHOLDER, "clone", url(INTERCEPTED), "copy")
                .succeeded();

        assertThat(git(remote, "rev-parse", "main").succeeded())
                .isEqualTo(git(work, "rev-parse", "main").succeeded());
        assertThat(Files.mismatch(work.resolve("data"), dir.resolve("copy/data")))
                .isEqualTo(-1);
    }

    @Test
    void aRequestWithoutTheHeaderIsGivenNoToken() {
        assertThat(git(dir, "clone", url(INTERCEPTED)).failed()).contains("wrong token", "403");
    }

    @Test
    void aRelayedConnectionIsGivenNoToken() {
        String trusting = "http.sslCAInfo=" + stack.rootsFor(RELAYED);

        assertThat(git(dir, "-c", trusting, "-c", PLACEHOLDER, "clone", url(RELAYED))
                        .failed())
                .contains("wrong token", "403");
    }

    @Test
    void aHostWithNoRuleIsNeverReached() {
        String trusting = "http.sslCAInfo=" + stack.rootsFor(DENIED);

        assertThat(git(dir, "-c", trusting, "clone", url(DENIED)).failed()).containsPattern("(?i)tls|ssl");
        assertThat(stack.originLog()).doesNotContain(DENIED);
    }

    private String url(String host) {
        return stack.https(host, "/git/" + remote.getFileName());
    }

    private Result git(Path folder, String... arguments) {
        List<String> command = new ArrayList<>(List.of("git", "-C", folder.toString()));
        command.addAll(List.of("-c", "http.sslCAInfo=" + stack.rootsFor(INTERCEPTED)));
        command.addAll(List.of(arguments));
        return Result.of(stack.tools().start(stack.proxyVariables(), command));
    }
}
