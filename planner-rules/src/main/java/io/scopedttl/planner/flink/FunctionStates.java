// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.planner.flink;

import io.scopedttl.runtime.flink.ReflectionAccess;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.flink.api.dag.Transformation;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.table.api.config.ExecutionConfigOptions;
import org.apache.flink.table.planner.delegation.PlannerBase;
import org.apache.flink.table.planner.plan.nodes.exec.ExecNode;
import org.apache.flink.table.planner.plan.nodes.exec.ExecNodeConfig;
import org.apache.flink.table.runtime.operators.process.RuntimeStateInfo;

/** Inspects the states of a process table function. */
public final class FunctionStates {
    private FunctionStates() {}

    /**
     * Returns the names of the states that take the finite retention of the translated {@code
     * node}, because they declare no TTL.
     *
     * <p>Flink's operator gets only the resulting TTLs, and a declared one may equal the retention.
     * So the node is translated again without a retention, and the TTLs are compared.
     */
    public static Set<String> findScopedStateNames(ExecNode<?> node, PlannerBase planner) {
        Configuration config = Configuration.fromMap(planner.getTableConfig().toMap());
        config.addAll(Nodes.getPersistedConfig(node));
        config.set(ExecutionConfigOptions.IDLE_STATE_RETENTION, Duration.ZERO);
        List<RuntimeStateInfo> states = getStates(Transformations.getLastTransformation(node));
        List<RuntimeStateInfo> statesWithoutRetention =
                getStates(
                        ReflectionAccess.invokeMethod(
                                node,
                                "translateToPlanInternal",
                                planner,
                                ExecNodeConfig.ofNodeConfig(config, false)));
        return IntStream.range(0, states.size())
                .filter(i ->
                        states.get(i).getTimeToLive()
                                != statesWithoutRetention.get(i).getTimeToLive())
                .mapToObj(i -> states.get(i).getStateName())
                .collect(Collectors.toSet());
    }

    private static List<RuntimeStateInfo> getStates(Transformation<?> transformation) {
        return ReflectionAccess.readField(
                Transformations.getOperator(transformation), "stateInfos");
    }
}
