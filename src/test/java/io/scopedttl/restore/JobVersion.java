// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.restore;

import io.scopedttl.support.SeededRandom;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** One version of a generated job. A {@link JobMutation} converts it to the next version. */
final class JobVersion {
    static final String BACKEND = "state.backend.type";
    static final String PARALLELISM = "parallelism.default";
    static final String JOB_TTL = "table.exec.state.ttl";
    static final String MINI_BATCH = "table.exec.mini-batch.enabled";

    final List<JobBlock> blocks = new ArrayList<>();
    final Map<String, String> settings = new TreeMap<>();
    String table;
    String valueType = "BIGINT";

    /** True if the column w is projected from the table to the sink. */
    boolean hasExtraColumn;

    /** The sink's primary key, or empty for none. */
    String sinkKey;

    /** True if the first block is also written to a second sink. */
    boolean hasSecondSink;

    JobVersion(SeededRandom random) {
        table = random.chooseOne("ev", "ev", "ev", "ev", "cdc", "ups");
        for (int remaining = random.chooseOne(1, 1, 2, 2, 3); remaining > 0; remaining--) {
            blocks.add(new JobBlock(random, blocks.isEmpty() && table.equals("ev")));
        }
        hasExtraColumn = random.nextBoolean(20);
        sinkKey = random.chooseOne("", "", "k", "id");
        hasSecondSink = random.nextBoolean(20);
        settings.put(BACKEND, random.chooseOne("hashmap", "rocksdb"));
        settings.put(PARALLELISM, random.chooseOne("1", "1", "2"));
        settings.put(JOB_TTL, random.chooseOne("0", "0", "12h"));
        settings.put(MINI_BATCH, String.valueOf(random.nextBoolean(25)));
        settings.put(
                "table.optimizer.distinct-agg.split.enabled",
                String.valueOf(random.nextBoolean(30)));
        if (blocks.stream().anyMatch(block -> block.template == BlockTemplate.TWO_JOINS)) {
            settings.put("table.optimizer.multi-join.enabled", "true");
        }
    }

    List<String> getDefinitions() {
        List<String> statements = new ArrayList<>(ReplayedTables.getTableDefinitions(valueType));
        String input = table;
        String value = "v";
        for (int i = 0; i < blocks.size(); i++) {
            JobBlock block = blocks.get(i);
            statements.addAll(
                    block.createViewDefinitions(
                            "step" + i,
                            input,
                            value,
                            block.template.requiresTimeAttributes(),
                            hasExtraColumn));
            input = "step" + i;
            value = block.alias;
        }
        statements.add(formatSinkDefinition("results", sinkKey));
        statements.add(formatSinkDefinition("audit", ""));
        return statements;
    }

    private String formatSinkDefinition(String name, String key) {
        return "CREATE TABLE %s (id BIGINT, k BIGINT, v BIGINT%s%s) WITH ('connector' = 'blackhole')"
                .formatted(
                        name,
                        hasExtraColumn ? ", w STRING" : "",
                        key.isEmpty() ? "" : ", PRIMARY KEY (" + key + ") NOT ENFORCED");
    }

    List<String> getInserts() {
        String main = formatInsert("results", blocks.size() - 1);
        return hasSecondSink ? List.of(main, formatInsert("audit", 0)) : List.of(main);
    }

    private String formatInsert(String sink, int block) {
        return "INSERT INTO %s SELECT id, k, %s%s FROM step%d"
                .formatted(sink, blocks.get(block).alias, hasExtraColumn ? ", w" : "", block);
    }

    @Override
    public String toString() {
        return settings
                + "\n"
                + String.join(";\n", getDefinitions())
                + ";\n"
                + String.join(";\n", getInserts())
                + ";\n";
    }
}
