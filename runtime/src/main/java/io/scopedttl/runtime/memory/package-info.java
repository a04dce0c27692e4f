// SPDX-License-Identifier: Apache-2.0
/** Divides a slot's heap budget among the runtime's data structures. */
package io.scopedttl.runtime.memory;
