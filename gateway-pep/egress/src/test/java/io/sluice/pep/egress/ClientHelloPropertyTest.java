package io.sluice.pep.egress;

import static io.sluice.pep.egress.Hellos.sized;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.primitives.Bytes;
import com.google.common.primitives.Shorts;
import io.sluice.pep.testing.Wire;
import java.io.IOException;
import java.io.OutputStream;
import java.net.ConnectException;
import java.net.SocketException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.regex.Pattern;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** P6 and P10, with random hellos through the gateway's socket. The policy is restated as a regular expression. */
class ClientHelloPropertyTest extends GatewayFixture {
    private static final int SEEDS = Integer.getInteger("sluice.test.hellos", 60);
    private static final Pattern ALLOWED = Pattern.compile("(shop|[a-z0-9]([a-z0-9-]*[a-z0-9])?\\.cdn)\\.test");
    private static final List<String> NAMES = List.of(
            "shop.test", "a.cdn.test", "b-2.cdn.test", "cdn.test", "a.b.cdn.test", "a.shop.test", "shop.test.other");
    private static final List<String> AFFIXES = List.of("x", ".", "-", "_", "*", " ", "\0", ":443", "é");

    @BeforeEach
    void allowTwoPatterns() {
        policies.grant("pass(shop.test *.cdn.test; 443)");
    }

    @Test
    void theNameAloneDecidesAndTheOriginGetsTheSameBytes() throws IOException {
        int passed = 0;
        for (int seed = 0; seed < SEEDS; seed++) {
            Random random = new Random(seed);
            String name = name(random);
            String host = name.toLowerCase(Locale.ROOT).replaceFirst("\\.\\z", "");
            byte[] bytes = inRecords(random, hello(random, name));
            resolved.clear();

            try (Wire actor = openTunnel(443)) {
                sendInPieces(random, actor, bytes);
                if (ALLOWED.matcher(host).matches()) {
                    passed++;
                    actor.endOutput();
                    try (Wire origin = acceptOrigin()) {
                        assertThat(origin.in().readAllBytes()).isEqualTo(bytes);
                    }
                    assertThat(resolved).containsExactly(host);
                } else {
                    actor.assertEnds();
                    assertThat(resolved).isEmpty();
                }
            } catch (IOException | AssertionError e) {
                throw new AssertionError("seed " + seed + ": " + name, e);
            }
        }
        assertThat(dialled).hasSize(passed);
        assertThat(passed).isBetween(SEEDS / 10, SEEDS * 9 / 10);
    }

    @Test
    void aDamagedHelloNeverDialsANameThatNoRuleAllows() throws IOException {
        config = config.withDialer((loop, address) -> {
            dialled.add(address);
            return loop.newFailedFuture(new ConnectException("refused"));
        });
        for (int seed = 0; seed < SEEDS; seed++) {
            Random random = new Random(seed);
            byte[] message = damaged(random, hello(random, NAMES.get(random.nextInt(4))));
            byte[] bytes = inRecords(random, message);

            try (Wire actor = openTunnel(443)) {
                sendInPieces(random, actor, random.nextInt(4) == 0 ? damaged(random, bytes) : bytes);
                actor.endOutput();
                actor.in().transferTo(OutputStream.nullOutputStream());
            } catch (SocketException refusedEarly) {
                // The gateway need not wait for the rest of something that is not a hello.
            } catch (IOException e) {
                throw new AssertionError("seed " + seed, e);
            }

            awaitAllReleased();
            assertThat(resolved).as("seed %d", seed).allMatch(ALLOWED.asMatchPredicate());
        }
        assertThat(dialled).hasSameSizeAs(resolved).hasSizeBetween(1, SEEDS - 1);
    }

    private static String name(Random random) {
        String name = NAMES.get(random.nextInt(random.nextBoolean() ? 3 : NAMES.size()));
        String affix = AFFIXES.get(random.nextInt(AFFIXES.size()));
        return switch (random.nextInt(6)) {
            case 0 -> affix + name;
            case 1 -> name + affix;
            case 2 -> name.toUpperCase(Locale.ROOT);
            case 3 -> name + ".";
            default -> name;
        };
    }

    /** RFC 8446, section 4.1.2. One of the other extensions holds what would be an allowed name's extension. */
    private static byte[] hello(Random random, String name) {
        List<byte[]> extensions = new ArrayList<>(List.of(serverName(name)));
        extensions.add(Bytes.concat(uint16(0xfe0d), sized(serverName("decoy.cdn.test"))));
        for (int type = 1 + random.nextInt(6); type > 1; type--) {
            byte[] content = noise(random, random.nextInt(random.nextInt(8) == 0 ? 4000 : 20));
            extensions.add(Bytes.concat(uint16(type << 8), sized(content)));
        }
        Collections.shuffle(extensions, random);
        int sessionId = random.nextInt(33);
        byte[] body = Bytes.concat(
                uint16(0x0303),
                noise(random, 32),
                new byte[] {(byte) sessionId},
                noise(random, sessionId),
                sized(noise(random, 2 + 2 * random.nextInt(20))),
                new byte[] {1, 0},
                sized(Bytes.concat(extensions.toArray(byte[][]::new))));
        return Bytes.concat(new byte[] {1, 0}, sized(body));
    }

    private static byte[] serverName(String name) {
        return Bytes.concat(uint16(0), sized(sized(Bytes.concat(new byte[] {0}, sized(name.getBytes(ISO_8859_1))))));
    }

    /** Changes a few bytes, mostly a little, which turns lengths into near misses and names into their neighbours. */
    private static byte[] damaged(Random random, byte[] bytes) {
        byte[] result = random.nextInt(8) == 0 ? Arrays.copyOf(bytes, 1 + random.nextInt(bytes.length)) : bytes.clone();
        int nameEnd = new String(result, ISO_8859_1).lastIndexOf(".test");
        for (int i = random.nextInt(3); i >= 0; i--) {
            int at =
                    nameEnd > 20 && random.nextBoolean() ? nameEnd - random.nextInt(20) : random.nextInt(result.length);
            result[at] = (byte) (random.nextBoolean() ? result[at] + 1 - 2 * random.nextInt(2) : random.nextInt(256));
        }
        return result;
    }

    private static byte[] inRecords(Random random, byte[] message) {
        return Bytes.concat(pieces(random, message).stream()
                .map(fragment -> Bytes.concat(new byte[] {22, 3, (byte) (1 + random.nextInt(3))}, sized(fragment)))
                .toArray(byte[][]::new));
    }

    private static void sendInPieces(Random random, Wire actor, byte[] bytes) throws IOException {
        for (byte[] piece : pieces(random, bytes)) {
            actor.send(piece);
        }
    }

    /** Pieces of every scale, from one byte to the most that a record holds. */
    private static List<byte[]> pieces(Random random, byte[] bytes) {
        List<byte[]> pieces = new ArrayList<>();
        int start = 0;
        while (start < bytes.length) {
            int end = Math.min(bytes.length, start + 1 + random.nextInt(1 << random.nextInt(15)));
            pieces.add(Arrays.copyOfRange(bytes, start, end));
            start = end;
        }
        return pieces;
    }

    private static byte[] noise(Random random, int length) {
        byte[] bytes = new byte[length];
        random.nextBytes(bytes);
        return bytes;
    }

    private static byte[] uint16(int value) {
        return Shorts.toByteArray((short) value);
    }
}
