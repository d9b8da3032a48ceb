package io.sluice.api.rule;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class HostTest {
    @ParameterizedTest
    @CsvSource({
        "Shop.Test.:65535, shop.test, false",
        "localhost, localhost, false",
        "1.2.3.4a, 1.2.3.4a, false",
        "198.51.100.4:80, 198.51.100.4, true",
        "198.51.100.4., 198.51.100.4, true",
        "[2001:DB8:0::1], 2001:db8::1, true",
        "[2001:db8::1]:443, 2001:db8::1, true",
        "[::ffff:198.51.100.4]:80, 198.51.100.4, true"
    })
    void anAuthorityHasOneSpelling(String authority, String name, boolean address) {
        Host host = Host.parseAuthority(authority);

        assertThat(host.name()).isEqualTo(name);
        assertThat(host.isAddress()).isEqualTo(address);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "",
                ".",
                ":80",
                "a.test..",
                "a..test",
                "a.test:",
                "a.test:+80",
                "a.test:-80",
                "a.test:80:80",
                "a.test:８０",
                "a.test:99999999999",
                "user@a.test",
                "a_b.test",
                "-a.test",
                "*.test",
                "*",
                "a.test\n",
                "a.test\0",
                "127.1",
                "2130706433",
                "010.0.0.1",
                "１.2.3.4",
                "256.0.0.1",
                "2001:db8::1",
                "[2001:db8::1",
                "[2001:db8::1]x",
                "[fe80::1%1]",
                "[198.51.100.4]",
                "[a.test]",
                "[]"
            })
    void aMalformedAuthorityIsRefused(String authority) {
        assertThat(Host.parseAuthority(authority)).isNull();
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "a.test:443", "198.51.100.4", "[::1]", "::1"})
    void aServerNameIsANameAlone(String serverName) {
        assertThat(Host.parseServerName(serverName)).isNull();
    }

    @Test
    void namesHaveTheLengthLimitsOfDns() {
        String longest = ("a".repeat(63) + ".").repeat(3) + "a".repeat(61);

        assertThat(Host.parseServerName(longest + "."))
                .isEqualTo(Host.parseAuthority(longest))
                .isNotNull();
        assertThat(Host.parseServerName(longest + "a")).isNull();
        assertThat(Host.parseServerName("a".repeat(64) + ".test")).isNull();
    }
}
