// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.model.reference;

import io.scopedttl.model.run.OperatorNode;
import io.scopedttl.model.run.PrivateFields;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.apache.flink.api.java.functions.KeySelector;
import org.apache.flink.streaming.api.operators.SimpleOperatorFactory;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.types.logical.RowType;

/** Parses an operator's EXPLAIN description, which specifies what the operator computes. */
record OperatorDescription(OperatorNode node) {
    /** Returns the text in the brackets of {@code name=[...]}, or an empty string. */
    String getAttribute(String name) {
        Matcher value =
                Pattern.compile("\\b" + name + "=\\[(.*?)](, \\w+=\\[|\\)$)")
                        .matcher(node.description());
        return value.find() ? value.group(1) : "";
    }

    /** Returns the attribute {@code name}, split at the commas outside parentheses. */
    List<String> getAttributeList(String name) {
        String items = getAttribute(name);
        return items.isEmpty() ? List.of() : List.of(items.split(", (?![^(]*\\))"));
    }

    /**
     * Returns the index of the input column that begins each item of the attribute {@code name}.
     */
    int[] getColumnIndexes(String name) {
        return getAttributeList(name).stream()
                .mapToInt(item -> getColumnIndex(item.split(" ")[0]))
                .toArray();
    }

    int getColumnIndex(String name) {
        int index = node.getInput(0).rowType().getFieldIndex(name);
        if (index < 0) {
            throw new IllegalStateException(
                    name + " is not in " + node.getInput(0).rowType() + ", the input of " + node);
        }
        return index;
    }

    /**
     * Returns the columns of a key, by applying {@code keySelector} to a row whose numeric fields
     * hold their own indexes.
     */
    @SuppressWarnings("unchecked")
    int[] findKeyColumns(Object keySelector, int inputIndex) {
        RowType type = node.getInput(inputIndex).rowType();
        GenericRowData probe = new GenericRowData(type.getFieldCount());
        for (int i = 0; i < type.getFieldCount(); i++) {
            switch (type.getTypeAt(i).getTypeRoot()) {
                case BIGINT -> probe.setField(i, (long) i);
                case INTEGER -> probe.setField(i, i);
                case BOOLEAN -> probe.setField(i, true);
                case TIMESTAMP_WITH_LOCAL_TIME_ZONE ->
                        probe.setField(i, TimestampData.fromEpochMillis(i));
                default -> probe.setField(i, null);
            }
        }
        try {
            RowData key = ((KeySelector<RowData, RowData>) keySelector).getKey(probe);
            return IntStream.range(0, key.getArity()).map(i -> (int) key.getLong(i)).toArray();
        } catch (Exception e) {
            throw new IllegalStateException(e);
        }
    }

    int[] getStateKeyColumns(int inputIndex) {
        if (node.getName().matches("GroupAggregate|Rank")) {
            return getColumnIndexes(node.getName().equals("Rank") ? "partitionBy" : "groupBy");
        }
        return findKeyColumns(node.vertex().getStatePartitioners()[inputIndex], inputIndex);
    }

    /**
     * Reads the operator's field {@code name} by reflection. The node must belong to a plan without
     * hints.
     */
    Object readOperatorField(String name) {
        Object factory = node.vertex().getOperatorFactory();
        return PrivateFields.readField(
                factory instanceof SimpleOperatorFactory<?> simple ? simple.getOperator() : factory,
                name);
    }
}
