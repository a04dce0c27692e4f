// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.offline;

import static io.scopedttl.parser.grammar.HintGrammarConstants.EQUALS;
import static java.util.stream.Collectors.toList;

import io.scopedttl.parser.HintedSql;
import io.scopedttl.parser.Tokens;
import io.scopedttl.parser.grammar.Token;
import io.scopedttl.position.SourcePosition;
import io.scopedttl.report.Finding;
import io.scopedttl.report.Job;
import io.scopedttl.report.RetentionOrigin;
import io.scopedttl.report.check.CheckRunner;
import io.scopedttl.report.check.MissingPlusCheck;
import io.scopedttl.report.check.OptionSetting;
import io.scopedttl.report.check.StatelessScopeCheck;
import io.scopedttl.script.ScriptText;
import io.scopedttl.script.SetCommand;
import io.scopedttl.script.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.flink.configuration.Configuration;

/**
 * Extracts the comments, options and hints from a statement's text, and passes them to the checks.
 */
final class TextChecks {
    private TextChecks() {}

    static List<Finding> checkStatement(Statement statement, Configuration sessionConfiguration) {
        List<Finding> findings = new ArrayList<>();
        ScriptText text = statement.getText();
        MissingPlusCheck missingPlus = new MissingPlusCheck();
        for (Token comment : HintedSql.findHintLikeComments(statement.getPaddedSql())) {
            findings.add(
                    missingPlus.createFindingWithEdit(
                            text.getStartPosition(comment),
                            text.getEndPosition(comment),
                            text.getSourceText(comment, comment)));
        }
        Stream.concat(
                        findSetOption(statement, sessionConfiguration).stream(),
                        findTableOptions(statement).stream())
                .map(CheckRunner::checkOption)
                .forEach(findings::addAll);
        return findings;
    }

    /**
     * Checks the options that a session has before its first statement, and reports them at {@code
     * scriptPosition}.
     */
    static List<Finding> checkInitialOptions(
            Configuration sessionConfiguration, SourcePosition scriptPosition) {
        return sessionConfiguration.toMap().entrySet().stream()
                .map(entry ->
                        OptionSetting.createInitialOption(
                                entry.getKey(), entry.getValue(), scriptPosition))
                .flatMap(option -> CheckRunner.checkOption(option).stream())
                .collect(toList());
    }

    /** Returns a finding for each hint of {@code statement} that the planner never visited. */
    static List<Finding> checkUnusedHints(Statement statement, Job job) {
        List<SourcePosition> hintPositions =
                HintedSql.parse(statement.getPaddedSql()).getHints().stream()
                        .filter(hint -> hint.getRetention() != null)
                        .map(hint -> statement.getText().toFilePosition(hint.getPosition()))
                        .collect(toList());
        return new StatelessScopeCheck().checkUnplannedHints(job, hintPositions);
    }

    private static Optional<OptionSetting> findSetOption(
            Statement statement, Configuration sessionConfiguration) {
        Optional<SetCommand> command = SetCommand.parse(statement);
        String key = command.map(SetCommand::getKey).orElse("");
        String value = command.map(SetCommand::getValue).orElse(null);
        if (value == null) {
            return Optional.empty();
        }
        return Optional.of(
                OptionSetting.createSetStatement(
                        key,
                        value,
                        statement.getStartPosition(),
                        statement.getEndPosition(),
                        sessionConfiguration.containsKey(RetentionOrigin.JOB_TTL_KEY)));
    }

    private static List<OptionSetting> findTableOptions(Statement statement) {
        List<OptionSetting> options = new ArrayList<>();
        for (List<Token> tokens : statement.findOptionLists()) {
            for (int i = 0; i + 2 < tokens.size(); i++) {
                if (tokens.get(i + 1).kind == EQUALS) {
                    String key = Tokens.unquoteToken(tokens.get(i));
                    String value = Tokens.unquoteToken(tokens.get(i + 2));
                    SourcePosition position = statement.getText().getStartPosition(tokens.get(i));
                    options.add(OptionSetting.createTableOption(key, value, position));
                }
            }
        }
        return options;
    }
}
