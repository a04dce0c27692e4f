// SPDX-License-Identifier: Apache-2.0
/** Computes 64-bit hashes of keys, rows and values. */
package io.scopedttl.runtime.hash;
