// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.restore;

import io.scopedttl.support.SeededRandom;
import java.util.List;

/** A modification of a job between two deployments. It may have no effect on a given job. */
enum JobMutation {
    DURATION,
    NO_HINT,
    NEVER,
    HINT_OPTION,
    TWIN_HINT,
    JOB_TTL,
    FILTER_CONSTANT,
    FILTER,
    ALIAS,
    COLUMN,
    COLUMN_TYPE,
    AGGREGATE_CALL,
    /** Changes the function, join type, sort order, limit or window. */
    VARIANT,
    KEY,
    ADDED_OPERATOR,
    REMOVED_OPERATOR,
    SINK,
    SINK_KEY,
    MINI_BATCH,
    PARALLELISM,
    MAX_PARALLELISM,
    BACKEND;

    void applyTo(JobVersion job, SeededRandom random) {
        JobBlock block = random.chooseElement(job.blocks);
        switch (this) {
            case DURATION -> block.duration = random.chooseElement(JobBlock.DURATIONS);
            case NO_HINT -> block.duration = "";
            case NEVER ->
                    block.duration =
                            block.duration.equals(JobBlock.NEVER) ? "'1h'" : JobBlock.NEVER;
            case HINT_OPTION ->
                    block.option = block.option.isEmpty() ? block.chooseHintOption(random) : "";
            case TWIN_HINT -> job.blocks.forEach(other -> other.duplicateDuration = "'5d'");
            case JOB_TTL ->
                    job.settings.put(JobVersion.JOB_TTL, random.chooseOne("0", "12h", "3d"));
            case FILTER_CONSTANT -> block.excludedValue *= 2;
            case FILTER -> block.excludedValue = -block.excludedValue;
            case ALIAS -> block.alias = "amount";
            case COLUMN -> job.hasExtraColumn = !job.hasExtraColumn;
            case COLUMN_TYPE -> job.valueType = random.chooseOne("INT", "BIGINT NOT NULL");
            case AGGREGATE_CALL -> block.hasSecondCall = !block.hasSecondCall;
            case VARIANT -> block.variant = random.chooseElement(block.template.variants);
            case KEY -> block.key = random.chooseElement(JobBlock.KEYS);
            case ADDED_OPERATOR -> job.blocks.add(new JobBlock(random, false));
            case REMOVED_OPERATOR ->
                    job.blocks.removeAll(job.blocks.size() > 1 ? List.of(block) : List.of());
            case SINK -> job.hasSecondSink = !job.hasSecondSink;
            case SINK_KEY -> job.sinkKey = random.chooseOne("", "k", "id");
            case MINI_BATCH ->
                    job.settings.put(JobVersion.MINI_BATCH, random.chooseOne("true", "false"));
            case PARALLELISM ->
                    job.settings.put(JobVersion.PARALLELISM, random.chooseOne("1", "2", "3"));
            case MAX_PARALLELISM ->
                    job.settings.put("pipeline.max-parallelism", random.chooseOne("128", "120"));
            case BACKEND ->
                    job.settings.put(JobVersion.BACKEND, random.chooseOne("hashmap", "rocksdb"));
        }
    }
}
