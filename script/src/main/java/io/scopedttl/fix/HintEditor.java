// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.fix;

import static io.scopedttl.parser.grammar.HintGrammarConstants.SELECT;
import static java.util.stream.Collectors.toList;
import static java.util.stream.Collectors.toSet;

import io.scopedttl.hint.HintFormatter;
import io.scopedttl.parser.DurationParser;
import io.scopedttl.parser.HintedSql;
import io.scopedttl.parser.Tokens;
import io.scopedttl.parser.grammar.HintGrammar.Argument;
import io.scopedttl.parser.grammar.HintGrammar.Call;
import io.scopedttl.parser.grammar.HintGrammar.Comment;
import io.scopedttl.parser.grammar.Token;
import io.scopedttl.position.SourcePosition;
import io.scopedttl.report.Edit;
import io.scopedttl.runtime.Retention;
import io.scopedttl.script.ScriptText;
import io.scopedttl.script.Statement;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.commons.lang3.StringUtils;

/** Creates the text edits that apply a {@code SiteChange} to the hints of a query block. */
final class HintEditor {
    private final Statement statement;
    private final ScriptText text;
    private final SiteChange change;

    /** The query block's retention hints, mapped to the comments that contain them. */
    private final Map<Call, Comment> calls = new LinkedHashMap<>();

    private HintEditor(Statement statement, SiteChange change) {
        this.statement = statement;
        this.text = statement.getText();
        this.change = change;
        HintedSql.findHintCommentAnchors(statement.getPaddedSql()).forEach(this::collectCalls);
    }

    private void collectCalls(Comment comment, Token anchor) {
        boolean isOnSiteSelect = anchor.kind == SELECT && isSiteAnchor(anchor);
        for (Call call : comment.calls) {
            if (isRetentionHint(call) && (isOnSiteSelect || isSiteHint(call))) {
                calls.put(call, comment);
            }
        }
    }

    private static boolean isRetentionHint(Call call) {
        return call.complete
                && StringUtils.endsWithIgnoreCase(
                        Tokens.unquoteToken(call.name), HintFormatter.HINT_NAME);
    }

    private boolean isSiteAnchor(Token token) {
        return text.getStartPosition(token).equals(change.site.getAnchor().withView(null));
    }

    /**
     * Returns the edits that apply {@code change} to {@code statement}. The list is empty if
     * nothing changes, or if the text has no valid position for the hint.
     */
    static List<Edit> createEdits(SiteChange change, Statement statement) {
        return new HintEditor(statement, change).buildEdits();
    }

    private boolean isSiteHint(Call call) {
        SourcePosition hint = change.site.getHintPosition();
        return hint != null && text.getStartPosition(call.name).equals(hint.withView(null));
    }

    private List<Edit> buildEdits() {
        List<String> addedArguments = new ArrayList<>();
        if (change.scopeRetention != null && calls.keySet().stream().noneMatch(this::isSiteHint)) {
            addedArguments.add(HintFormatter.formatArguments(change.scopeRetention));
        }
        Set<String> existingAliases =
                calls.keySet().stream()
                        .flatMap(call -> call.arguments.stream())
                        .filter(argument -> argument.key != null)
                        .map(HintEditor::getAlias)
                        .collect(toSet());
        change.inputRetentions.forEach((alias, retention) -> {
            if (!existingAliases.contains(alias)) {
                addedArguments.add(HintFormatter.formatKeyedArgument(alias, retention));
            }
        });
        List<Edit> edits = new ArrayList<>();
        for (Call call : calls.keySet()) {
            List<String> arguments = buildArguments(call);
            // Only a hint directly after SELECT can have keyed arguments for inputs.
            if (!isSiteHint(call) || change.inputRetentions.isEmpty() || isAfterSelect(call)) {
                arguments.addAll(addedArguments);
                addedArguments.clear();
            }
            arguments.sort(Comparator.comparing(argument -> argument.contains("=")));
            if (!arguments.equals(
                    call.arguments.stream().map(this::getSourceText).collect(toList()))) {
                edits.add(
                        arguments.isEmpty()
                                ? createRemovalEdit(call)
                                : createReplacementEdit(call, arguments));
            }
        }
        if (!addedArguments.isEmpty()) {
            String comment = " " + HintFormatter.formatComment(addedArguments);
            findAnchor()
                    .filter(anchor -> !text.endsInsideVariable(anchor))
                    .map(text::getEndPosition)
                    .ifPresent(position -> edits.add(new Edit(position, position, comment)));
        }
        return edits;
    }

    private Edit createReplacementEdit(Call call, List<String> arguments) {
        return new Edit(
                text.getStartPosition(call.name),
                text.getEndPosition(call.last),
                HintFormatter.formatCall(arguments));
    }

    private boolean isAfterSelect(Call call) {
        List<Token> tokens = statement.getTokens();
        SourcePosition begin =
                Tokens.getStartPosition(Objects.requireNonNull(calls.get(call)).begin);
        return IntStream.range(1, tokens.size())
                .anyMatch(i ->
                        Tokens.getStartPosition(tokens.get(i)).equals(begin)
                                && tokens.get(i - 1).kind == SELECT);
    }

    private List<String> buildArguments(Call call) {
        boolean isScopeChanged =
                isSiteHint(call) && (change.scopeRetention != null || change.removesScope);
        List<String> arguments = new ArrayList<>();
        if (isScopeChanged && change.scopeRetention != null) {
            arguments.add(HintFormatter.formatArguments(change.scopeRetention));
        }
        for (Argument argument : call.arguments) {
            Retention requested =
                    argument.key == null ? null : change.inputRetentions.get(getAlias(argument));
            if (requested != null) {
                arguments.add(HintFormatter.formatKeyedArgument(getAlias(argument), requested));
            } else if (argument.key == null ? !isScopeChanged : !isDropped(argument)) {
                arguments.add(getSourceText(argument));
            }
        }
        return arguments;
    }

    private boolean isDropped(Argument keyedArgument) {
        String duration = Tokens.unquoteToken(keyedArgument.value.get(0));
        return !change.removedInputDurations.isEmpty()
                && keyedArgument.value.size() == 1
                && change.removedInputDurations.contains(
                        DurationParser.parse(
                                StringUtils.isNumeric(duration) ? duration + "ms" : duration));
    }

    private String getSourceText(Argument argument) {
        return text.getSourceText(
                (argument.key == null ? argument.value : argument.key).get(0),
                argument.value.get(argument.value.size() - 1));
    }

    private Edit createRemovalEdit(Call call) {
        Comment comment = Objects.requireNonNull(calls.get(call));
        if (comment.calls.size() == 1) {
            return new Edit(
                    text.getStartPosition(comment.begin), text.getEndPosition(comment.end), "");
        }
        int index = comment.calls.indexOf(call);
        return index == 0
                ? new Edit(
                        text.getStartPosition(call.name),
                        text.getStartPosition(comment.calls.get(1).name),
                        "")
                : new Edit(
                        text.getEndPosition(comment.calls.get(index - 1).last),
                        text.getEndPosition(call.last),
                        "");
    }

    /**
     * Returns the token after which a new hint is inserted: the SELECT, or the last part of a name.
     * A site at the statement's start denotes an unknown position, unless that token is a SELECT.
     */
    private Optional<Token> findAnchor() {
        List<Token> tokens = statement.getTokens();
        for (int i = 0; i < tokens.size(); i++) {
            if (isSiteAnchor(tokens.get(i)) && (i > 0 || tokens.get(i).kind == SELECT)) {
                int nameStart = tokens.get(i).image.equalsIgnoreCase("TABLE") ? i + 1 : i;
                return Optional.of(tokens.get(Tokens.findQualifiedNameEnd(tokens, nameStart)));
            }
        }
        return Optional.empty();
    }

    private static String getAlias(Argument keyedArgument) {
        return Tokens.unquoteToken(keyedArgument.key.get(0));
    }
}
