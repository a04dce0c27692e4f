// SPDX-License-Identifier: Apache-2.0
package io.scopedttl;

import static com.tngtech.archunit.base.DescribedPredicate.describe;
import static com.tngtech.archunit.base.DescribedPredicate.not;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.belongToAnyOf;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAnyPackage;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.base.DescribedPredicate;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import io.scopedttl.report.Report;
import io.scopedttl.runtime.Epochs;
import io.scopedttl.runtime.Retention;
import io.scopedttl.runtime.ScopedTtlOptions;
import io.scopedttl.runtime.flink.ReflectionAccess;
import java.lang.reflect.Field;
import org.junit.jupiter.api.Test;

/** Enforces the dependency rules between the packages of the jar. */
class ArchitectureTest {
    /**
     * Imported by package, because the modules are separate directories before Maven packages them.
     */
    private static final JavaClasses MAIN_CLASSES =
            new ClassFileImporter()
                    .withImportOption(location ->
                            !location.contains("/test-classes/")
                                    && !location.contains("-tests.jar"))
                    .importPackagesOf(ScopedTtl.class);

    /** The classes of core/ that share their package with the runtime's. */
    private static final DescribedPredicate<JavaClass> CORE_CLASSES =
            belongToAnyOf(Epochs.class, Retention.class, ScopedTtlOptions.class);

    @Test
    void forbidsPackageCycles() {
        slices().matching("io.(**)").should().beFreeOfCycles().check(MAIN_CLASSES);
    }

    @Test
    void keepsParserAndReportIndependentOfRuntimeAndPlanner() {
        noClasses()
                .that()
                .resideInAnyPackage("io.scopedttl.parser..", "io.scopedttl.report..")
                .should()
                .dependOnClassesThat(
                        resideInAnyPackage("io.scopedttl.runtime..", "io.scopedttl.planner..")
                                .and(not(CORE_CLASSES)))
                .check(MAIN_CLASSES);
    }

    /**
     * In a distribution, Flink's planner is in an isolated class loader that other classes cannot
     * access.
     */
    @Test
    void restrictsCalciteDependencyToPlanner() {
        noClasses()
                .that()
                .resideOutsideOfPackage("io.scopedttl.planner..")
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage("org.apache.calcite..", "org.apache.flink.table.planner..")
                .check(MAIN_CLASSES);
    }

    @Test
    void keepsReportModelOutOfPlannerDecisions() {
        noClasses()
                .that()
                .resideInAPackage("io.scopedttl.planner..")
                .and()
                .resideOutsideOfPackage("io.scopedttl.planner.report")
                .should()
                .dependOnClassesThat(
                        resideInAnyPackage("io.scopedttl.report..")
                                .and(not(belongToAnyOf(Report.class))))
                .check(MAIN_CLASSES);
    }

    @Test
    void keepsSamplingAndRestoreOutOfStrategies() {
        noClasses()
                .that()
                .resideInAPackage("io.scopedttl.runtime.strategy")
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage("io.scopedttl.runtime.sample..", "io.scopedttl.runtime.restore")
                .check(MAIN_CLASSES);
    }

    @Test
    void restrictsReflectionToFlinkPackages() {
        noClasses()
                .that()
                .resideOutsideOfPackages(
                        "io.scopedttl.planner.flink",
                        "io.scopedttl.script.flink",
                        "io.scopedttl.runtime.flink")
                .should()
                .dependOnClassesThat(
                        resideInAnyPackage("org.apache.commons.lang3.reflect")
                                .or(belongToAnyOf(Field.class)))
                .orShould()
                .callMethodWhere(
                        describe(
                                "reaches into Flink",
                                call ->
                                        call.getTargetOwner().isEquivalentTo(ReflectionAccess.class)
                                                && !call.getName()
                                                        .equals("createUnsupportedVersionError")))
                .check(MAIN_CLASSES);
    }
}
