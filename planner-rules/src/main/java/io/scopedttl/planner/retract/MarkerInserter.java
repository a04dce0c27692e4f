// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.planner.retract;

import static java.util.stream.Collectors.toList;

import io.scopedttl.planner.scope.MarkerInventory;
import io.scopedttl.planner.scope.QueryBlock;
import io.scopedttl.planner.scope.RelChildren;
import io.scopedttl.planner.scope.Scope;
import io.scopedttl.planner.scope.ScopeMarker;
import io.scopedttl.planner.scope.TableTtlSettings;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rel.core.Snapshot;
import org.apache.calcite.rel.core.TableScan;
import org.apache.calcite.rel.hint.Hintable;
import org.apache.calcite.rel.hint.RelHint;

/**
 * Inserts a {@link RetractionMarker} above each table and each inner scope that a scope with
 * RETRACT_ON_EXPIRY reads.
 *
 * <p>In such a scope the keyed form applies to these inputs, and not to Flink's operators. So this
 * class applies it, and removes it from the tree.
 */
public final class MarkerInserter {
    private final TableTtlSettings settings;
    private final MarkerInventory inventory;

    /**
     * By node and by the input settings, so that a subtree that several sinks share stays shared.
     * One with a marker does not, because Flink would optimize it apart from its consumers. Equal
     * operators are merged after the optimization.
     */
    private final Map<RelNode, Map<InputSettings, RelNode>> results = new IdentityHashMap<>();

    private int markerCount;

    public MarkerInserter(TableTtlSettings settings, MarkerInventory inventory) {
        this.settings = settings;
        this.inventory = inventory;
    }

    public RelNode insertMarkers(RelNode root) {
        return visitNode(root, InputSettings.NONE);
    }

    private RelNode visitNode(RelNode rel, InputSettings outer) {
        InputSettings input = outer.applyKeyedForms(rel);
        Map<InputSettings, RelNode> nodeResults =
                results.computeIfAbsent(rel, key -> new HashMap<>());
        RelNode result = nodeResults.get(input);
        if (result == null) {
            int previousMarkerCount = markerCount;
            result =
                    rel instanceof ScopeMarker
                            ? visitScopeMarker((ScopeMarker) rel, input)
                            : visitOperator(rel, input);
            if (markerCount == previousMarkerCount) {
                nodeResults.put(input, result);
            }
        }
        return result;
    }

    private RelNode visitScopeMarker(ScopeMarker marker, InputSettings outer) {
        Scope scope = marker.getScope();
        QueryBlock block = marker.getBlock();
        InputSettings inner =
                scope == null
                        ? outer.withSetting(marker.getViewSetting())
                        : outer.enterScope(scope);
        Scope retractingScope = inner.scope;
        InputSettings blockSettings;
        if (retractingScope != null && block != null && !block.getKeyedRetentions().isEmpty()) {
            blockSettings =
                    inner.withKeyedForm(new KeyedForm(block, marker.getInput(), retractingScope));
            inventory.recordAppliedKeyedHints(block);
        } else {
            blockSettings = inner;
        }
        RelNode result = RelChildren.mapChildren(marker, child -> visitNode(child, blockSettings));
        return scope == null ? result : markInput(result, outer);
    }

    private RelNode visitOperator(RelNode rel, InputSettings input) {
        Optional<TableScan> scan = TableScans.findScan(rel);
        if (scan.isPresent()) {
            return markInput(rel, input.withSetting(settings.findTableScope(scan.get())));
        }
        List<RelNode> inputs = rel.getInputs();
        RelNode result =
                RelChildren.mapChildren(
                        rel,
                        child -> {
                            if (rel instanceof Snapshot) {
                                // A lookup table or a versioned table is not an input whose rows
                                // age.
                                return visitNode(child, input.exemptFromExpiry());
                            }
                            return visitNode(
                                    child,
                                    rel instanceof Join || !inputs.contains(child)
                                            ? input.enterJoin()
                                            : input);
                        });
        return removeHints(result, input::isKeyedHintResolved);
    }

    private RelNode markInput(RelNode rel, InputSettings input) {
        Scope scope = input.scope;
        if (scope == null || input.retention.isNever()) {
            return rel;
        }
        RetractionValidator.validateInput(rel, scope);
        NonMonotonicMetadata.install(rel.getCluster());
        markerCount++;
        return new RetractionMarker(rel, scope, input.retention);
    }

    private static RelNode removeHints(RelNode rel, Predicate<RelHint> isRemoved) {
        if (!(rel instanceof Hintable)
                || ((Hintable) rel).getHints().stream().noneMatch(isRemoved)) {
            return rel;
        }
        return ((Hintable) rel)
                .withHints(
                        ((Hintable) rel)
                                .getHints().stream().filter(isRemoved.negate()).collect(toList()));
    }
}
