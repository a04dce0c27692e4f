// SPDX-License-Identifier: Apache-2.0
/**
 * Defines the state statistics that a running operator publishes as a JSON metric, and that
 * retention advice is computed from.
 */
package io.scopedttl.usage;
