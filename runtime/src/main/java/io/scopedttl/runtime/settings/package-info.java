// SPDX-License-Identifier: Apache-2.0
/** The serializable settings that the planner passes to each operator's runtime. */
package io.scopedttl.runtime.settings;
