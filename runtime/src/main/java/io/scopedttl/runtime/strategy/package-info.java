// SPDX-License-Identifier: Apache-2.0
/**
 * One expiry strategy for each kind of stateful operator: which states make up a key, which
 * accesses refresh them, and which keep-alive the operator emits.
 */
package io.scopedttl.runtime.strategy;
