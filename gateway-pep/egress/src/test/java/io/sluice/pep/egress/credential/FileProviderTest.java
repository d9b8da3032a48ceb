package io.sluice.pep.egress.credential;

import static io.sluice.pep.egress.credential.Asking.ACTOR;
import static io.sluice.pep.egress.credential.Asking.STRANGER;
import static io.sluice.pep.egress.credential.Asking.assertFails;
import static io.sluice.pep.egress.credential.Asking.patiently;
import static io.sluice.pep.egress.credential.Asking.secret;
import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sluice.api.name.ActorIdentity;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Timeout(30)
class FileProviderTest {
    @TempDir
    Path root;

    private Credentials credentials;

    @BeforeEach
    void start() throws IOException {
        write("bank/key", "the bank's");
        credentials = patiently().folder(root).build();
    }

    @AfterEach
    void stop() {
        credentials.close();
    }

    @ParameterizedTest
    @ValueSource(strings = {"k 1", "k 1\n", "k 1\r\n", "k 1\r", "\uFEFFk 1\r\n", "\n  k 1 \t\n\n"})
    void aFileMayBeSavedByAnyEditor(String content) throws Exception {
        write("shop/llm/key", content);

        assertThat(ask(ACTOR, "file/shop/llm/key").get()).containsExactly("k 1");
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "\n", "\uFEFF\r\n", "leaked\nmore\n"})
    void aFileThatIsNotOneLineIs502(String content) throws Exception {
        write("shop/key", content);

        assertThat(assertFails(ask(ACTOR, "file/shop/key"), 502)).doesNotContain("leaked");
    }

    @Test
    void aFileInUtf16OrOverTheLimitIsRefusedWithTheReason() throws Exception {
        Files.writeString(write("shop/wide", ""), "key", UTF_16);
        write("shop/large", "k".repeat(Secret.MAX_BYTES) + "\nmore");

        assertThat(assertFails(ask(ACTOR, "file/shop/wide"), 502)).contains("UTF-16");
        assertThat(assertFails(ask(ACTOR, "file/shop/large"), 502)).contains("16384 bytes");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "bank/key",
                "shop/../bank/key",
                "../bank/key",
                "shop/./key",
                "shop/file-link",
                "shop/folder-link/key",
                "shop/sibling-link",
                "shop/loop",
                "shop/missing",
                "shop/key/below",
                "shop/folder"
            })
    void anActorReachesOnlyFilesOfItsOwnAtespace(String path) throws Exception {
        write("shop/key", "ours");
        write("shop/folder/key", "ours");
        write("shop-2/key", "a neighbour's");
        link("shop/file-link", "../bank/key");
        link("shop/folder-link", root.resolve("bank").toString());
        link("shop/sibling-link", "../shop-2/key");
        link("shop/loop", "loop");

        assertThat(assertFails(ask(ACTOR, "file/" + path), 403)).doesNotContain(root.toString());
        assertThat(ask(STRANGER, "file/bank/key").get()).containsExactly("the bank's");
    }

    @Test
    void anAtespacesFolderCannotBeALinkToAnothersOrToThemAll() throws Exception {
        link("shop", "bank");
        assertFails(ask(ACTOR, "file/shop/key"), 403);
        link("shop", ".");
        assertFails(ask(ACTOR, "file/shop/bank/key"), 403);
    }

    @Test
    void aKubernetesVolumeForOneAtespaceIsFollowedThroughARotation() throws Exception {
        link("shop/key", "..data/key");
        for (String version : List.of("1", "2")) {
            write("shop/..2027_" + version + "/key", version);
            link("shop/..data", "..2027_" + version);

            assertThat(ask(ACTOR, "file/shop/key").get()).containsExactly(version);
        }
        assertFails(ask(ACTOR, "file/shop/..2027_1/key"), 403);
    }

    @Test
    void aKubernetesVolumeForEveryAtespaceIsFollowedThroughARotation() throws Exception {
        link("shop", "..data/shop");
        for (String version : List.of("1", "2")) {
            write("..2027_" + version + "/shop/key", version);
            link("..data", "..2027_" + version);

            assertThat(ask(ACTOR, "file/shop/key").get()).containsExactly(version);
        }
    }

    @Test
    void theFolderStandsInForAProviderOnlyWhenAskedAndWithinTheAtespace() throws Exception {
        String uri = "k8s.io/default/shop/llm/key";
        write("shop/" + uri, "ours");
        assertFails(ask(ACTOR, uri), 500);

        credentials.close();
        credentials = patiently().folder(root).folderStandsIn().build();
        assertThat(ask(ACTOR, uri).get()).containsExactly("ours");
        assertFails(ask(ACTOR, "k8s.io/../../bank/key"), 403);
        assertFails(ask(ACTOR, "k8s.io/default/missing"), 403);
        assertFails(ask(ACTOR, "vault.test/kv/a"), 500);
        assertFails(ask(STRANGER, uri), 500);
    }

    @Test
    void aMissingFolderIsReportedAtTheStart() {
        assertThatThrownBy(() -> Credentials.builder().folder(root.resolve("typo")))
                .hasMessageContaining("no folder of secrets");
    }

    private CompletableFuture<List<String>> ask(ActorIdentity actor, String providerAndPath) {
        return credentials.resolve(actor, List.of(secret(providerAndPath)));
    }

    private Path write(String name, String content) throws IOException {
        Files.createDirectories(root.resolve(name).getParent());
        return Files.writeString(root.resolve(name), content);
    }

    /** Replaces any earlier link in one step, as the kubelet does. */
    private void link(String name, String target) throws IOException {
        Files.createDirectories(root.resolve(name).getParent());
        Files.move(Files.createSymbolicLink(root.resolve("draft"), Path.of(target)), root.resolve(name), ATOMIC_MOVE);
    }
}
