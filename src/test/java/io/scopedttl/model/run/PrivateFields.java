// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.model.run;

import org.apache.commons.lang3.reflect.FieldUtils;

/** Reads private fields of Flink's classes by reflection. */
public final class PrivateFields {
    private PrivateFields() {}

    public static Object readField(Object owner, String name) {
        try {
            return FieldUtils.readField(owner, name, true);
        } catch (IllegalAccessException e) {
            throw new IllegalStateException(e);
        }
    }
}
