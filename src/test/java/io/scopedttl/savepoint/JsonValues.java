// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.savepoint;

import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.Map;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.core.JsonFactory;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.core.JsonParser;

/** Flattens JSON, so that a comparison can allow for properties that a later format adds. */
final class JsonValues {
    private JsonValues() {}

    /** Returns the text of each scalar in {@code json}, by its JSON pointer. */
    static Map<String, String> flattenJson(String json) throws IOException {
        Map<String, String> values = new LinkedHashMap<>();
        try (JsonParser parser = new JsonFactory().createParser(json)) {
            while (parser.nextToken() != null) {
                if (parser.currentToken().isScalarValue()) {
                    values.put(
                            parser.getParsingContext().pathAsPointer().toString(),
                            parser.getText());
                }
            }
        }
        return values;
    }
}
