package io.sluice.interop;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.sluice.cli.dev.DevFolder;
import io.sluice.harness.Pipeline;
import io.sluice.harness.Program;
import io.sluice.interop.Tools.Result;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** examples/java as another project builds it: from its own POM, against the libraries of {@code make libraries}. */
@ExtendWith(Stack.Shared.class)
class JavaExamplesTest {
    private static final Path LIBRARIES = Program.HOME.resolve("examples/java/target/lib");
    private static final String ACTOR = "examples/java";

    private final Stack stack;

    JavaExamplesTest(Stack stack) {
        this.stack = stack;
    }

    @Test
    void whatOneGrantsTheOtherEnforcesUntilItIsRevoked() {
        DevFolder dev = stack.folder();
        String kafka = dev.endpoint("kafka").toString();
        String actor = Result.of(start("Grant", kafka, "http://" + dev.endpoint("registry"), ACTOR, "a.test"))
                .succeeded()
                .strip();
        assertThat(actor).matches(ACTOR + "/\\S+");
        await().atMost(Pipeline.SOON).until(() -> stack.sluice("list").contains(ACTOR));

        Program enforce = start(
                "Enforce",
                dev.endpoint("edge").toString(),
                dev.clientCredential().toString(),
                dev.roots().toString(),
                actor,
                "a.test",
                "b.test");
        enforce.awaitUntil(() -> enforce.output().contains("b.test"));
        stack.sluice("actor", "suspend", ACTOR);

        assertThat(Result.of(enforce).succeeded().lines())
                .containsSubsequence("a.test allowed", "b.test denied", "revoked: REMOVED");
    }

    // Maven applies our dependencyManagement to our own build only, so a user could get a mixture that we never ran.
    @Test
    void anotherProjectGetsTheVersionsThatSluiceIsTestedWith() throws IOException {
        List<String> ours = Stream.of(System.getProperty("java.class.path").split(File.pathSeparator, -1))
                .map(entry -> Path.of(entry).getFileName().toString())
                .toList();
        try (Stream<Path> theirs = Files.list(LIBRARIES)) {
            assertThat(theirs.map(jar -> jar.getFileName().toString()))
                    .filteredOn(jar -> jar.matches("(netty|grpc|protobuf|jackson|guava|kafka|avro|slf4j-api).*"))
                    .isNotEmpty()
                    .isSubsetOf(ours);
        }
    }

    private Program start(String example, String... arguments) {
        List<String> command = new ArrayList<>(List.of("-cp", LIBRARIES + "/*", "io.sluice.examples." + example));

        command.addAll(List.of(arguments));
        return stack.tools().startJava(command);
    }
}
