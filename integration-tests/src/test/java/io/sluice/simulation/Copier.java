package io.sluice.simulation;

/** One resolver instance's copying of shared mutations into one partition: in order, and at least once. */
final class Copier {
    private final Cluster cluster;
    private final Clock.Node node;
    private final int partition;
    private int next;
    private boolean busy;

    Copier(Cluster cluster, Clock.Node node, int partition) {
        this.cluster = cluster;
        this.node = node;
        this.partition = partition;
    }

    void wake() {
        if (!busy && isBehind()) {
            busy = true;
            node.after(cluster.dice.latencyMillis(), () -> {
                busy = false;
                if (isBehind()) {
                    copyOne();
                }
                wake();
            });
        }
    }

    void catchUp() {
        while (isBehind()) {
            copyOne();
        }
    }

    /** Restarts from progress that was saved some time ago. */
    void rewind() {
        next = Math.max(0, next - cluster.dice.between(1, 8));
        wake();
    }

    private boolean isBehind() {
        return next < cluster.log.shared.size();
    }

    private void copyOne() {
        cluster.log.append(partition, new LogRecord.Copy(cluster.log.shared.get(next++)));
    }
}
