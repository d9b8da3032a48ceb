package io.sluice.cli.rebuild;

import com.google.common.util.concurrent.RateLimiter;
import io.sluice.resolver.rebuild.RebuildListener;
import io.sluice.topics.Topics;
import java.io.PrintWriter;
import java.time.Duration;
import java.util.Locale;

/** Prints a rebuild's progress in whole lines, which suit a terminal and a job's log alike. For one thread. */
final class Narration implements RebuildListener {
    private static final double PROGRESS_LINES_PER_SECOND = 0.5;

    private final PrintWriter out;
    private final Topics topics;
    private final RateLimiter progressLines = RateLimiter.create(PROGRESS_LINES_PER_SECOND);
    private long replayed;
    private boolean published;

    Narration(PrintWriter out, Topics topics) {
        this.out = out;
        this.topics = topics;
    }

    @Override
    public void started(int epoch) {
        say("Replaying " + topics.actorMutations() + " into "
                + topics.inEpoch(epoch).effective() + ".");
    }

    @Override
    public void replayed(long offsets, long end) {
        replayed = offsets;
        if (offsets < end && progressLines.tryAcquire()) {
            say(String.format(Locale.ROOT, "%3d%%  %,d of %,d offsets", 100 * offsets / end, offsets, end));
        }
    }

    @Override
    public void published(int epoch) {
        published = true;
        say(String.format(Locale.ROOT, "100%%  %,d offsets, level with the log", replayed));
        say("Published epoch " + epoch + ". Waiting for the resolvers to take it over.");
    }

    @Override
    public void takenOver(Duration grace) {
        say("The resolvers have taken over. Giving edges " + grace.toSeconds() + " s to move.");
    }

    @Override
    public void noResolvers() {
        say("No resolver is running. Start them: until then no change takes effect.");
    }

    void finished(int epoch) {
        say("Rebuilt. " + topics.inEpoch(epoch).effective() + " is in force, and earlier epochs are deleted.");
    }

    /** What an operator is left with if the rebuild ends now. */
    String standing() {
        return published
                ? "the new epoch is in force, and the next rebuild deletes the old one's topics"
                : "the old state is still in force, and the command can be run again";
    }

    private void say(String line) {
        out.println(line);
        out.flush();
    }
}
