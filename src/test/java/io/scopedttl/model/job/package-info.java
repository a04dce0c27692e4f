// SPDX-License-Identifier: Apache-2.0
/** Generates seeded queries and inputs for the model check. */
package io.scopedttl.model.job;
