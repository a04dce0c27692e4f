// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.flink;

import org.apache.flink.api.common.ExecutionConfig;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.streaming.api.operators.AbstractStreamOperatorFactory;
import org.apache.flink.streaming.api.operators.ChainingStrategy;
import org.apache.flink.streaming.api.operators.OperatorAttributes;
import org.apache.flink.streaming.api.operators.StreamOperator;
import org.apache.flink.streaming.api.operators.StreamOperatorFactory;
import org.apache.flink.streaming.api.operators.StreamOperatorParameters;
import org.apache.flink.streaming.runtime.tasks.ProcessingTimeServiceAware;
import org.apache.flink.table.data.RowData;

/** Wraps one of Flink's operator factories, and forwards all property accessors to it. */
public abstract class DelegatingOperatorFactory extends AbstractStreamOperatorFactory<RowData> {
    private static final long serialVersionUID = 1L;

    private final StreamOperatorFactory<RowData> delegate;

    protected DelegatingOperatorFactory(StreamOperatorFactory<RowData> delegate) {
        this.delegate = delegate;
    }

    public final StreamOperatorFactory<RowData> getDelegate() {
        return delegate;
    }

    protected final StreamOperator<RowData> createDelegateOperator(
            StreamOperatorParameters<RowData> parameters) {
        if (delegate instanceof ProcessingTimeServiceAware) {
            ((ProcessingTimeServiceAware) delegate)
                    .setProcessingTimeService(parameters.getProcessingTimeService());
        }
        return delegate.createStreamOperator(parameters);
    }

    @Override
    public void setChainingStrategy(ChainingStrategy strategy) {
        delegate.setChainingStrategy(strategy);
    }

    @Override
    public ChainingStrategy getChainingStrategy() {
        return delegate.getChainingStrategy();
    }

    @Override
    public boolean isOutputTypeConfigurable() {
        return delegate.isOutputTypeConfigurable();
    }

    @Override
    public void setOutputType(TypeInformation<RowData> type, ExecutionConfig config) {
        delegate.setOutputType(type, config);
    }

    @Override
    public boolean isInputTypeConfigurable() {
        return delegate.isInputTypeConfigurable();
    }

    @Override
    public void setInputType(TypeInformation<?> type, ExecutionConfig config) {
        delegate.setInputType(type, config);
    }

    @Override
    @SuppressWarnings("rawtypes") // Flink's signature uses the raw type.
    public Class<? extends StreamOperator> getStreamOperatorClass(ClassLoader loader) {
        return delegate.getStreamOperatorClass(loader);
    }

    @Override
    public OperatorAttributes getOperatorAttributes() {
        return delegate.getOperatorAttributes();
    }
}
