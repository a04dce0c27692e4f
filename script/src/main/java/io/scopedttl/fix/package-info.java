// SPDX-License-Identifier: Apache-2.0
/**
 * Computes the script edits that fix findings or apply recommended retentions, and validates them
 * by planning the edited script.
 */
package io.scopedttl.fix;
