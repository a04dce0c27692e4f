// SPDX-License-Identifier: Apache-2.0
/**
 * Tracks a bounded, hash-based sample of state entries past their expiry, to estimate state size
 * and missed accesses under the actual retention and each candidate retention.
 */
package io.scopedttl.runtime.sample;
