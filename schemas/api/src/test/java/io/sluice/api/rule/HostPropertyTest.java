package io.sluice.api.rule;

import static org.assertj.core.api.Assertions.assertThat;

import java.net.InetAddress;
import java.net.UnknownHostException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

/** Holds the parsers to the grammar written as regular expressions, and to the JDK's reading of IPv6 addresses. */
class HostPropertyTest {
    private static final int SEEDS = 20_000;
    private static final String LABEL = "[a-zA-Z0-9](?:[a-zA-Z0-9-]{0,61}[a-zA-Z0-9])?";
    private static final String NAME = "(?:" + LABEL + "\\.)*(?=[0-9]*[a-zA-Z-])" + LABEL;
    private static final String OCTET = "(?:25[0-5]|2[0-4][0-9]|1[0-9][0-9]|[1-9]?[0-9])";
    private static final String IPV4 = "(?:" + OCTET + "\\.){3}" + OCTET;
    private static final Pattern SERVER_NAME = Pattern.compile("(" + NAME + ")\\.?");
    private static final Pattern AUTHORITY =
            Pattern.compile("(" + NAME + "|" + IPV4 + ")\\.?(?::0*([1-9][0-9]{0,4}))?");

    /** With the Kelvin sign and dotted I, whose lower case is ASCII, and digits and dots from other scripts. */
    private static final String ODD = "aZ09-._:@/[]%*+ \t\n\0\u212A\u0130\uFF11\u0661\u3002é";

    @Test
    void namesAndIpv4AddressesAreReadAsTheGrammarSays() {
        int valid = 0;
        for (int seed = 0; seed < SEEDS; seed++) {
            Random random = new Random(seed);
            String text = damaged(random, (random.nextInt(4) == 0 ? ipv4(random) : name(random)) + suffix(random));
            Matcher authority = AUTHORITY.matcher(text);
            boolean isAuthority = authority.matches()
                    && (authority.group(2) == null || Integer.parseInt(authority.group(2)) <= 65_535);
            Matcher serverName = SERVER_NAME.matcher(text);
            String expected = isAuthority ? spelling(authority) : null;

            assertThat(describe(Host.parseAuthority(text)))
                    .as("seed %d: %s", seed, text)
                    .isEqualTo(expected);
            assertThat(describe(Host.parseServerName(text)))
                    .as("seed %d: %s", seed, text)
                    .isEqualTo(serverName.matches() ? spelling(serverName) : null);
            valid += expected == null ? 0 : 1;
        }
        assertThat(valid).isBetween(SEEDS / 10, SEEDS * 9 / 10);
    }

    @Test
    void everySpellingOfAnIpv6AddressGivesOneHost() throws UnknownHostException {
        for (int seed = 0; seed < SEEDS / 10; seed++) {
            Random random = new Random(seed);
            byte[] address = ipv6(random);
            String text = bracketed(random, address);

            Host host = Host.parseAuthority(text);

            assertThat(host)
                    .as("seed %d: %s", seed, text)
                    .isNotNull()
                    .isEqualTo(Host.parseAuthority(bracketed(random, address) + ":443"));
            assertThat(literal(host)).as("seed %d: %s", seed, text).isEqualTo(InetAddress.getByAddress(address));
            assertThat(Host.parseServerName(text)).as("seed %d: %s", seed, text).isNull();
        }
    }

    @Test
    void aDamagedIpv6AddressIsRefusedOrReadAsTheJdkReadsIt() throws UnknownHostException {
        int accepted = 0;
        for (int seed = 0; seed < SEEDS / 4; seed++) {
            Random random = new Random(seed);
            String text = damaged(random, bracketed(random, ipv6(random)));

            Host host = Host.parseAuthority(text);

            if (host != null) {
                accepted++;
                assertThat(text).as("seed %d", seed).matches("\\[[0-9a-fA-F.]*:[0-9a-fA-F:.]+]");
                assertThat(literal(host)).as("seed %d: %s", seed, text).isEqualTo(InetAddress.getByName(text));
            }
        }
        assertThat(accepted).isBetween(SEEDS / 40, SEEDS / 5);
    }

    private static String spelling(Matcher match) {
        String host = match.group(1).toLowerCase(Locale.ROOT);
        return host.length() > 253 ? null : (host.matches(IPV4) ? "address " : "name ") + host;
    }

    private static String describe(Host host) {
        return host == null ? null : (host.isAddress() ? "address " : "name ") + host.name();
    }

    /** In brackets, the JDK takes text for an address or refuses it, and never asks DNS. */
    private static InetAddress literal(Host host) throws UnknownHostException {
        assertThat(host.isAddress()).isTrue();
        return InetAddress.getByName("[" + (host.name().contains(":") ? "" : "::ffff:") + host.name() + "]");
    }

    /** Often with labels and totals near their limits. */
    private static String name(Random random) {
        boolean longLabels = random.nextInt(5) == 0;
        List<String> labels = new ArrayList<>();
        for (int i = random.nextInt(4); i >= 0; i--) {
            StringBuilder label = new StringBuilder();
            random.ints(longLabels ? 61 + random.nextInt(4) : 1 + random.nextInt(4), 0, 10)
                    .forEach(index -> label.append("abkxYZ019-".charAt(index)));
            labels.add(label.toString());
        }
        return String.join(".", labels);
    }

    private static String ipv4(Random random) {
        return String.join(
                ".",
                random.ints(3 + random.nextInt(3), 0, 270)
                        .mapToObj(Integer::toString)
                        .toList());
    }

    private static String suffix(Random random) {
        List<String> ports = List.of("", "", "", "", ":0", ":1", ":080", ":65535", ":65536", ":4294967376");
        return (random.nextInt(4) == 0 ? "." : "") + ports.get(random.nextInt(ports.size()));
    }

    private static byte[] ipv6(Random random) {
        ByteBuffer address = ByteBuffer.allocate(16);
        if (random.nextInt(5) == 0) {
            return address.putShort(10, (short) 0xffff)
                    .putInt(12, random.nextInt())
                    .array();
        }
        while (address.hasRemaining()) {
            address.putShort(random.nextBoolean() ? 0 : (short) (random.nextInt(65_536) >> random.nextInt(16)));
        }
        return address.array();
    }

    /** In either case, with or without leading zeros, a dotted tail, and one run of zeros left out. */
    private static String bracketed(Random random, byte[] address) {
        boolean dotted = random.nextInt(4) == 0;
        StringBuilder text = new StringBuilder(":");
        for (int i = 0; i < (dotted ? 12 : 16); i += 2) {
            String format = List.of("%x:", "%X:", "%04x:").get(random.nextInt(3));
            text.append(format.formatted(ByteBuffer.wrap(address).getShort(i)));
        }
        for (int i = 12; dotted && i < 16; i++) {
            text.append(address[i] & 0xff).append(i < 15 ? '.' : ':');
        }
        String groups = random.nextBoolean() ? text.toString().replaceFirst(":(0+:)+", "::") : text.toString();
        return "[" + groups.replaceAll("^:(?!:)|(?<!:):$", "") + "]";
    }

    /** Inserts, replaces or deletes up to two characters. */
    private static String damaged(Random random, String text) {
        StringBuilder result = new StringBuilder(text);
        for (int i = random.nextInt(3); i > 0; i--) {
            int at = random.nextInt(result.length() + 1);
            int odd = random.nextInt(ODD.length());
            result.replace(at, at + random.nextInt(2), ODD.substring(odd, odd + random.nextInt(2)));
        }
        return result.toString();
    }
}
