// SPDX-License-Identifier: Apache-2.0
/**
 * The output of a wrapped operator: which timestamps and keep-alives each consumer receives, and
 * the encoding of refresh records.
 */
package io.scopedttl.runtime.output;
