// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.cli.html;

import static io.scopedttl.cli.advice.TestJobs.createOperator;
import static org.assertj.core.api.Assertions.assertThat;

import io.scopedttl.cli.advice.TestJobs;
import io.scopedttl.report.Job;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class JobLayoutTest {

    @Test
    void alignsDeepestInputWithConsumer() {
        Job job = createJob(List.of(List.of(), List.of(0), List.of(), List.of(1, 2)));
        assertThat(formatCells(job)).containsExactly("0:0", "1:0", "1:1", "2:0");
    }

    @Test
    void assignsSeparateColumnsToIndependentSinks() {
        Job job = createJob(List.of(List.of(), List.of(0), List.of(), List.of(2)));
        assertThat(formatCells(job)).containsExactly("0:0", "1:0", "0:1", "1:1");
    }

    @Test
    void wrapsChainOnlyBelowReadableScale() {
        assertThat(formatCells(createChain(13))).endsWith("12:0");
        assertThat(formatCells(createChain(14))).doesNotHaveDuplicates().endsWith("6:1");
    }

    private static Job createChain(int length) {
        return createJob(
                IntStream.range(0, length)
                        .mapToObj(id -> id == 0 ? List.<Integer>of() : List.of(id - 1))
                        .toList());
    }

    private static Job createJob(List<List<Integer>> inputIds) {
        return TestJobs.createJob(
                "1h",
                IntStream.range(0, inputIds.size())
                        .mapToObj(id -> createOperator(id, inputIds.get(id), List.of()))
                        .toList());
    }

    /** Returns {@code row:column} for each operator. */
    private static List<String> formatCells(Job job) {
        JobLayout layout = JobLayout.of(job);
        return job.getOperators().stream()
                .map(operator -> layout.getRow(operator) + ":" + layout.getColumn(operator))
                .toList();
    }
}
