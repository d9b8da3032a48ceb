package io.sluice.pep.ingress;

import io.sluice.api.name.ActorName;
import io.sluice.pep.ingress.routing.Binding;
import io.sluice.pep.ingress.routing.Bindings;
import io.sluice.pep.ingress.routing.Eviction;
import io.sluice.pep.ingress.routing.RoutingException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Supplier;

/** A cache and a control plane that a test fills by hand, so that the two can disagree. Safe for any thread. */
final class ScriptedBindings implements Bindings {
    record Evicted(Binding binding, Eviction cause) {}

    final List<ActorName> resolves = new CopyOnWriteArrayList<>();
    final List<Evicted> evictions = new CopyOnWriteArrayList<>();

    private final Map<ActorName, Binding> cache = new ConcurrentHashMap<>();
    private final Map<ActorName, Supplier<CompletableFuture<Binding>>> answers = new ConcurrentHashMap<>();

    /** The cache and the control plane both know the binding. */
    void warm(Binding binding) {
        cache.put(binding.actor(), binding);
        place(binding);
    }

    /** Only the control plane learns of it. */
    void place(Binding binding) {
        answers.put(
                binding.actor(),
                () -> CompletableFuture.supplyAsync(() -> {
                    cache.put(binding.actor(), binding);
                    return binding;
                }));
    }

    void answer(ActorName actor, CompletableFuture<Binding> answer) {
        answers.put(actor, () -> answer);
    }

    void forget(ActorName actor) {
        cache.remove(actor);
    }

    @Override
    public Binding cached(ActorName actor) {
        return cache.get(actor);
    }

    @Override
    public CompletableFuture<Binding> resolve(ActorName actor) {
        resolves.add(actor);
        return answers.getOrDefault(
                        actor, () -> CompletableFuture.failedFuture(new RoutingException(404, "no such Actor")))
                .get();
    }

    @Override
    public void evict(Binding failed, Eviction cause) {
        evictions.add(new Evicted(failed, cause));
        cache.remove(failed.actor(), failed);
    }
}
