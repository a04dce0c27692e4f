// SPDX-License-Identifier: Apache-2.0
/**
 * Keyed state whose entries expire by epoch, in stock Flink's TTL format: timestamps, refresh
 * policies, and the realignment of timestamps after a restore.
 */
package io.scopedttl.runtime.state;
