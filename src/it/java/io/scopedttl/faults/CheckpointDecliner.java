// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.faults;

import java.util.concurrent.FutureTask;
import org.apache.flink.runtime.checkpoint.CheckpointOptions;
import org.apache.flink.runtime.state.CheckpointStreamFactory;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.api.operators.OperatorSnapshotFutures;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;

/**
 * Fails the asynchronous phase of a checkpoint on request, which aborts the checkpoint and leaves
 * the job running. It is the job's last operator, so the others have started their snapshots.
 */
final class CheckpointDecliner extends AbstractStreamOperator<Boolean>
        implements OneInputStreamOperator<Boolean, Boolean> {
    private static final long serialVersionUID = 1L;

    @Override
    public void processElement(StreamRecord<Boolean> record) {}

    @Override
    public OperatorSnapshotFutures snapshotState(
            long checkpointId,
            long timestamp,
            CheckpointOptions options,
            CheckpointStreamFactory streams)
            throws Exception {
        OperatorSnapshotFutures futures =
                super.snapshotState(checkpointId, timestamp, options, streams);
        if (TaskControl.getCurrent().isDeclineRequested.compareAndSet(true, false)) {
            futures.setOperatorStateRawFuture(
                    new FutureTask<>(() -> {
                        throw new InjectedFailure();
                    }));
        }
        return futures;
    }
}
