// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.flink;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.apache.flink.runtime.execution.SuppressRestartsException;
import org.junit.jupiter.api.Test;

class ReflectionAccessTest {
    private static class Owner {
        private String value = "old";

        @Override
        public String toString() {
            return value;
        }
    }

    @Test
    void accessesPrivateFieldOfSuperclass() {
        Owner owner = new Owner() {};

        ReflectionAccess.writeField(owner, "value", "new");

        assertThat(ReflectionAccess.<String>readField(owner, "value")).isEqualTo("new");
        assertThat(ReflectionAccess.isInstance(owner, Owner.class.getName())).isTrue();
    }

    @Test
    void failsWithoutRestartOnMissingMember() {
        assertThatThrownBy(() -> ReflectionAccess.requireFields(new Owner(), "value", "renamed"))
                .isInstanceOf(SuppressRestartsException.class)
                .rootCause()
                .hasMessageEndingWith("has no field renamed");
        assertThatThrownBy(() -> ReflectionAccess.invokeMethod(new Owner(), "renamed"))
                .rootCause()
                .hasMessageContaining("lacks a method");
    }
}
