// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.fix;

import io.scopedttl.position.SourcePosition;
import io.scopedttl.report.Edit;
import io.scopedttl.report.Finding;
import io.scopedttl.report.HintSite;
import io.scopedttl.report.RetentionChange;
import io.scopedttl.script.Script;
import io.scopedttl.script.ScriptText;
import io.scopedttl.script.Statement;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The changes to a script that have been selected so far, and the findings that require them. */
final class EditSet {
    private final List<Script> scripts;
    private final Map<SourcePosition, SiteChange> changes = new LinkedHashMap<>();
    private final Map<Edit, Finding> textEdits = new LinkedHashMap<>();

    /**
     * The findings that require the change at each site. The list is empty for a site that only
     * preserves its retention.
     */
    private final Map<SourcePosition, List<Finding>> findingsBySite = new HashMap<>();

    EditSet(List<Script> scripts) {
        this.scripts = scripts;
    }

    EditSet copy() {
        EditSet copy = new EditSet(scripts);
        changes.forEach((site, change) -> copy.changes.put(site, change.copy()));
        copy.textEdits.putAll(textEdits);
        findingsBySite.forEach(
                (site, findings) -> copy.findingsBySite.put(site, new ArrayList<>(findings)));
        return copy;
    }

    SiteChange getOrCreateChange(HintSite site, @Nullable Finding reason) {
        List<Finding> siteFindings =
                findingsBySite.computeIfAbsent(site.getAnchor(), any -> new ArrayList<>());
        Optional.ofNullable(reason).ifPresent(siteFindings::add);
        return changes.computeIfAbsent(site.getAnchor(), any -> new SiteChange(site));
    }

    boolean hasScopeChangeAt(SourcePosition site) {
        SiteChange change = changes.get(site);
        return change != null && (change.scopeRetention != null || change.isWithdrawn);
    }

    /** Returns false unless a change inserts a new hint at {@code position}. */
    boolean tryWithdrawInsertedHint(SourcePosition position) {
        for (SiteChange change : changes.values()) {
            if (createEdits(change).stream()
                    .anyMatch(edit ->
                            edit.getStart().equals(position) && edit.getEnd().equals(position))) {
                change.withdrawScopeRetention();
                return true;
            }
        }
        return false;
    }

    private List<Edit> createEdits(SiteChange change) {
        return findStatementAt(change.site.getAnchor())
                .map(statement -> HintEditor.createEdits(change, statement))
                .orElse(List.of());
    }

    /** Returns true if a longer retention than that of {@code requested} is written at its site. */
    boolean exceedsChange(RetentionChange requested) {
        SiteChange change = changes.get(requested.getSite().getAnchor());
        return change != null
                && change.getRetentions().stream()
                        .anyMatch(retention -> retention.isLongerThan(requested.getRetention()));
    }

    /** Adds the edits that {@code finding} already has. */
    void addOwnEdits(Finding finding) {
        finding.edits().forEach(edit -> textEdits.putIfAbsent(edit, finding));
    }

    /**
     * Inserts {@code sql} before the statement at {@code position}, and before that statement's
     * comments, because they may contain its suppressions.
     */
    void insertStatementBefore(SourcePosition position, String sql, Finding reason) {
        Statement statement = findStatementAt(position).orElse(null);
        if (statement == null) {
            return;
        }
        ScriptText text = statement.getText();
        Stream<SourcePosition> commentStarts =
                statement.getComments().stream().map(text::getStartPosition);
        SourcePosition start =
                Stream.concat(commentStarts, Stream.of(statement.getStartPosition()))
                        .min(Comparator.naturalOrder())
                        .orElseThrow();
        textEdits.putIfAbsent(new Edit(start, start, sql + text.getLineSeparator()), reason);
    }

    /** Returns non-overlapping edits, each mapped to its origin. */
    Map<Edit, EditOrigin> computeEdits() {
        Map<Edit, EditOrigin> edits = new LinkedHashMap<>();
        textEdits.forEach(
                (edit, reason) -> edits.put(edit, new EditOrigin(List.of(reason), List.of())));
        changes.forEach((site, change) -> {
            EditOrigin origin =
                    new EditOrigin(
                            findingsBySite.getOrDefault(site, List.of()), change.getRetentions());
            createEdits(change).forEach(edit -> edits.put(edit, origin));
        });
        edits.keySet().retainAll(selectDisjointEdits(edits.keySet()));
        return edits;
    }

    /**
     * Two sites can refer to the same hint. An edit that rewrites the hint then takes precedence
     * over one that removes it.
     */
    private static List<Edit> selectDisjointEdits(Set<Edit> edits) {
        List<Edit> candidates = new ArrayList<>(edits);
        candidates.sort(Comparator.comparing(edit -> edit.getText().isEmpty()));
        List<Edit> selected = new ArrayList<>();
        for (Edit candidate : candidates) {
            if (selected.stream().noneMatch(other -> isOverlapping(candidate, other))) {
                selected.add(candidate);
            }
        }
        return selected;
    }

    private static boolean isOverlapping(Edit first, Edit second) {
        return Objects.equals(first.getStart().getFile(), second.getStart().getFile())
                && first.getStart().compareTo(second.getEnd()) < 0
                && second.getStart().compareTo(first.getEnd()) < 0;
    }

    private Optional<Statement> findStatementAt(SourcePosition position) {
        return scripts.stream()
                .filter(script -> script.getText().getFile().equals(position.getFile()))
                .flatMap(script -> script.getFlattenedStatements().stream())
                .filter(statement -> statement.getStartPosition().compareTo(position) <= 0)
                .filter(statement -> position.compareTo(statement.getEndPosition()) < 0)
                .findFirst();
    }
}
