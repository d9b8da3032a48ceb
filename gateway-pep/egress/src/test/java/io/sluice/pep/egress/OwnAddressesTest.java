package io.sluice.pep.egress;

import static io.sluice.pep.egress.GatewayFixture.PUBLIC;
import static io.sluice.pep.egress.GatewayFixture.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(value = 20, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class OwnAddressesTest {
    private static final Duration OFTEN = Duration.ofMillis(1);

    @Test
    void aSlowListingHoldsUpNoReader() {
        AtomicInteger listings = new AtomicInteger();
        CompletableFuture<Set<InetAddress>> slow = new CompletableFuture<>();
        try (OwnAddresses own =
                new OwnAddresses(() -> listings.incrementAndGet() == 1 ? Set.of() : slow.join(), OFTEN)) {
            await().until(() -> listings.get() == 2);
            assertThat(own.get()).isEmpty();

            slow.complete(Set.of(PUBLIC));
            await().until(() -> own.get().contains(PUBLIC));
        }
    }

    @Test
    void aFailedListingIsReportedUntilOneSucceeds() {
        AtomicBoolean failing = new AtomicBoolean(true);
        try (OwnAddresses own = new OwnAddresses(
                () -> {
                    if (failing.get()) {
                        throw new UncheckedIOException(new IOException("out of descriptors"));
                    }
                    return Set.of(PUBLIC);
                },
                OFTEN)) {
            assertThatThrownBy(own::get).isInstanceOf(UncheckedIOException.class);

            failing.set(false);
            await().ignoreExceptions().until(() -> own.get().contains(PUBLIC));
        }
    }
}
