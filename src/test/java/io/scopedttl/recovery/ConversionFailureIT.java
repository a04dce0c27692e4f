// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.recovery;

import static org.assertj.core.api.Assertions.assertThat;

import io.scopedttl.support.ClockedBackend.BackendType;
import io.scopedttl.support.ClockedJob;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.StreamSupport;
import org.apache.flink.table.api.dataview.ListView;
import org.apache.flink.table.api.dataview.MapView;
import org.apache.flink.table.functions.AggregateFunction;
import org.apache.flink.util.function.FunctionUtils;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Verifies that a job which fails during a conversion from never restarts with all its state. */
@Timeout(120)
public class ConversionFailureIT {
    private static final int KEY_COUNT = 100;

    /** The number of elements that conversions process before the one that fails. */
    private static final AtomicInteger REMAINING_ELEMENT_COUNT = new AtomicInteger();

    /**
     * An element of a view. A conversion deserializes it to find its end in a RocksDB list, and
     * hashes it as the key of a map on the heap.
     */
    public static final class Element {
        public int value;

        public Element() {
            failIfDue();
        }

        private static void failIfDue() {
            boolean isConverting =
                    StackWalker.getInstance()
                            .walk(frames ->
                                    frames.anyMatch(
                                            frame -> frame.getMethodName().equals("copyEntries")));
            if (isConverting && REMAINING_ELEMENT_COUNT.getAndDecrement() == 0) {
                throw new IllegalStateException("Injected failure during a conversion");
            }
        }

        @Override
        public boolean equals(Object other) {
            return other instanceof Element element && element.value == value;
        }

        @Override
        public int hashCode() {
            failIfDue();
            return value;
        }
    }

    /** The accumulator. */
    public static final class Views {
        public ListView<Element> list = new ListView<>();
        public MapView<Element, Boolean> map = new MapView<>();
    }

    /** Returns the number of values and of distinct values, formatted like {@code 3/2}. */
    public static final class ViewSizes extends AggregateFunction<String, Views> {
        private static final long serialVersionUID = 1L;

        @Override
        public Views createAccumulator() {
            return new Views();
        }

        public void accumulate(Views views, Integer value) throws Exception {
            Element element = new Element();
            element.value = value;
            views.list.add(element);
            views.map.put(element, true);
        }

        @Override
        public String getValue(Views views) {
            return FunctionUtils.uncheckedSupplier(() ->
                            countElements(views.list.get()) + "/" + countElements(views.map.keys()))
                    .get();
        }

        private static long countElements(Iterable<?> elements) {
            return StreamSupport.stream(elements.spliterator(), false).count();
        }
    }

    @ParameterizedTest
    @EnumSource
    void restartsFromSameSavepoint(BackendType backend, @TempDir Path savepoints) throws Exception {
        try (ClockedJob job = new ClockedJob(backend)) {
            startQuery(job, "0");
            insertForEachKey(job, 1);
            insertForEachKey(job, 2);
            job.stopWithSavepoint(savepoints)
                    .setOption("parallelism.default", "2")
                    .setOption("restart-strategy.type", "fixed-delay")
                    .setOption("restart-strategy.fixed-delay.attempts", "1")
                    .setOption("restart-strategy.fixed-delay.delay", "0 s");

            // Each subtask has about KEY_COUNT elements in each view.
            REMAINING_ELEMENT_COUNT.set(KEY_COUNT / 2);
            startQuery(job, "1h");
            assertThat(REMAINING_ELEMENT_COUNT).hasNegativeValue();

            job.drainAndAdvanceClock(Duration.ofMinutes(59));
            insertForEachKey(job, 2);
            assertThat(job.collectTable())
                    .hasSize(KEY_COUNT)
                    .allMatch(row -> row.endsWith(", 3, 3/2"));

            job.drainAndAdvanceClock(Duration.ofMinutes(90)).insertRow("ev", 0, "k0", 2);
            assertThat(job.collectTable()).hasSize(KEY_COUNT + 1).contains("k0, 1, 1/1");
        }
    }

    private static void startQuery(ClockedJob job, String ttl) throws Exception {
        job.startQuery(tables -> {
            tables.createTemporarySystemFunction("view_sizes", ViewSizes.class);
            return tables.sqlQuery(
                    "SELECT /*+ STATE_TTL('%s') */ k, COUNT(*), view_sizes(v) FROM ev GROUP BY k"
                            .formatted(ttl));
        });
    }

    private static void insertForEachKey(ClockedJob job, int value) {
        for (int key = 0; key < KEY_COUNT; key++) {
            job.insertRow("ev", 0, "k" + key, value);
        }
    }
}
