package io.sluice.pep.egress;

import static org.assertj.core.api.Assertions.assertThat;

import io.netty.channel.EventLoop;
import io.netty.channel.embedded.EmbeddedChannel;
import io.netty.util.concurrent.Future;
import io.netty.util.concurrent.Promise;
import io.sluice.api.name.ActorIdentity;
import io.sluice.api.rule.Host;
import org.junit.jupiter.api.Test;

class PendingNamesTest {
    private static final ActorIdentity GREEDY = ActorIdentity.parse("shop/greedy/uid-1");
    private static final ActorIdentity OTHER = ActorIdentity.parse("shop/other/uid-2");

    private final EventLoop loop = new EmbeddedChannel().eventLoop();
    private final PendingNames names = new PendingNames(2, "DNS");

    @Test
    void anActorAtItsLimitWaitsOnlyForNamesItAskedForAndHurtsNobodyElse() {
        Promise<Void> first = loop.newPromise();
        var _ = names.start(GREEDY, Host.parseServerName("a.test"), loop, () -> first);
        assertThat(start(GREEDY, "b.test").isDone()).isFalse();

        assertThat(start(GREEDY, "c.test").cause()).hasMessageContaining("2 names waiting for DNS");
        assertThat(start(GREEDY, "b.test").isDone()).isFalse();
        assertThat(start(OTHER, "c.test").isDone()).isFalse();

        first.setSuccess(null);
        assertThat(start(GREEDY, "c.test").isDone()).isFalse();
    }

    private Future<Void> start(ActorIdentity actor, String name) {
        return names.start(actor, Host.parseServerName(name), loop, loop::newPromise);
    }
}
