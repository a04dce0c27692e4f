// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.it.harness;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import org.apache.flink.connector.kafka.source.KafkaSource;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;

/** A Kafka broker on loopback, in a separate process. */
public final class KafkaBroker implements AutoCloseable {
    public static final Path CONNECTOR_JAR = Jars.getCodeSource(KafkaSource.class);

    private static final String CONFIG =
            """
            process.roles=broker,controller
            node.id=1
            listeners=PLAINTEXT://%1$s,CONTROLLER://%2$s
            controller.listener.names=CONTROLLER
            controller.quorum.voters=1@%2$s
            log.dirs=%3$s
            log.retention.ms=-1
            offsets.topic.replication.factor=1
            offsets.topic.num.partitions=1
            """;

    public final String address = Testbed.HOST + ":" + Testbed.findFreePort();

    private final Map<String, Object> clientConfig = Map.of("bootstrap.servers", address);
    private final Admin admin;
    private final Producer<String, String> producer;

    public KafkaBroker(Testbed testbed) throws IOException {
        String config =
                testbed.writeFile(
                                "kafka.properties",
                                CONFIG.formatted(
                                        address,
                                        Testbed.HOST + ":" + Testbed.findFreePort(),
                                        testbed.createDirectory()))
                        .toString();
        String classPath = System.getProperty("java.class.path");
        testbed.startJava(
                        Map.of(),
                        List.of(
                                "-cp",
                                classPath,
                                "kafka.tools.StorageTool",
                                "format",
                                "-c",
                                config,
                                "-t",
                                Uuid.randomUuid().toString()))
                .awaitSuccess();
        testbed.startJava(Map.of(), List.of("-cp", classPath, "kafka.Kafka", config));
        admin = Admin.create(clientConfig);
        producer =
                new KafkaProducer<>(clientConfig, new StringSerializer(), new StringSerializer());
    }

    public void createTopics(int partitionCount, String... topics) throws Exception {
        admin.createTopics(
                        Stream.of(topics)
                                .map(topic -> new NewTopic(topic, partitionCount, (short) 1))
                                .toList())
                .all()
                .get();
    }

    public void sendRecord(String topic, int partition, long timestamp, String key, String value)
            throws Exception {
        producer.send(new ProducerRecord<>(topic, partition, timestamp, key, value)).get();
    }

    /** Sends {@code records} in batches, and waits until the broker has them all. */
    public void sendRecords(List<ProducerRecord<String, String>> records) throws Exception {
        for (Future<?> result : records.stream().map(producer::send).toList()) {
            result.get();
        }
    }

    /** Returns all records of {@code topic}, which must have one partition. */
    public List<ConsumerRecord<String, String>> readRecords(String topic) {
        TopicPartition partition = new TopicPartition(topic, 0);
        List<ConsumerRecord<String, String>> records = new ArrayList<>();
        try (Consumer<String, String> consumer =
                new KafkaConsumer<>(
                        clientConfig, new StringDeserializer(), new StringDeserializer())) {
            consumer.assign(List.of(partition));
            consumer.seekToBeginning(List.of(partition));
            long endOffset = consumer.endOffsets(List.of(partition)).get(partition);
            while (consumer.position(partition) < endOffset) {
                consumer.poll(Duration.ofSeconds(1)).forEach(records::add);
            }
        }
        return records;
    }

    /** Returns the latest value of each key in {@code topic}, except for deleted keys. */
    public Set<String> readLatestValues(String topic) {
        Map<String, String> table = new HashMap<>();
        readRecords(topic)
                .forEach(record -> table.compute(record.key(), (key, old) -> record.value()));
        return Set.copyOf(table.values());
    }

    @Override
    public void close() {
        producer.close();
        admin.close();
    }
}
