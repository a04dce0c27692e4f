// SPDX-License-Identifier: Apache-2.0
/**
 * Event-time retention: extracts and propagates row timestamps, derives the expiry clock from
 * watermarks, and saves that clock in checkpoints.
 */
package io.scopedttl.runtime.time;
