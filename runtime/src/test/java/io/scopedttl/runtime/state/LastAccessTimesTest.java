// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.state;

import static io.scopedttl.runtime.state.HeapStateFixture.LIFETIME_MILLIS;
import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class LastAccessTimesTest {
    private final HeapStateFixture fixture = new HeapStateFixture();

    private LastAccessTimes createAccessTimes() {
        fixture.refreshPolicy = RefreshPolicy.LOOKUP;
        return new LastAccessTimes(fixture.store);
    }

    @Test
    void refreshesOnlyLiveKey() throws Exception {
        LastAccessTimes times = createAccessTimes();
        assertThat(times.refreshIfLive()).isFalse();
        assertThat(times.isLive()).isFalse();

        times.recordAccess();
        fixture.now = LIFETIME_MILLIS - 1;
        assertThat(times.refreshIfLive()).isTrue();
        fixture.now = LIFETIME_MILLIS;
        assertThat(times.isLive()).isTrue();
    }

    @Test
    void expiresKeyThatIsOnlyInspected() throws Exception {
        LastAccessTimes times = createAccessTimes();
        times.recordAccess();
        fixture.now = LIFETIME_MILLIS - 1;
        assertThat(times.isLive()).isTrue();

        fixture.now = LIFETIME_MILLIS;
        assertThat(times.isLive()).isFalse();
        assertThat(times.refreshIfLive()).isFalse();
    }
}
