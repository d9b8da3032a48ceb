package io.sluice.interop;

import static io.sluice.interop.Stack.DENIED;
import static io.sluice.interop.Stack.INTERCEPTED;
import static io.sluice.interop.Stack.PLAIN;
import static io.sluice.interop.Stack.RELAYED;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.harness.Program;
import io.sluice.interop.Tools.Result;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

@ExtendWith(Stack.Shared.class)
class CurlTest {
    private static final int TIMED_OUT = 28;

    /** How curl reaches the gateway. */
    enum Way {
        HTTP1_CONNECT,
        HTTP2_CONNECT,
        FORWARD
    }

    /** What it speaks to the origin. */
    enum Traffic {
        HTTP1(PLAIN, "--http1.1"),
        H2C(PLAIN, "--http2-prior-knowledge"),
        RELAYED_HTTP1(RELAYED, "--http1.1"),
        RELAYED_H2(RELAYED, "--http2"),
        INTERCEPTED_HTTP1(INTERCEPTED, "--http1.1"),
        INTERCEPTED_H2(INTERCEPTED, "--http2");

        final String host;
        final String flag;

        Traffic(String host, String flag) {
            this.host = host;
            this.flag = flag;
        }
    }

    private final Stack stack;

    CurlTest(Stack stack) {
        this.stack = stack;
    }

    static Stream<Arguments> everyCombination() {
        return Stream.of(Way.values())
                .flatMap(way -> Stream.of(Traffic.values()).map(traffic -> Arguments.of(way, traffic)));
    }

    @ParameterizedTest
    @MethodSource("everyCombination")
    void twoRequestsShareATunnelAndKeepTheirHttpVersion(Way way, Traffic traffic) {
        String url = url(traffic, traffic.host, "/hello");

        Program curl = curl(way, traffic, "--write-out", "%{http_version} %{num_connects}\n", url, url);

        boolean http1 = traffic.flag.equals("--http1.1");
        String answer = http1 ? "hello over HTTP/1.1\n1.1" : "hello over HTTP/2.0\n2";
        assertThat(Result.of(curl).succeeded()).isEqualTo(answer + " 1\n" + answer + " 0\n");
    }

    @ParameterizedTest
    @MethodSource("everyCombination")
    void aBodyLargerThanAnyWindowComesBackWhole(Way way, Traffic traffic, @TempDir Path dir) throws IOException {
        byte[] body = new byte[8 << 20];
        new Random(1).nextBytes(body);
        Path sent = Files.write(dir.resolve("sent"), body);
        Path received = dir.resolve("received");

        Result.of(curl(
                        way,
                        traffic,
                        "-T",
                        sent.toString(),
                        "-o",
                        received.toString(),
                        url(traffic, traffic.host, "/echo")))
                .succeeded();

        assertThat(Files.mismatch(sent, received)).isEqualTo(-1);
    }

    @ParameterizedTest
    @MethodSource("everyCombination")
    void aHostWithNoRuleIsNeverReached(Way way, Traffic traffic) {
        Program curl = curl(way, traffic, "--fail-with-body", url(traffic, DENIED, "/hello"));

        String output = Result.of(curl).failed();
        if (traffic.host.equals(PLAIN)) {
            assertThat(output).contains("error: 403", DENIED);
        } else {
            assertThat(output).as("a failed handshake").startsWith("curl: (35)");
        }
        assertThat(stack.originLog()).doesNotContain(DENIED);
    }

    @Test
    void aRevocationFailsEveryDownloadAndRefusesTheNext() {
        List<Program> downloads = new ArrayList<>();
        for (Way way : Way.values()) {
            for (Traffic traffic : Traffic.values()) {
                Program download = curl(way, traffic, "--no-buffer", url(traffic, traffic.host, "/endless"));
                download.awaitUntil(() -> download.output().equals("first line\n"));
                downloads.add(download);
            }
        }

        stack.whileSuspended(() -> {
            assertThat(downloads)
                    .map(Result::of)
                    .allSatisfy(result -> assertThat(result.exitCode()).isNotIn(0, TIMED_OUT));
            for (Way way : Way.values()) {
                // Only its trace gives the status of a CONNECT over HTTP/2.
                Program next = curl(
                        way, Traffic.RELAYED_H2, "-v", "--trace-config", "h2-proxy", stack.https(RELAYED, "/hello"));
                assertThat(Result.of(next).failed()).containsPattern("HTTP/(1.1|2) 403");
            }
        });
    }

    @ParameterizedTest
    @EnumSource(names = {"HTTP1_CONNECT", "HTTP2_CONNECT"})
    void theGatewayAgreesToTheVersionThatCurlAsksFor(Way way) {
        Program curl = curl(way, Traffic.HTTP1, "--verbose", stack.http(PLAIN, "/hello"));

        assertThat(Result.of(curl).succeeded())
                .contains("ALPN: server accepted " + (way == Way.HTTP2_CONNECT ? "h2" : "http/1.1"));
    }

    private String url(Traffic traffic, String host, String path) {
        return traffic.host.equals(PLAIN) ? stack.http(host, path) : stack.https(host, path);
    }

    private Program curl(Way way, Traffic traffic, String... arguments) {
        List<String> command = new ArrayList<>(List.of("curl", "-sS", "--max-time", "20", traffic.flag));
        command.addAll(List.of("--cacert", stack.rootsFor(traffic.host).toString()));
        if (way != Way.FORWARD) {
            command.addAll(List.of("--proxy", "https://" + stack.gateway()));
            command.addAll(List.of("--proxy-cacert", stack.gatewayRoots().toString()));
            command.addAll(List.of("--proxy-cert", stack.actorCredential().toString()));
        }
        if (way == Way.HTTP2_CONNECT) {
            command.add("--proxy-http2");
        }
        // The gateway takes only CONNECT, and a request that is not tunnelled can only be HTTP/1.
        if (way != Way.FORWARD || traffic == Traffic.H2C) {
            command.add("--proxytunnel");
        }
        command.addAll(List.of(arguments));
        return stack.tools().start(way == Way.FORWARD ? stack.proxyVariables() : Map.of(), command);
    }
}
