// SPDX-License-Identifier: Apache-2.0
/**
 * Accesses the private members of Flink's operators and state backends. The rest of the runtime
 * names none of them.
 */
package io.scopedttl.runtime.flink;
