package io.sluice.chaos;

import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/** Threads whose failures reach whoever waits for them. */
final class Workers implements AutoCloseable {
    interface Job {
        void run() throws Exception;
    }

    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final List<Future<?>> jobs = new CopyOnWriteArrayList<>();
    private volatile boolean finishing;

    void start(Job job) {
        jobs.add(threads.submit(() -> {
            job.run();
            return null;
        }));
    }

    /** Runs {@code step} again and again, until {@link #finish} is called. */
    void repeat(Job step) {
        start(() -> {
            while (!finishing) {
                step.run();
            }
        });
    }

    boolean isFinishing() {
        return finishing;
    }

    /** Lets each job come to its end. */
    void finish() throws InterruptedException, ExecutionException, TimeoutException {
        finishing = true;
        for (Future<?> job : jobs) {
            job.get(3, TimeUnit.MINUTES);
        }
    }

    @Override
    public void close() {
        finishing = true;
        threads.shutdownNow();
    }
}
