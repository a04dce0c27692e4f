// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.flink;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import org.junit.jupiter.api.Test;

class ProxiesTest {
    @Test
    void interceptsOnlyNamedMethods() {
        List<String> proxy =
                Proxies.createProxy(
                        List.class,
                        List.of("a"),
                        List.of("get"),
                        (arguments, call) -> call.get() + "!");

        assertThat(proxy.get(0)).isEqualTo("a!");
        assertThat(proxy.indexOf("a")).isZero();
        assertThatThrownBy(() -> proxy.get(1)).isInstanceOf(IndexOutOfBoundsException.class);
    }

    @Test
    void rejectsUnknownMethodName() {
        assertThatThrownBy(() ->
                        Proxies.createProxy(
                                List.class,
                                List.of(),
                                List.of("renamed"),
                                (arguments, call) -> null))
                .rootCause()
                .hasMessageEndingWith("has no method renamed");
    }
}
