package io.sluice.interop;

import static io.sluice.interop.Stack.DENIED;
import static io.sluice.interop.Stack.PLAIN;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.harness.Program;
import io.sluice.interop.Tools.Result;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** Go's HTTP/2 client, with each tunnel a stream of one connection. Its source lists the lines that it prints. */
@ExtendWith(Stack.Shared.class)
class GoConnectTest {
    private static final String ALIVE = "connection alive";

    private final Stack stack;

    GoConnectTest(Stack stack) {
        this.stack = stack;
    }

    @Test
    void eachOfManyStreamsGetsItsOwnAnswer() {
        Program client = connect(stack.http(PLAIN, "/echo"), "-streams=200");

        assertThat(events(client)).containsExactlyInAnyOrderElementsOf(echoes(200));
    }

    @Test
    void aHalfCloseReachesTheOriginAndItsAnswerStillComesBack() {
        Program client = connect(stack.http(PLAIN, "/echo-after-end"), "-streams=10", "-half-close");

        assertThat(events(client)).containsExactlyInAnyOrderElementsOf(echoes(10));
    }

    @Test
    void aHostWithNoRuleIsRefusedInsideTheStream() {
        List<String> events = events(connect(stack.http(DENIED, "/echo")));

        assertThat(events).hasSize(4).startsWith("response 403").endsWith("end", ALIVE);
        assertThat(events.get(1)).contains(DENIED);
        assertThat(stack.originLog()).doesNotContain(DENIED);
    }

    @Test
    void aRevocationResetsEveryStreamButNotTheConnection() {
        Program client = connect(stack.http(PLAIN, "/endless"), "-streams=50");
        client.awaitUntil(() -> client.output().equals("response 200\n".repeat(50)));

        stack.whileSuspended(() -> {
            List<String> events = events(client);
            assertThat(events).hasSize(101).endsWith(ALIVE);
            assertThat(events.subList(50, 100)).allMatch(event -> event.matches("reset (?!NO_ERROR)\\w+"));

            List<String> next = events(connect(stack.http(PLAIN, "/echo")));
            assertThat(next).hasSize(2).endsWith(ALIVE);
            assertThat(next.getFirst()).matches("refused 403 .+");
        });
    }

    private static List<String> echoes(int streams) {
        List<String> events = new ArrayList<>(List.of(ALIVE));
        for (int number = 0; number < streams; number++) {
            Collections.addAll(events, "response 200", "body " + number, "end");
        }
        return events;
    }

    private static List<String> events(Program client) {
        return Result.of(client).succeeded().lines().toList();
    }

    private Program connect(String url, String... flags) {
        List<String> command = new ArrayList<>(List.of(
                "connect",
                "-gateway=" + stack.gateway(),
                "-ca=" + stack.gatewayRoots(),
                "-cert=" + stack.actorCredential(),
                "-url=" + url));
        command.addAll(List.of(flags));
        return stack.tools().start(Map.of(), command);
    }
}
