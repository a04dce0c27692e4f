// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.planner.scope;

import io.scopedttl.parser.Hint;
import io.scopedttl.parser.TableTtlSetting;
import io.scopedttl.position.SourcePosition;
import io.scopedttl.runtime.Retention;
import java.util.Objects;
import org.apache.flink.table.api.ValidationException;
import org.jspecify.annotations.Nullable;

/** The scope of one hint: a retention, and the source position that declares it. */
public final class Scope {
    private final Retention retention;
    private final @Nullable SourcePosition position;

    /**
     * Identifies the scope together with {@code position}: the statement's text without hints, a
     * view's name, or a setting. All references to a view therefore share one scope.
     */
    private final Object source;

    private Scope(Retention retention, @Nullable SourcePosition position, Object source) {
        this.retention = retention;
        this.position = position;
        this.source = source;
        if (isRetracting() && retention.getOptions().contains(Retention.Option.REFRESH_ON_READ)) {
            throw createError(
                    "RETRACT_ON_EXPIRY cannot be combined with REFRESH_ON_READ",
                    "Remove REFRESH_ON_READ, and exempt a dimension with 'name' = '0'");
        }
    }

    public static Scope createForStatement(
            Retention retention, SourcePosition position, String sql) {
        return new Scope(retention, position, sql);
    }

    public static Scope createForTableApi(Retention retention) {
        return new Scope(retention, null, new Object());
    }

    /** Returns the scope of a table's or view's {@code setting}, whose value must be valid. */
    static Scope createForSetting(TableTtlSetting setting) {
        return new Scope(setting.parseRetention(), null, setting);
    }

    /** Returns the key of the setting that declares this scope, or null if none does. */
    public @Nullable String getSettingKey() {
        return source instanceof TableTtlSetting ? ((TableTtlSetting) source).getKey() : null;
    }

    /** Returns this scope as declared in the stored text of the view {@code viewName}. */
    public Scope withView(String viewName) {
        return new Scope(retention, Objects.requireNonNull(position).withView(viewName), viewName);
    }

    public Retention getRetention() {
        return retention;
    }

    /** Returns true if the scope has RETRACT_ON_EXPIRY, even with a duration of never. */
    public boolean isRetracting() {
        return retention.getOptions().contains(Retention.Option.RETRACT_ON_EXPIRY);
    }

    /**
     * Returns an exception that names the position of this scope's hint, {@code cause} and {@code
     * fix}.
     */
    public ValidationException createError(String cause, String fix) {
        if (position != null && position.getView() == null) {
            return Hint.createError(position, cause, fix);
        }
        String location = position == null ? "" : " in view " + position.getView();
        return new ValidationException(
                "Invalid retention" + location + ": " + cause + ". " + fix + ".");
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Scope
                && Objects.equals(position, ((Scope) other).position)
                && source.equals(((Scope) other).source)
                && retention.equals(((Scope) other).retention);
    }

    @Override
    public int hashCode() {
        return Objects.hash(position, source, retention);
    }

    /** Returns the source position of the hint, or null for a Table API scope or a setting. */
    public @Nullable SourcePosition getPosition() {
        return position;
    }

    @Override
    public String toString() {
        if (source instanceof TableTtlSetting) {
            return source.toString();
        }
        return position == null
                ? "the Table API"
                : "the hint at "
                        + SourcePosition.of(position.getLine(), position.getColumn())
                        + (position.getView() == null ? "" : " of view " + position.getView());
    }
}
