package io.sluice.formats;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.reflect.ClassPath;
import com.google.protobuf.DescriptorProtos.DescriptorProto;
import com.google.protobuf.DescriptorProtos.EnumDescriptorProto;
import com.google.protobuf.DescriptorProtos.FieldDescriptorProto;
import com.google.protobuf.DescriptorProtos.FileDescriptorProto;
import com.google.protobuf.DescriptorProtos.MethodDescriptorProto;
import com.google.protobuf.DescriptorProtos.ServiceDescriptorProto;
import com.google.protobuf.Descriptors.FileDescriptor;
import io.sluice.proto.state.ResolverStateProto;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Stores and peers of any release must stay readable, so a released field, enum value or method never changes. Each is
 * one line of text, and a release keeps the lines that this test writes to {@code target/protobuf.txt}. Names count,
 * because policy files and JSON output spell them.
 */
class ProtobufEvolutionTest {
    private static final List<String> TODAY = new ArrayList<>();

    @BeforeAll
    static void describeEveryProtoFile() throws IOException, ReflectiveOperationException {
        ClassPath classes = ClassPath.from(ProtobufEvolutionTest.class.getClassLoader());
        for (ClassPath.ClassInfo generated : classes.getTopLevelClassesRecursive("io.sluice.proto")) {
            if (generated.getName().endsWith("Proto")) {
                Object file = generated.load().getMethod("getDescriptor").invoke(null);
                TODAY.addAll(describe(((FileDescriptor) file).toProto()));
            }
        }
        Files.write(Path.of("target/protobuf.txt"), TODAY.stream().sorted().toList());
    }

    static List<Path> releases() throws IOException {
        try (Stream<Path> files = Files.list(Path.of("src/test/resources/released"))) {
            return files.filter(file -> file.toString().endsWith(".txt")).toList();
        }
    }

    @ParameterizedTest
    @MethodSource("releases")
    void whatWasReleasedIsUnchanged(Path release) throws IOException {
        List<String> released = Files.readAllLines(release);

        assertThat(released).isNotEmpty();
        assertThat(lost(released, TODAY))
                .as("changed or removed since %s", release)
                .isEmpty();
    }

    @Test
    void aFieldThatIsChangedRemovedOrReusedIsFound() {
        List<Consumer<DescriptorProto.Builder>> changes = List.of(
                message -> message.getFieldBuilder(0).setNumber(99),
                message -> message.getFieldBuilder(0).setType(FieldDescriptorProto.Type.TYPE_BYTES),
                message -> message.getFieldBuilder(0).setLabel(FieldDescriptorProto.Label.LABEL_REPEATED),
                message -> message.getFieldBuilder(0).setName("owner"),
                message -> message.removeField(0));

        assertThat(changes)
                .allSatisfy(change -> assertThat(lostBy(change))
                        .containsExactly("sluice.v1.StoredActor 1 uid LABEL_OPTIONAL TYPE_STRING"));
    }

    @Test
    void aFieldMayBeAdded() {
        assertThat(lostBy(message -> message.addFieldBuilder().setName("owner").setNumber(99)))
                .isEmpty();
    }

    private static List<String> lostBy(Consumer<DescriptorProto.Builder> changeToStoredActor) {
        FileDescriptorProto before = ResolverStateProto.getDescriptor().toProto();
        FileDescriptorProto.Builder after = before.toBuilder();
        after.getMessageTypeBuilderList().stream()
                .filter(message -> message.getName().equals("StoredActor"))
                .forEach(changeToStoredActor);
        return lost(describe(before), describe(after.build()));
    }

    private static List<String> lost(List<String> released, List<String> today) {
        return released.stream().filter(line -> !today.contains(line)).toList();
    }

    private static List<String> describe(FileDescriptorProto file) {
        List<String> lines = new ArrayList<>();
        describe(file.getPackage(), file.getMessageTypeList(), file.getEnumTypeList(), lines);
        for (ServiceDescriptorProto service : file.getServiceList()) {
            for (MethodDescriptorProto method : service.getMethodList()) {
                lines.add("%s.%s %s(%s%s) %s%s"
                        .formatted(
                                file.getPackage(),
                                service.getName(),
                                method.getName(),
                                method.getClientStreaming() ? "stream " : "",
                                method.getInputType(),
                                method.getServerStreaming() ? "stream " : "",
                                method.getOutputType()));
            }
        }
        return lines;
    }

    private static void describe(
            String scope, List<DescriptorProto> messages, List<EnumDescriptorProto> enums, List<String> lines) {
        for (EnumDescriptorProto type : enums) {
            type.getValueList()
                    .forEach(value ->
                            lines.add(scope + "." + type.getName() + " " + value.getNumber() + " " + value.getName()));
        }
        for (DescriptorProto message : messages) {
            String name = scope + "." + message.getName();
            for (FieldDescriptorProto field : message.getFieldList()) {
                // A proto3 `optional` is a oneof of its own.
                String oneof = field.hasOneofIndex()
                        ? " in " + message.getOneofDecl(field.getOneofIndex()).getName()
                        : "";
                String type = field.hasTypeName()
                        ? field.getTypeName()
                        : field.getType().name();
                lines.add("%s %d %s %s %s%s"
                        .formatted(name, field.getNumber(), field.getName(), field.getLabel(), type, oneof));
            }
            describe(name, message.getNestedTypeList(), message.getEnumTypeList(), lines);
        }
    }
}
