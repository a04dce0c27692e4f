// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.report;

import io.scopedttl.kind.OperatorCategory;
import io.scopedttl.position.SourcePosition;
import io.scopedttl.runtime.Retention;
import java.util.ArrayList;
import java.util.List;

/**
 * Builds a job for tests. The operator with ID n is on line n + 1, and its hint in column 8 of that
 * line.
 */
public final class JobBuilder {
    final List<Fragment> fragments = new ArrayList<>();
    private final List<OperatorBuilder> operators = new ArrayList<>();
    private String flinkVersion = "2.3";
    private String backend = "hashmap";

    public JobBuilder() {
        fragments.add(
                new Fragment(
                        0,
                        Retention.NEVER,
                        Fragment.Origin.DEFAULT,
                        SourcePosition.UNKNOWN,
                        false));
    }

    public static SourcePosition atLine(int line) {
        return new SourcePosition("job.sql", line, 1, null);
    }

    public JobBuilder withJobTtl(String retention) {
        fragments.set(
                0,
                new Fragment(
                        0,
                        Retention.parse(retention),
                        Fragment.Origin.JOB_SETTING,
                        SourcePosition.UNKNOWN,
                        false));
        return this;
    }

    public JobBuilder withEnvironment(String newFlinkVersion, String newBackend) {
        flinkVersion = newFlinkVersion;
        backend = newBackend;
        return this;
    }

    /** Adds the fragment of a hint on {@code line}, and returns its ID. */
    public int addScope(String retention, int line) {
        SourcePosition position = new SourcePosition("job.sql", line, 8, null);
        fragments.add(
                new Fragment(
                        fragments.size(),
                        Retention.parse(retention),
                        Fragment.Origin.HINT,
                        position,
                        false));
        return fragments.size() - 1;
    }

    public OperatorBuilder addSource(String table) {
        return addOperator("TableSourceScan", OperatorCategory.SOURCE)
                .withTable(table)
                .withOutput(Operator.OutputMode.APPENDS);
    }

    /** Adds a source that can retract a row at any time. */
    public OperatorBuilder addChangelogSource(String table) {
        return addSource(table).withOutput(Operator.OutputMode.DELETES);
    }

    public OperatorBuilder addAggregate(OperatorBuilder input) {
        return addOperator("GroupAggregate", OperatorCategory.AGGREGATE, input);
    }

    public OperatorBuilder addJoin(OperatorBuilder... inputs) {
        return addOperator("Join", OperatorCategory.JOIN, inputs);
    }

    public OperatorBuilder addSink(String table, OperatorBuilder input) {
        return addOperator("Sink", OperatorCategory.SINK, input).withTable(table);
    }

    /** Adds an updating operator that has one state for each input. */
    public OperatorBuilder addOperator(
            String name, OperatorCategory category, OperatorBuilder... inputs) {
        OperatorBuilder operator =
                new OperatorBuilder(this, operators.size(), name, category, List.of(inputs));
        operators.add(operator);
        return operator;
    }

    public Job buildJob() {
        return new Job(
                atLine(1),
                false,
                fragments,
                operators.stream().map(OperatorBuilder::buildOperator).toList(),
                flinkVersion,
                backend,
                null);
    }

    public Report buildReport() {
        return new Report(List.of(buildJob()), List.of(), List.of());
    }
}
