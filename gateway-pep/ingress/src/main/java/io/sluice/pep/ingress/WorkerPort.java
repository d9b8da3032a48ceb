package io.sluice.pep.ingress;

import io.sluice.api.InvalidInputException;

/** Which of a worker's two ports the gateway uses. */
public record WorkerPort(Kind kind, int number) {
    public enum Kind {
        /** Takes a CONNECT for one Actor and port, and answers it before any request is sent. */
        CONNECT,
        /** A reverse proxy, which finds the Actor for each request. */
        PROXY
    }

    public static final WorkerPort CONNECT = new WorkerPort(Kind.CONNECT, 8443);
    public static final WorkerPort PROXY = new WorkerPort(Kind.PROXY, 443);

    public WorkerPort {
        if (number < 1 || number > 65_535) {
            throw new InvalidInputException("worker-port", "must be from 1 to 65535, not " + number);
        }
    }
}
