package io.sluice.pep.proxy.dial;

import io.netty.handler.codec.http.HttpHeaders;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.HttpStatusClass;

/**
 * A proxy's answer to a CONNECT.
 *
 * @param reason the body of a refusal, as one line; empty if it had none
 */
public record ConnectReply(HttpResponseStatus status, HttpHeaders headers, String reason) {
    public boolean isAccepted() {
        return status.codeClass() == HttpStatusClass.SUCCESS;
    }
}
