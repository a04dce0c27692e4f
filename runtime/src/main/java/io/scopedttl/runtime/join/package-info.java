// SPDX-License-Identifier: Apache-2.0
/** Prevents a join from retracting results that it has not emitted, after rows have expired. */
package io.scopedttl.runtime.join;
