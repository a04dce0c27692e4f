// SPDX-License-Identifier: Apache-2.0
/** Interfaces shared by the plug-in and the planner, which can be in different class loaders. */
package io.scopedttl.spi;
