// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.planner.scope;

import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.Optional;
import java.util.Set;

/** The scopes and query blocks of a statement, including those that produce no operator. */
public final class MarkerInventory {
    private final Set<Scope> scopes = new LinkedHashSet<>();
    private final Set<QueryBlock> blocks = new LinkedHashSet<>();

    private final Set<QueryBlock> blocksWithAppliedKeyedHints = new HashSet<>();
    private boolean hasSettings;

    /** Records that the statement reads a table or view that has a table-ttl setting. */
    public void recordSetting() {
        hasSettings = true;
    }

    /** Records that each keyed hint of {@code block} applies to an input of RETRACT_ON_EXPIRY. */
    public void recordAppliedKeyedHints(QueryBlock block) {
        blocksWithAppliedKeyedHints.add(block);
    }

    public boolean hasAppliedKeyedHints(QueryBlock block) {
        return blocksWithAppliedKeyedHints.contains(block);
    }

    void addMarker(ScopeMarker marker) {
        hasSettings |= marker.getViewSetting() != null;
        Optional.ofNullable(marker.getScope()).ifPresent(scopes::add);
        Optional.ofNullable(marker.getBlock()).ifPresent(blocks::add);
    }

    /** Returns true if the statement has a scope, or reads a relation that has a setting. */
    public boolean hasHints() {
        return hasSettings || !scopes.isEmpty();
    }

    public Set<Scope> getScopes() {
        return scopes;
    }

    public Set<QueryBlock> getBlocks() {
        return blocks;
    }
}
