// SPDX-License-Identifier: Apache-2.0
/** Adds or strips the timestamps of restored state, when a retention changes from or to never. */
package io.scopedttl.runtime.convert;
