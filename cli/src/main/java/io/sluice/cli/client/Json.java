package io.sluice.cli.client;

import com.google.common.base.Ascii;
import com.google.gson.JsonArray;
import com.google.gson.JsonElement;
import java.util.List;
import java.util.function.Function;

/** Parts of the commands' own JSON. An element's {@code toString} prints it on one line, with its nulls. */
public final class Json {
    private Json() {}

    public static <T> JsonArray array(List<T> items, Function<T, JsonElement> form) {
        JsonArray array = new JsonArray();
        items.forEach(item -> array.add(form.apply(item)));
        return array;
    }

    public static String name(Enum<?> constant) {
        return Ascii.toLowerCase(constant.name());
    }
}
