package io.sluice.pep.egress;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.net.InetAddresses;
import io.sluice.api.InvalidInputException;
import java.io.IOException;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.NetworkInterface;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** P4. The guard only computes: nothing here opens a connection. */
class AddressGuardTest {
    private final AddressGuard guard = new AddressGuard(() -> Set.of(ip("10.9.8.7"), ip("2001:db8::7")));

    @ParameterizedTest
    @CsvSource({
        "127.0.0.1, false", "127.255.0.9, false", "0.0.0.0, false", "0.1.2.3, false",
        "169.254.169.254, false", "169.254.0.1, false", "100.100.100.200, false", "168.63.129.16, false",
        "192.0.0.192, false", "224.0.0.1, false", "239.9.9.9, false", "255.255.255.255, false",
        "10.9.8.7, false", "10.9.8.6, true", "192.168.1.1, true", "100.64.0.1, true",
        "203.0.113.7, true", "128.0.0.1, true", "169.255.0.1, true"
    })
    void anIpv4AddressHasOneVerdictInEveryIpv6Form(String address, boolean allowed) throws IOException {
        InetAddress ipv4 = ip(address);
        List<InetAddress> forms = List.of(
                ipv4,
                embed(ipv4, 0, 0, 0xffff),
                embed(ipv4, 0, 0, 0xffff0000),
                embed(ipv4, 0x0064ff9b, 0, 0),
                Inet6Address.getByAddress(ByteBuffer.allocate(16)
                        .putShort((short) 0x2002)
                        .put(ipv4.getAddress())
                        .array()));

        assertThat(forms).allSatisfy(form -> assertThat(allows(guard, form)).isEqualTo(allowed));
    }

    @ParameterizedTest
    @CsvSource({
        "::, false", "::1, false", "::203.0.113.7, false", "fe80::1, false",
        "ff02::1, false", "fd00:ec2::254, false", "fd20:ce::254, false", "2001:0:cb00:7107::1, false",
        "64:ff9b:1::1, false", "2001:db8::7, false", "2001:db8::8, true", "fd12::1, true"
    })
    void ipv6AddressesAreJudgedToo(String address, boolean allowed) {
        assertThat(allows(guard, ip(address))).isEqualTo(allowed);
    }

    @ParameterizedTest
    @ValueSource(strings = {"::ffff:0:0/96", "::/0"})
    void anIpv6ExceptionNeverWidensIntoIpv4(String range) throws IOException {
        assertThat(allows(guard.allowing(range), ip("127.0.0.1"))).isFalse();
        assertThat(allows(guard.allowing(range), embed(ip("127.0.0.1"), 0, 0, 0xffff)))
                .isFalse();
    }

    @Test
    void anExceptionCoversItsRangeOrItsPortAndNoMore() {
        assertThat(allows(guard.allowing("127.0.0.0/30"), ip("127.0.0.3"))).isTrue();
        assertThat(allows(guard.allowing("127.0.0.0/30"), ip("127.0.0.4"))).isFalse();

        AddressGuard onePort = guard.allowing(new InetSocketAddress(ip("127.0.0.1"), 8080));
        assertThat(onePort.allows(new InetSocketAddress(ip("127.0.0.1"), 8080))).isTrue();
        assertThat(onePort.allows(new InetSocketAddress(ip("127.0.0.1"), 8081))).isFalse();
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "*", "10.1", "10.0.0.*", "10.0.0.0/33", "/8", "localhost", "1"})
    void anExceptionMustBeAPlainRange(String text) {
        assertThatThrownBy(() -> guard.allowing(text))
                .isInstanceOf(InvalidInputException.class)
                .hasMessageContaining("address range");
    }

    @Test
    void everyAddressOfThisMachineIsRefused() throws IOException {
        try (OwnAddresses machine = OwnAddresses.watch()) {
            assertThat(NetworkInterface.networkInterfaces().flatMap(NetworkInterface::inetAddresses))
                    .isNotEmpty()
                    .noneMatch(address -> allows(guard.on(machine), address));
        }
    }

    private static boolean allows(AddressGuard guard, InetAddress address) {
        return guard.allows(new InetSocketAddress(address, 443));
    }

    /** Stays an IPv6 address even when mapped, which the JDK's usual parsers would undo. */
    private static InetAddress embed(InetAddress ipv4, int first, int second, int third) throws IOException {
        ByteBuffer bytes = ByteBuffer.allocate(16).putInt(first).putInt(second).putInt(third);
        return Inet6Address.getByAddress(null, bytes.put(ipv4.getAddress()).array(), -1);
    }

    private static InetAddress ip(String text) {
        return InetAddresses.forString(text);
    }
}
