// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.sample;

import java.util.HashMap;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The greatest row time so far in each network channel of one input. */
final class ChannelFrontiers {
    private final Supplier<Object> channelReader;
    private final Map<Object, Long> frontiers = new HashMap<>();
    private @Nullable Object currentChannel;
    private long currentFrontier;

    ChannelFrontiers(Supplier<Object> channelReader) {
        this.channelReader = channelReader;
    }

    void onRow(long rowTime) {
        Object channel = channelReader.get();
        if (channel != currentChannel) {
            if (currentChannel != null) {
                frontiers.put(currentChannel, currentFrontier);
            }
            currentChannel = channel;
            currentFrontier = frontiers.getOrDefault(channel, rowTime);
        }
        currentFrontier = Math.max(currentFrontier, rowTime);
    }

    /** Returns the frontier of the current row's channel. */
    long getCurrentFrontier() {
        return currentFrontier;
    }
}
