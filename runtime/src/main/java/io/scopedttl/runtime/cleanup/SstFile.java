// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.cleanup;

import java.nio.ByteBuffer;
import java.util.Arrays;
import org.rocksdb.SstFileMetaData;

/** The metadata of an SST file, without its first and last key, which may be large. */
final class SstFile {

    final String directory;
    final String name;
    final int level;
    final long sizeBytes;
    final long entryCount;
    final long tombstoneCount;
    final boolean isBeingCompacted;
    final int firstKeyPrefix;
    final int lastKeyPrefix;

    SstFile(SstFileMetaData metadata, int level) {
        this.level = level;
        directory = metadata.path();
        name = metadata.fileName();
        sizeBytes = metadata.size();
        entryCount = metadata.numEntries();
        tombstoneCount = metadata.numDeletions();
        isBeingCompacted = metadata.beingCompacted();
        firstKeyPrefix = getPrefix(metadata.smallestKey());
        lastKeyPrefix = getPrefix(metadata.largestKey());
    }

    /** Returns the first two bytes, padded because a range deletion's bound may have only one. */
    private static int getPrefix(byte[] key) {
        return Short.toUnsignedInt(ByteBuffer.wrap(Arrays.copyOf(key, Short.BYTES)).getShort());
    }
}
