package io.sluice.bench.ingress;

/** The groups of running Actors. */
enum Group {
    /** Apart from the measured ones, so that the calls that fill the cache are counted. */
    WARM_UP("warm-up", 50),
    FEW("few", 50),
    MANY("many", 5000),
    /** Far more than the gateway keeps tunnels for. */
    CROWD("crowd", 50_000);

    private final String atespace;
    private final int size;

    Group(String atespace, int size) {
        this.atespace = atespace;
        this.size = size;
    }

    String atespace() {
        return atespace;
    }

    int size() {
        return size;
    }
}
