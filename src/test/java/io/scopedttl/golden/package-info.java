// SPDX-License-Identifier: Apache-2.0
/** Compares the fragments and plans of SQL cases with the expected output in the golden files. */
package io.scopedttl.golden;
