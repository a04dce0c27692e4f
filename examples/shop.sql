-- A job on Kafka, MySQL and a database, to plan without any of them:
--   ./scoped-ttl explain examples/shop.sql
--   ./scoped-ttl check examples/shop.sql

CREATE TABLE orders (
  order_id BIGINT, customer BIGINT, amount INT,
  ts TIMESTAMP_LTZ(3) METADATA FROM 'timestamp',
  WATERMARK FOR ts AS ts - INTERVAL '5' SECOND
) WITH ('connector' = 'kafka', 'topic' = 'orders', 'format' = 'json');

CREATE TABLE customers (id BIGINT PRIMARY KEY NOT ENFORCED, region STRING)
WITH ('connector' = 'mysql-cdc', 'hostname' = 'db', 'password' = 'changeit');

CREATE TABLE revenue (region STRING PRIMARY KEY NOT ENFORCED, total INT)
WITH ('connector' = 'jdbc', 'url' = 'jdbc:postgresql://db/shop');

CREATE VIEW first_orders AS
SELECT customer, amount FROM (
  SELECT /*+ STATE_TTL('1h') */ *,
    ROW_NUMBER() OVER (PARTITION BY order_id ORDER BY PROCTIME()) AS n
  FROM orders)
WHERE n = 1;

INSERT INTO revenue
SELECT /*+ STATE_TTL('30d') */ region, SUM(amount)
FROM (
  SELECT /*+ STATE_TTL('3d', 'c' = '0') */ c.region, o.amount
  FROM first_orders o JOIN customers c ON o.customer = c.id)
GROUP BY region;
