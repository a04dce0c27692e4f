// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.it.programs;

import org.apache.flink.table.api.CompiledPlan;
import org.apache.flink.table.api.EnvironmentSettings;
import org.apache.flink.table.api.TableEnvironment;

/** Explains, compiles and runs the {@link ExpiringJob} in a {@code TableEnvironment}. */
public final class TableProgram {
    private TableProgram() {}

    public static void main(String[] args) throws Exception {
        TableEnvironment tables = TableEnvironment.create(EnvironmentSettings.inStreamingMode());
        new ExpiringJob(args[0]).getTableDdls().forEach(tables::executeSql);
        System.out.println(tables.explainSql(ExpiringJob.formatInsert()));
        CompiledPlan plan = tables.compilePlanSql(ExpiringJob.formatInsert());
        plan.printJsonString();
        plan.execute().await();
    }
}
