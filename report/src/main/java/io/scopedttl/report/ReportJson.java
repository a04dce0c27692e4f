// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.report;

import io.scopedttl.runtime.Retention;
import java.util.Optional;
import org.apache.commons.lang3.StringUtils;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.annotation.JsonAutoDetect.Visibility;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.annotation.JsonInclude;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.annotation.PropertyAccessor;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.core.JsonProcessingException;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.core.util.DefaultIndenter;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.core.util.DefaultPrettyPrinter;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.databind.DeserializationContext;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.databind.DeserializationFeature;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.databind.JsonNode;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.databind.ObjectMapper;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.databind.SerializationFeature;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.databind.deser.std.FromStringDeserializer;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.databind.module.SimpleModule;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.databind.node.ObjectNode;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.databind.ser.std.ToStringSerializer;

/**
 * Serializes and parses reports as JSON. The JSON property names of the model classes define the
 * format.
 */
public final class ReportJson {
    private static final String VERSION_PROPERTY = "formatVersion";
    private static final int CURRENT_VERSION = 1;

    private static final ObjectMapper MAPPER =
            new ObjectMapper()
                    .setVisibility(PropertyAccessor.ALL, Visibility.NONE)
                    .setVisibility(PropertyAccessor.CREATOR, Visibility.ANY)
                    .setSerializationInclusion(JsonInclude.Include.NON_NULL)
                    .enable(SerializationFeature.WRITE_ENUMS_USING_TO_STRING)
                    .enable(DeserializationFeature.READ_ENUMS_USING_TO_STRING)
                    .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
                    .disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES)
                    .registerModule(
                            new SimpleModule()
                                    .addSerializer(Retention.class, ToStringSerializer.instance)
                                    .addDeserializer(Retention.class, new RetentionDeserializer())
                                    .addSerializer(Check.class, ToStringSerializer.instance)
                                    .addDeserializer(Check.class, new CheckDeserializer()));

    private ReportJson() {}

    public static String toJson(Report report) {
        return toVersionedJson(report);
    }

    /** Serializes {@code report}, or a document derived from one, with the format version. */
    public static String toVersionedJson(Object report) {
        ObjectNode tree = MAPPER.createObjectNode().put(VERSION_PROPERTY, CURRENT_VERSION);
        tree.setAll(MAPPER.<ObjectNode>valueToTree(report));
        return formatTree(tree);
    }

    /**
     * Formats {@code tree} with LF line endings on every platform, because users commit these files
     * to version control.
     */
    public static String formatTree(JsonNode tree) {
        DefaultIndenter indenter = new DefaultIndenter("  ", "\n");
        try {
            return MAPPER.writer(new DefaultPrettyPrinter().withObjectIndenter(indenter))
                            .writeValueAsString(tree)
                    + "\n";
        } catch (JsonProcessingException e) {
            throw new IllegalStateException(e);
        }
    }

    public static Report parseReport(String json) {
        try {
            JsonNode tree = MAPPER.readTree(StringUtils.removeStart(json, "\uFEFF"));
            int version = tree.path(VERSION_PROPERTY).asInt();
            if (version < 1) {
                throw new IllegalArgumentException("Not a report: it has no " + VERSION_PROPERTY);
            }
            if (version > CURRENT_VERSION) {
                throw new IllegalArgumentException(
                        "This report has format " + version + ". Read it with a newer scoped-ttl.");
            }
            return MAPPER.treeToValue(tree, Report.class);
        } catch (JsonProcessingException e) {
            throw new IllegalArgumentException("Not a whole report: " + e.getOriginalMessage());
        }
    }

    private static final class CheckDeserializer extends FromStringDeserializer<Check> {
        private static final long serialVersionUID = 1L;

        CheckDeserializer() {
            super(Check.class);
        }

        @Override
        protected Check _deserialize(String code, DeserializationContext context) {
            Optional<Check> check = CheckRegistry.findCheck(code);
            if (check.isEmpty()) {
                throw new IllegalArgumentException(
                        "unknown finding code; expected one of " + CheckRegistry.getChecks());
            }
            return check.get();
        }
    }

    private static final class RetentionDeserializer extends FromStringDeserializer<Retention> {
        private static final long serialVersionUID = 1L;

        RetentionDeserializer() {
            super(Retention.class);
        }

        @Override
        protected Retention _deserialize(String text, DeserializationContext context) {
            return Retention.parse(text);
        }
    }
}
