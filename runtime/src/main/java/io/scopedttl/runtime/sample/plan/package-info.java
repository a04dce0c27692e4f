// SPDX-License-Identifier: Apache-2.0
/**
 * What the sampler tracks for each expiry strategy, and the state wrappers that report accesses to
 * it.
 */
package io.scopedttl.runtime.sample.plan;
