// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.cli.patch;

import static io.scopedttl.parser.grammar.HintGrammarConstants.STRING;

import io.scopedttl.hint.HintFormatter;
import io.scopedttl.parser.grammar.Token;
import io.scopedttl.script.Script;
import io.scopedttl.script.ScriptText;
import io.scopedttl.script.SecretRedactor;
import io.scopedttl.script.Statement;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/** Finds the lines of a script that contain a connector option or a credential. */
final class SensitiveLines {
    /** Matches an option or a credential in text that is not parsed, such as a comment. */
    private static final Pattern OPTION_IN_TEXT =
            Pattern.compile(
                    "(?i)'\\s*=\\s*'|://[^/\\s]*@"
                            + "|(pass|pwd|secret|token|credential|jaas|(access|private|account|api).?key)"
                            + "[\\w.-]*'?\\s*[=:]");

    /** Matches a line comment with only the key or the value of an option that spans lines. */
    private static final Pattern OPTION_PART_IN_COMMENT =
            Pattern.compile("--[-\\s=]*+'.*'[\\s=,);]*+");

    /** Matches a retention hint, whose keyed arguments have the syntax of options. */
    private static final Pattern RETENTION_HINT =
            Pattern.compile("(?i)" + HintFormatter.HINT_NAME + "\\s*\\([^)]*\\)");

    /** The lexer's line numbers, which start at 1. A lone carriage return also ends a line. */
    private final BitSet lexerLines = new BitSet();

    private final SecretRedactor secrets;

    private SensitiveLines(Script script) {
        secrets = SecretRedactor.collectSecrets(List.of(script), Map.of(), Map.of());
    }

    /** Returns the zero-based indexes of the sensitive lines. Only a line feed ends a line. */
    static BitSet findLines(String content) {
        Script script = new Script(ScriptText.fromContent("", content));
        SensitiveLines finder = new SensitiveLines(script);
        List<Statement> statements = script.getFlattenedStatements();
        statements.forEach(finder::addStatement);
        // The text after QUIT has no tokens.
        int lastParsedLine =
                statements.isEmpty() ? 0 : statements.getLast().getTokens().getLast().endLine;
        BitSet indexes = new BitSet();
        int index = 0;
        int lexerLine = 0;
        for (String line : content.split("(?<=\n)|(?<=\r)(?!\n)", -1)) {
            lexerLine++;
            if (finder.lexerLines.get(lexerLine)
                    || (lexerLine > lastParsedLine && hasOption(line))) {
                indexes.set(index);
            }
            index += line.endsWith("\n") ? 1 : 0;
        }
        return indexes;
    }

    private void addStatement(Statement statement) {
        for (List<Token> list : statement.findOptionLists()) {
            if (list.size() > 2) {
                addRange(list.get(1), list.get(list.size() - 2));
            }
        }
        List<Token> tokens = statement.getTokens();
        if (statement.getFirstKeyword().equals("SET") && hasSecret(statement.getPaddedSql())) {
            addRange(tokens.getFirst(), tokens.getLast());
        }
        for (Token token : tokens) {
            if (token.kind == STRING && (hasSecret(token.image) || hasOption(token.image))) {
                addRange(token, token);
            }
        }
        for (Token comment : statement.getComments()) {
            if (hasOption(comment.image)) {
                addRange(comment, comment);
            }
        }
    }

    private boolean hasSecret(String text) {
        return !secrets.redactSecrets(text).equals(text);
    }

    private static boolean hasOption(String text) {
        return OPTION_IN_TEXT.matcher(RETENTION_HINT.matcher(text).replaceAll("")).find()
                || OPTION_PART_IN_COMMENT.matcher(text.strip()).matches();
    }

    private void addRange(Token first, Token last) {
        lexerLines.set(first.beginLine, last.endLine + 1);
    }
}
