package io.sluice.tls;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.netty.handler.ssl.util.LazyX509Certificate;
import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ChainCacheTest {
    private final ChainCache<String> cache = new ChainCache<>(100);

    @Test
    void aChainIsKnownByItsBytesAndIsNotReadAgain() throws CertificateException {
        assertThat(cache.get(chain("leaf", "issuer"), () -> "first")).isEqualTo("first");
        assertThat(cache.get(chain("leaf", "issuer"), () -> "second")).isEqualTo("first");
    }

    @Test
    void chainsThatDivideTheSameBytesDifferentlyOrDifferAnywhereShareNoEntry() throws CertificateException {
        for (String certificates : List.of("ab,cd", "abcd", "a,bcd", "ab,c,d", "ab,,cd", "cd,ab", "ab,ce", "ab")) {
            assertThat(cache.get(chain(certificates.split(",", -1)), () -> certificates))
                    .isEqualTo(certificates);
        }
    }

    @Test
    void aFailureIsNotRemembered() throws CertificateException {
        CertificateException refusal = new CertificateException("refused");

        assertThatThrownBy(() -> cache.get(chain("leaf"), () -> {
                    throw refusal;
                }))
                .isSameAs(refusal);

        assertThat(cache.get(chain("leaf"), () -> "read")).isEqualTo("read");
    }

    /** As BoringSSL hands a chain over: bytes that nothing has parsed. */
    private static List<X509Certificate> chain(String... certificates) {
        return Stream.of(certificates)
                .<X509Certificate>map(bytes -> new LazyX509Certificate(bytes.getBytes(US_ASCII)))
                .toList();
    }
}
