package io.sluice.chaos;

import java.util.List;

/**
 * Something done to one node.
 *
 * @param peers the nodes that a partition cuts it off from; empty for any other kind
 */
record Fault(Kind kind, Node target, List<Node> peers) {
    enum Kind {
        SIGKILL,
        SIGTERM,
        SIGSTOP,
        BLACK_HOLE,
        RESET;

        boolean endsProcess() {
            return this == SIGKILL || this == SIGTERM;
        }

        boolean isPartition() {
            return this == BLACK_HOLE || this == RESET;
        }
    }

    @Override
    public String toString() {
        return kind + " " + target + (peers.isEmpty() ? "" : " from " + peers);
    }
}
