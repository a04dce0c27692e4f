// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.warehouse;

import io.scopedttl.support.TopicCluster;
import java.time.Duration;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.apache.flink.types.Row;
import org.apache.flink.types.RowKind;

/** Generates the input of the warehouse, in steps of {@link #STEP}, from a fixed seed. */
final class ShopEvents {
    static final Duration STEP = Duration.ofHours(3);
    static final int STEPS_PER_DAY = 8;
    static final LocalDateTime START = LocalDateTime.of(2024, 3, 1, 0, 0);

    private static final int VIEWS_PER_STEP = 200;
    private static final int ORDERS_PER_STEP = 60;
    private static final int VISITOR_COUNT = 1500;
    private static final int INITIAL_PRODUCT_COUNT = 300;
    private static final int CATEGORY_COUNT = 8;

    /** The last change of an order, and its retry, arrive within the declared horizon of 3d. */
    private static final int MAX_CHANGE_DELAY_STEPS = 22;

    private record Event(String topic, Row row) {}

    private final Random random = new Random(1);
    private final Map<Integer, List<Event>> eventsByStep = new HashMap<>();
    private long productCount;
    private long nextId;

    ShopEvents() {
        while (productCount < INITIAL_PRODUCT_COUNT) {
            scheduleProduct(0, productCount++);
        }
    }

    static LocalDateTime getTime(int step) {
        return START.plus(STEP.multipliedBy(step));
    }

    /** Appends the events of {@code step} to their topics. Steps must be written in order. */
    void writeStep(int step, TopicCluster cluster) {
        // A price change retains the category. Most products do not change for the whole test.
        scheduleProduct(step, random.nextLong(productCount));
        if (step % STEPS_PER_DAY == 0) {
            // A new product has a provisional category for its first day.
            scheduleEvent(
                    step, "products", Row.ofKind(RowKind.UPDATE_AFTER, productCount, "new", 1L));
            scheduleProduct(step + STEPS_PER_DAY, productCount);
            scheduleOrder(step, productCount++);
        }
        for (int i = 0; i < VIEWS_PER_STEP; i++) {
            scheduleWithRetry(
                    step,
                    "raw-page-views",
                    Row.of(nextId++, random.nextLong(VISITOR_COUNT), getRandomTime(step)));
        }
        for (int i = 0; i < ORDERS_PER_STEP; i++) {
            scheduleOrder(step, random.nextLong(productCount));
        }
        eventsByStep
                .remove(step)
                .forEach(event -> cluster.getTopic(event.topic()).appendRow(event.row()));
    }

    private void scheduleProduct(int step, long productId) {
        scheduleEvent(
                step,
                "products",
                Row.ofKind(
                        RowKind.UPDATE_AFTER,
                        productId,
                        "category " + productId % CATEGORY_COUNT,
                        random.nextLong(100)));
    }

    /** Schedules an order. One in three is later changed or cancelled. */
    private void scheduleOrder(int step, long productId) {
        long orderId = nextId++;
        LocalDateTime orderedAt = getRandomTime(step);
        scheduleWithRetry(
                step,
                "raw-order-events",
                Row.of(orderId, productId, random.nextLong(1, 500), "open", orderedAt, orderedAt));
        if (random.nextInt(3) == 0) {
            int changeStep = step + 1 + random.nextInt(MAX_CHANGE_DELAY_STEPS);
            String status = random.nextBoolean() ? "changed" : "cancelled";
            scheduleWithRetry(
                    changeStep,
                    "raw-order-events",
                    Row.of(
                            orderId,
                            productId,
                            random.nextLong(1, 500),
                            status,
                            orderedAt,
                            getRandomTime(changeStep)));
        }
    }

    /** Schedules an event, and for one in ten a duplicate in the next step. */
    private void scheduleWithRetry(int step, String topic, Row row) {
        scheduleEvent(step, topic, row);
        if (random.nextInt(10) == 0) {
            scheduleEvent(step + 1, topic, row);
        }
    }

    private void scheduleEvent(int step, String topic, Row row) {
        eventsByStep.computeIfAbsent(step, key -> new ArrayList<>()).add(new Event(topic, row));
    }

    private LocalDateTime getRandomTime(int step) {
        return getTime(step).plusSeconds(random.nextLong(STEP.toSeconds()));
    }
}
