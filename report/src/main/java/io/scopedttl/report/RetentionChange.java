// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.report;

import io.scopedttl.runtime.Retention;
import org.jspecify.annotations.Nullable;

/**
 * A retention change that would resolve one finding, regardless of its effect on the rest of the
 * job.
 */
public final class RetentionChange {
    private final HintSite site;
    private final @Nullable String alias;
    private final Retention retention;
    private final boolean required;

    public RetentionChange(
            HintSite site, @Nullable String alias, Retention retention, boolean required) {
        this.site = site;
        this.alias = alias;
        this.retention = retention;
        this.required = required;
    }

    public HintSite getSite() {
        return site;
    }

    /**
     * Returns the keyed hint name of the input to change, or null if the change applies to the
     * entire scope.
     */
    public @Nullable String getAlias() {
        return alias;
    }

    public Retention getRetention() {
        return retention;
    }

    /**
     * Returns true if a correct result requires at least this retention. A required change takes
     * precedence over an optional one.
     */
    public boolean isRequired() {
        return required;
    }
}
