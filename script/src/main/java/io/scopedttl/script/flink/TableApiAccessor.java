// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.script.flink;

import io.scopedttl.runtime.flink.ReflectionAccess;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.api.bridge.internal.AbstractStreamTableEnvironmentImpl;
import org.apache.flink.table.api.bridge.java.internal.StreamTableEnvironmentImpl;
import org.apache.flink.table.api.internal.StatementSetImpl;
import org.apache.flink.table.api.internal.TableEnvironmentImpl;
import org.apache.flink.table.catalog.CatalogFunction;
import org.apache.flink.table.catalog.FunctionCatalog;
import org.apache.flink.table.delegation.Executor;
import org.apache.flink.table.delegation.Planner;
import org.apache.flink.table.factories.PlannerFactoryUtil;
import org.apache.flink.table.module.ModuleManager;
import org.apache.flink.table.operations.ddl.CreateTempSystemFunctionOperation;
import org.apache.flink.table.resource.ResourceManager;

/** Reads and writes the private fields of Flink's Table API. */
public final class TableApiAccessor {
    private TableApiAccessor() {}

    public static TableEnvironmentImpl getTableEnvironment(StatementSetImpl<?> statementSet) {
        return ReflectionAccess.readField(statementSet, "tableEnvironment");
    }

    public static void setFunction(
            CreateTempSystemFunctionOperation createOperation, CatalogFunction function) {
        ReflectionAccess.writeField(createOperation, "catalogFunction", function);
    }

    /** Returns the user class loader, which includes the jars that the script has added. */
    public static ClassLoader getUserClassLoader(TableEnvironmentImpl tableEnvironment) {
        return getResourceManager(tableEnvironment).getUserClassLoader();
    }

    private static ResourceManager getResourceManager(TableEnvironmentImpl tableEnvironment) {
        return ReflectionAccess.readField(tableEnvironment, "resourceManager");
    }

    /**
     * Creates a table environment with the catalogs, functions and jars of {@code previous}, and a
     * new planner.
     */
    public static TableEnvironmentImpl recreateEnvironment(
            TableEnvironmentImpl previous,
            StreamExecutionEnvironment executionEnvironment,
            boolean streaming) {
        ResourceManager resourceManager = getResourceManager(previous);
        ModuleManager modules = ReflectionAccess.readField(previous, "moduleManager");
        FunctionCatalog functions = ReflectionAccess.readField(previous, "functionCatalog");
        Executor executor =
                AbstractStreamTableEnvironmentImpl.lookupExecutor(
                        resourceManager.getUserClassLoader(), executionEnvironment);
        Planner planner =
                PlannerFactoryUtil.createPlanner(
                        executor,
                        previous.getConfig(),
                        resourceManager.getUserClassLoader(),
                        modules,
                        previous.getCatalogManager(),
                        functions);
        return new StreamTableEnvironmentImpl(
                previous.getCatalogManager(),
                modules,
                resourceManager,
                functions,
                previous.getConfig(),
                executionEnvironment,
                planner,
                executor,
                streaming);
    }
}
