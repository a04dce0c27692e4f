// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.spi;

import java.util.Set;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.table.factories.Factory;

/** A factory that takes no options. */
public interface OptionlessFactory extends Factory {
    @Override
    default Set<ConfigOption<?>> requiredOptions() {
        return Set.of();
    }

    @Override
    default Set<ConfigOption<?>> optionalOptions() {
        return Set.of();
    }
}
