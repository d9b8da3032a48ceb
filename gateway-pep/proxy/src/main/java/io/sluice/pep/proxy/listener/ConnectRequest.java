package io.sluice.pep.proxy.listener;

import io.netty.handler.codec.http.HttpHeaders;
import io.sluice.pep.proxy.http.RefusedException;
import io.sluice.pep.proxy.tunnel.Tunnel;

/** A well-formed CONNECT that awaits its answer, whichever HTTP version carried it. Confined to its tunnel's loop. */
public interface ConnectRequest {
    /** The port of the request's target. */
    int port();

    HttpHeaders headers();

    /** The stream that follows the request. It holds its input until a stage is attached. */
    Tunnel tunnel();

    /** Answers 200. */
    void accept();

    /** Answers with the refusal, and finishes the tunnel. */
    void refuse(RefusedException refusal);
}
