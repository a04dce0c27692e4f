-- Two jobs in layers over Kafka. It needs a broker, and Flink's Kafka connector. Run it with:
--
--   scoped-ttl run -j flink-sql-connector-kafka-5.0.0-2.2.jar --var kafka=localhost:9092 examples/layers.sql
--
-- It writes the topics example-orders, example-customers and example-enriched. Each source stops at the
-- end of its topic, so that the jobs run one after the other. Leave out 'scan.bounded.mode' to keep them running.
--
-- Order 1 is sent twice, and customer 2 moves from the south to the north.
-- The result ends with one region:   north, 3 orders, revenue 70.

SET 'table.dml-sync' = 'true';
SET 'parallelism.default' = '1';
-- The changes of one order all pass through one subtask, so the sink need not put them in order.
SET 'table.exec.sink.upsert-materialize' = 'NONE';

CREATE TABLE orders (order_id INT, customer_id INT, amount INT, arrival AS PROCTIME()) WITH (
  'connector' = 'kafka', 'topic' = 'example-orders', 'properties.bootstrap.servers' = '${kafka}',
  'format' = 'json', 'scan.startup.mode' = 'earliest-offset', 'scan.bounded.mode' = 'latest-offset'
);

CREATE TABLE customers (customer_id INT PRIMARY KEY NOT ENFORCED, region STRING) WITH (
  'connector' = 'upsert-kafka', 'topic' = 'example-customers', 'properties.bootstrap.servers' = '${kafka}',
  'key.format' = 'json', 'value.format' = 'json', 'scan.bounded.mode' = 'latest-offset'
);

CREATE TABLE enriched (order_id INT PRIMARY KEY NOT ENFORCED, region STRING, amount INT) WITH (
  'connector' = 'upsert-kafka', 'topic' = 'example-enriched', 'properties.bootstrap.servers' = '${kafka}',
  'key.format' = 'json', 'value.format' = 'json', 'scan.bounded.mode' = 'latest-offset'
);

INSERT INTO orders VALUES (1, 1, 10), (1, 1, 10), (2, 2, 20), (3, 2, 40);
INSERT INTO customers VALUES (1, 'north'), (2, 'south'), (2, 'north');

-- The first job drops retries, and adds each order's region.
INSERT INTO enriched
SELECT /*+ STATE_TTL('7d', 'c' = '0') */                         -- an order follows its customer for a week
  o.order_id, c.region, o.amount
FROM (
  SELECT order_id, customer_id, amount FROM (
    SELECT /*+ STATE_TTL('1h') */ *,                             -- retries come within the hour
      ROW_NUMBER() OVER (PARTITION BY order_id ORDER BY arrival) AS rn
    FROM orders)
  WHERE rn = 1) o
JOIN customers c ON o.customer_id = c.customer_id;

-- The second must remember an order for longer than the first can change it.
-- scoped-ttl: ignore lost-retraction (no order changes after a week)
SELECT /*+ STATE_TTL('30d') */ region, COUNT(*) AS orders, SUM(amount) AS revenue
FROM enriched
GROUP BY region;
