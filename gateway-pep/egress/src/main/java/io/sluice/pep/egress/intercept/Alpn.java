package io.sluice.pep.egress.intercept;

import static io.netty.handler.ssl.ApplicationProtocolNames.HTTP_1_1;
import static io.netty.handler.ssl.ApplicationProtocolNames.HTTP_2;

import io.netty.handler.ssl.ApplicationProtocolConfig;
import io.netty.handler.ssl.ApplicationProtocolConfig.Protocol;
import io.netty.handler.ssl.ApplicationProtocolConfig.SelectedListenerFailureBehavior;
import io.netty.handler.ssl.ApplicationProtocolConfig.SelectorFailureBehavior;

/** The protocols on offer. A peer that shares none of them completes its handshake with no protocol chosen. */
final class Alpn {
    static final ApplicationProtocolConfig HTTP1_ONLY = offering(HTTP_1_1);
    static final ApplicationProtocolConfig HTTP2_FIRST = offering(HTTP_2, HTTP_1_1);

    private Alpn() {}

    private static ApplicationProtocolConfig offering(String... protocols) {
        return new ApplicationProtocolConfig(
                Protocol.ALPN, SelectorFailureBehavior.NO_ADVERTISE, SelectedListenerFailureBehavior.ACCEPT, protocols);
    }
}
