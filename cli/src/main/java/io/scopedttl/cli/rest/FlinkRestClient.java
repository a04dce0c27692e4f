// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.cli.rest;

import io.scopedttl.script.UserErrorException;
import java.io.IOException;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.apache.commons.lang3.StringUtils;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.runtime.rest.HttpMethodWrapper;
import org.apache.flink.runtime.rest.RestClient;
import org.apache.flink.runtime.rest.messages.EmptyMessageParameters;
import org.apache.flink.runtime.rest.messages.EmptyRequestBody;
import org.apache.flink.runtime.rest.messages.ResponseBody;
import org.apache.flink.runtime.rest.messages.RuntimeMessageHeaders;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.annotation.JsonCreator;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.databind.JsonNode;
import org.apache.flink.shaded.netty4.io.netty.handler.codec.http.HttpResponseStatus;
import org.apache.flink.util.ConfigurationException;

/**
 * A client for Flink's REST API that returns JSON trees, which have the same structure in all
 * supported versions. It uses Flink's TLS options.
 */
public final class FlinkRestClient implements AutoCloseable {
    private static final long RESPONSE_TIMEOUT_SECONDS = 20;

    private final ClusterAddress address;
    private final RestClient client;

    /** A response body that holds an arbitrary JSON tree. */
    public static final class JsonResponse implements ResponseBody {
        private final JsonNode tree;

        @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
        public JsonResponse(JsonNode tree) {
            this.tree = tree;
        }
    }

    private record GetRequestHeaders(String path)
            implements RuntimeMessageHeaders<
                    EmptyRequestBody, JsonResponse, EmptyMessageParameters> {

        @Override
        public Class<JsonResponse> getResponseClass() {
            return JsonResponse.class;
        }

        @Override
        public HttpResponseStatus getResponseStatusCode() {
            return HttpResponseStatus.OK;
        }

        @Override
        public String getDescription() {
            return path;
        }

        @Override
        public Class<EmptyRequestBody> getRequestClass() {
            return EmptyRequestBody.class;
        }

        @Override
        public EmptyMessageParameters getUnresolvedMessageParameters() {
            return EmptyMessageParameters.getInstance();
        }

        @Override
        public HttpMethodWrapper getHttpMethod() {
            return HttpMethodWrapper.GET;
        }

        @Override
        public String getTargetRestEndpointURL() {
            return path;
        }
    }

    public FlinkRestClient(ClusterAddress address, Map<String, String> options)
            throws ConfigurationException {
        this.address = address;
        client =
                RestClient.forUrl(
                        Configuration.fromMap(address.applyToOptions(options)),
                        Runnable::run,
                        address.url());
    }

    public JsonNode getJson(String path) throws IOException, InterruptedException {
        try {
            return client.sendRequest(
                            address.url().getHost(),
                            address.url().getPort(),
                            new GetRequestHeaders(path))
                    .get(RESPONSE_TIMEOUT_SECONDS, TimeUnit.SECONDS)
                    .tree;
        } catch (ExecutionException | TimeoutException e) {
            throw new UserErrorException(
                    "scoped-ttl: No Flink cluster answers at "
                            + address
                            + ": "
                            + describeFailure(e));
        }
    }

    private static String describeFailure(Exception failure) {
        if (failure instanceof TimeoutException) {
            return "waited for " + RESPONSE_TIMEOUT_SECONDS + " s";
        }
        String message = String.valueOf(ExceptionUtils.getRootCause(failure).getMessage());
        return StringUtils.abbreviate(StringUtils.substringBefore(message, "\n"), 200);
    }

    @Override
    public void close() {
        client.closeAsync().join();
    }
}
