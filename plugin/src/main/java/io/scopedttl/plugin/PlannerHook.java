// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.plugin;

import io.scopedttl.spi.OptionlessFactory;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.table.delegation.Executor;
import org.apache.flink.table.delegation.ExecutorFactory;

/**
 * The service-loader entry point.
 *
 * <p>Flink loads the planner factory named "default" from the context class loader, and rejects a
 * duplicate. Immediately before that, every entry point calls {@code factoryIdentifier} on each
 * executor factory. This factory is never selected; it uses that call to install the class loader
 * that supplies scoped-ttl's planner factory.
 */
public final class PlannerHook implements ExecutorFactory, OptionlessFactory {
    @Override
    public String factoryIdentifier() {
        PlannerLookupLoader.installOnCurrentThread();
        return "scoped-ttl";
    }

    @Override
    public Executor create(Configuration configuration) {
        throw new UnsupportedOperationException(
                "The executor factory 'scoped-ttl' cannot create an executor");
    }
}
