package io.sluice.api.xds;

/** The type URLs that an edge serves. */
public final class ResourceTypes {
    public static final String POLICY = "type.googleapis.com/sluice.v1.EffectiveEgressPolicy";
    public static final String BINDING = "type.googleapis.com/sluice.v1.ActorBinding";
    public static final String PROGRESS = "type.googleapis.com/sluice.v1.Progress";

    /** The name of the only resource of type {@link #PROGRESS}. */
    public static final String PROGRESS_NAME = "progress";

    private ResourceTypes() {}
}
