-- The tables that the examples of the manual take for granted.
CREATE TABLE orders (
  id BIGINT, order_id BIGINT, shop STRING, customer INT, email STRING, item STRING, amount INT,
  ts TIMESTAMP(3), pt AS PROCTIME(), WATERMARK FOR ts AS ts
) WITH ('connector' = 'kafka');
CREATE TABLE open_orders (id BIGINT PRIMARY KEY NOT ENFORCED, shop STRING, customer INT, item STRING, amount INT) WITH ('connector' = 'mysql-cdc');
CREATE TABLE customers (id INT PRIMARY KEY NOT ENFORCED, email STRING, region STRING) WITH ('connector' = 'upsert-kafka');
CREATE TABLE peaks (customer INT PRIMARY KEY NOT ENFORCED, amount INT) WITH ('connector' = 'upsert-kafka');
CREATE VIEW best_order_of_each_shop AS
SELECT shop, amount FROM (SELECT *, ROW_NUMBER() OVER (PARTITION BY shop ORDER BY amount DESC) n FROM orders) WHERE n = 1;
