// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.time;

import java.io.Serializable;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.apache.flink.api.common.functions.DefaultOpenContext;
import org.apache.flink.api.common.functions.RuntimeContext;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.runtime.generated.GeneratedWatermarkGenerator;
import org.apache.flink.table.runtime.generated.WatermarkGenerator;
import org.jspecify.annotations.Nullable;

/** Extracts the event time of a row, or returns {@link EventTime#EARLIEST} if it has none. */
public abstract class RowTimeExtractor implements Serializable {
    private static final long serialVersionUID = 1L;
    private static final int PRECISION = 3;

    /** Reads the record's timestamp, in which upstream operators have propagated the row's time. */
    public static final RowTimeExtractor RECORD_TIMESTAMP = new RecordTimestampExtractor();

    public static RowTimeExtractor fromColumn(int columnIndex) {
        return new ColumnExtractor(columnIndex);
    }

    /**
     * Creates an extractor for a source that generates its own watermarks from a column that is
     * computed downstream of it.
     */
    public static RowTimeExtractor fromExpression(GeneratedWatermarkGenerator expression) {
        return new ExpressionExtractor(expression);
    }

    /**
     * Returns the extractors for the rows of a union of {@code inputs}. If one input has a time
     * column, all have. Returns empty if one input's expression would be evaluated on another
     * input's rows.
     */
    public static Optional<Set<RowTimeExtractor>> mergeExtractors(
            List<Set<RowTimeExtractor>> inputs) {
        Set<RowTimeExtractor> extractors = new HashSet<>();
        inputs.forEach(extractors::addAll);
        if (inputs.stream().allMatch(extractors::equals)) {
            return Optional.of(extractors);
        }
        return extractors.stream().filter(ColumnExtractor.class::isInstance).findAny().map(Set::of);
    }

    static long readTimestamp(RowData row, int columnIndex) {
        return row.isNullAt(columnIndex)
                ? EventTime.EARLIEST
                : row.getTimestamp(columnIndex, PRECISION).getMillisecond();
    }

    void open(RuntimeContext context) throws Exception {}

    abstract long extractTimestamp(StreamRecord<RowData> record) throws Exception;

    void close() throws Exception {}

    private static final class RecordTimestampExtractor extends RowTimeExtractor {
        private static final long serialVersionUID = 1L;

        @Override
        long extractTimestamp(StreamRecord<RowData> record) {
            return record.hasTimestamp() ? record.getTimestamp() : EventTime.EARLIEST;
        }
    }

    private static final class ColumnExtractor extends RowTimeExtractor {
        private static final long serialVersionUID = 1L;

        private final int columnIndex;

        ColumnExtractor(int columnIndex) {
            this.columnIndex = columnIndex;
        }

        @Override
        long extractTimestamp(StreamRecord<RowData> record) {
            return readTimestamp(record.getValue(), columnIndex);
        }
    }

    private static final class ExpressionExtractor extends RowTimeExtractor {
        private static final long serialVersionUID = 1L;

        private final GeneratedWatermarkGenerator generatedCode;
        private transient @Nullable WatermarkGenerator expression;

        ExpressionExtractor(GeneratedWatermarkGenerator generatedCode) {
            this.generatedCode = generatedCode;
        }

        @Override
        void open(RuntimeContext context) throws Exception {
            WatermarkGenerator generator =
                    generatedCode.newInstance(context.getUserCodeClassLoader());
            generator.setRuntimeContext(context);
            generator.open(DefaultOpenContext.INSTANCE);
            expression = generator;
        }

        @Override
        long extractTimestamp(StreamRecord<RowData> record) throws Exception {
            Long time = Objects.requireNonNull(expression).currentWatermark(record.getValue());
            return time == null ? EventTime.EARLIEST : time;
        }

        @Override
        void close() throws Exception {
            if (expression != null) {
                expression.close();
            }
        }
    }
}
