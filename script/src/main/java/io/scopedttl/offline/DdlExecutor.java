// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.offline;

import static java.util.stream.Collectors.toList;
import static java.util.stream.Collectors.toSet;

import io.scopedttl.report.StubbedTable;
import io.scopedttl.script.flink.TableApiAccessor;
import java.io.File;
import java.net.URI;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.apache.flink.table.api.internal.TableEnvironmentInternal;
import org.apache.flink.table.catalog.CatalogDatabaseImpl;
import org.apache.flink.table.catalog.CatalogFunction;
import org.apache.flink.table.catalog.CatalogFunctionImpl;
import org.apache.flink.table.factories.ModuleFactory;
import org.apache.flink.table.module.ModuleEntry;
import org.apache.flink.table.operations.CreateTableASOperation;
import org.apache.flink.table.operations.LoadModuleOperation;
import org.apache.flink.table.operations.Operation;
import org.apache.flink.table.operations.ReplaceTableAsOperation;
import org.apache.flink.table.operations.UseDatabaseOperation;
import org.apache.flink.table.operations.UseModulesOperation;
import org.apache.flink.table.operations.UseOperation;
import org.apache.flink.table.operations.command.AddJarOperation;
import org.apache.flink.table.operations.ddl.AlterOperation;
import org.apache.flink.table.operations.ddl.CreateCatalogFunctionOperation;
import org.apache.flink.table.operations.ddl.CreateCatalogOperation;
import org.apache.flink.table.operations.ddl.CreateDatabaseOperation;
import org.apache.flink.table.operations.ddl.CreateOperation;
import org.apache.flink.table.operations.ddl.CreateTableOperation;
import org.apache.flink.table.operations.ddl.CreateTempSystemFunctionOperation;
import org.apache.flink.table.operations.ddl.CreateViewOperation;
import org.apache.flink.table.operations.ddl.DropOperation;
import org.apache.flink.table.operations.ddl.DropTableOperation;

/**
 * Executes a script's DDL statements in memory, without opening a real catalog or downloading a
 * jar.
 */
final class DdlExecutor {
    private static final String STUB_MODULE_NAME = "scoped-ttl-stand-ins";

    private final Supplier<? extends TableEnvironmentInternal> tableEnvironment;
    private final Map<String, String> catalogTypes = new HashMap<>();
    private final StubConnectorFactory stubFactory = new StubConnectorFactory(catalogTypes);

    DdlExecutor(Supplier<? extends TableEnvironmentInternal> tableEnvironment) {
        this.tableEnvironment = tableEnvironment;
        tableEnvironment.get().loadModule(STUB_MODULE_NAME, stubFactory);
    }

    List<StubbedTable> getStubs() {
        return stubFactory.getStubs();
    }

    /** Executes {@code operation} if it is DDL, and ignores it otherwise. */
    void executeDdl(Operation operation) {
        if (operation instanceof CreateCatalogOperation) {
            createCatalog((CreateCatalogOperation) operation);
        } else if (operation instanceof AddJarOperation) {
            if (isLocalFile(((AddJarOperation) operation).getPath())) {
                tableEnvironment.get().executeInternal(operation);
            }
        } else if (operation instanceof CreateCatalogFunctionOperation) {
            CreateCatalogFunctionOperation create = (CreateCatalogFunctionOperation) operation;
            tableEnvironment
                    .get()
                    .executeInternal(
                            new CreateCatalogFunctionOperation(
                                    create.getFunctionIdentifier(),
                                    withLocalJars(create.getCatalogFunction()),
                                    create.isIgnoreIfExists(),
                                    create.isTemporary()));
        } else if (operation instanceof CreateTempSystemFunctionOperation) {
            CreateTempSystemFunctionOperation create =
                    (CreateTempSystemFunctionOperation) operation;
            TableApiAccessor.setFunction(create, withLocalJars(create.getCatalogFunction()));
            tableEnvironment.get().executeInternal(create);
        } else if (operation instanceof UseModulesOperation) {
            useModules(((UseModulesOperation) operation).getModuleNames());
        } else if (operation instanceof LoadModuleOperation) {
            loadModule((LoadModuleOperation) operation);
        } else if (isInMemoryDdl(operation)) {
            findDatabasePath(operation).ifPresent(this::createDatabaseIfMissing);
            tableEnvironment.get().executeInternal(operation);
        }
    }

    private static boolean isInMemoryDdl(Operation operation) {
        // ALTER CATALOG would open the real catalog, and ALTER MATERIALIZED TABLE would need a
        // scheduler.
        boolean needsExternalSystem =
                StringUtils.startsWithAny(
                        operation.getClass().getSimpleName(),
                        "AlterCatalogOptions",
                        "AlterCatalogReset",
                        "AlterCatalogComment",
                        "AlterMaterialized");
        return !needsExternalSystem
                && (operation instanceof CreateOperation
                        || operation instanceof AlterOperation
                        || operation instanceof DropOperation
                        || operation instanceof UseOperation);
    }

    /**
     * For CREATE TABLE AS or REPLACE TABLE AS, creates the table and returns the insert into it.
     * Returns any other {@code statement} unchanged.
     */
    Operation createTargetTable(Operation statement) {
        if (statement instanceof CreateTableASOperation) {
            executeDdl(((CreateTableASOperation) statement).getCreateTableOperation());
            return ((CreateTableASOperation) statement)
                    .toSinkModifyOperation(tableEnvironment.get().getCatalogManager());
        }
        if (statement instanceof ReplaceTableAsOperation) {
            CreateTableOperation create =
                    ((ReplaceTableAsOperation) statement).getCreateTableOperation();
            executeDdl(new DropTableOperation(create.getTableIdentifier(), true, false));
            executeDdl(create);
            return ((ReplaceTableAsOperation) statement)
                    .toSinkModifyOperation(tableEnvironment.get().getCatalogManager());
        }
        return statement;
    }

    /**
     * Registers a stub catalog. An existing catalog of that name is kept, because an init script
     * may have created tables in it.
     */
    private void createCatalog(CreateCatalogOperation create) {
        String name = create.getCatalogName();
        Map<String, String> options = create.getProperties();
        if (tableEnvironment.get().getCatalog(name).isEmpty()) {
            catalogTypes.put(name, options.getOrDefault("type", ""));
            tableEnvironment
                    .get()
                    .getCatalogManager()
                    .registerCatalog(name, new StubCatalog(name, options));
        }
    }

    private static Optional<List<String>> findDatabasePath(Operation operation) {
        if (operation instanceof UseDatabaseOperation) {
            return Optional.of(
                    List.of(
                            ((UseDatabaseOperation) operation).getCatalogName(),
                            ((UseDatabaseOperation) operation).getDatabaseName()));
        } else if (operation instanceof CreateTableOperation) {
            return Optional.of(((CreateTableOperation) operation).getTableIdentifier().toList());
        } else if (operation instanceof CreateViewOperation) {
            return Optional.of(((CreateViewOperation) operation).getViewIdentifier().toList());
        }
        return Optional.empty();
    }

    /**
     * Creates a missing database in a stub catalog, because the real catalog has databases that the
     * script does not create.
     */
    private void createDatabaseIfMissing(List<String> path) {
        if (catalogTypes.containsKey(path.get(0))) {
            tableEnvironment
                    .get()
                    .executeInternal(
                            new CreateDatabaseOperation(
                                    path.get(0),
                                    path.get(1),
                                    new CatalogDatabaseImpl(Map.of(), null),
                                    true));
        }
    }

    private void loadModule(LoadModuleOperation load) {
        if (StubConnectorFactory.isFactoryAvailable(
                ModuleFactory.class,
                load.getModuleName(),
                Thread.currentThread().getContextClassLoader())) {
            tableEnvironment.get().executeInternal(load);
        }
    }

    private void useModules(List<String> names) {
        Set<String> loaded =
                Arrays.stream(tableEnvironment.get().listFullModules())
                        .map(ModuleEntry::name)
                        .collect(toSet());
        tableEnvironment
                .get()
                .useModules(
                        Stream.concat(
                                        Stream.of(STUB_MODULE_NAME),
                                        names.stream().filter(loaded::contains))
                                .toArray(String[]::new));
    }

    private static CatalogFunction withLocalJars(CatalogFunction function) {
        return new CatalogFunctionImpl(
                function.getClassName(),
                function.getFunctionLanguage(),
                function.getFunctionResources().stream()
                        .filter(jar -> isLocalFile(jar.getUri()))
                        .collect(toList()));
    }

    private static boolean isLocalFile(String jar) {
        URI uri = new org.apache.flink.core.fs.Path(jar).toUri();
        return (uri.getScheme() == null || uri.getScheme().equals("file"))
                && new File(uri.getPath()).isFile();
    }
}
