// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.it.programs;

import static org.apache.flink.table.api.Expressions.$;

import io.scopedttl.ScopedTtl;
import java.time.Duration;
import java.util.List;
import org.apache.flink.configuration.PipelineOptions;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.api.Table;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;

/**
 * Runs the {@link ExpiringJob} with the Java API applied to a hinted query, and a DataStream as its
 * sink.
 */
public final class StreamProgram {
    private StreamProgram() {}

    public static void main(String[] args) throws Exception {
        StreamExecutionEnvironment env = StreamExecutionEnvironment.getExecutionEnvironment();
        StreamTableEnvironment tables = StreamTableEnvironment.create(env);
        new ExpiringJob(args[0]).getTableDdls().forEach(tables::executeSql);
        System.out.println("ticks append: " + ScopedTtl.isAppendOnly(tables.from("ticks")));

        Table firstRows = tables.sqlQuery(ExpiringJob.formatFirstRowsQuery(ExpiringJob.SHORT_HINT));
        Table counts =
                ScopedTtl.withRetention(
                        firstRows.groupBy($("k")).select($("k"), $("k").count()),
                        Duration.ofDays(3));
        System.out.println("counts append: " + ScopedTtl.isAppendOnly(counts));
        System.out.println(counts.explain());
        tables.toChangelogStream(counts).print(args[0]);
        System.out.println(
                "jars: "
                        + env.getConfiguration()
                                .getOptional(PipelineOptions.JARS)
                                .orElse(List.of())
                                .size());
        env.execute();
    }
}
