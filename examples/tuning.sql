-- Which retentions does the data need? Run it with: scoped-ttl run --advise examples/tuning.sql
--
-- Three days of orders are replayed in seconds. One in four is sent twice, mostly within minutes, and customers
-- keep ordering for some hours. Both hints start out as a generous guess, and the advice shortens them.

SET 'parallelism.default' = '1';

CREATE TABLE ticks (
  tick BIGINT,
  ts AS TO_TIMESTAMP_LTZ(1700006400 + tick, 0),
  WATERMARK FOR ts AS ts - INTERVAL '5' SECOND
) WITH (
  'connector' = 'datagen',
  'rows-per-second' = '1000000',
  'fields.tick.kind' = 'sequence',
  'fields.tick.start' = '0',
  'fields.tick.end' = '259199'
);

CREATE TABLE totals (customer BIGINT, orders BIGINT) WITH ('connector' = 'blackhole');

-- Stands for a topic. `delay` looks random, and is 1 on average.
CREATE VIEW orders AS
SELECT IF(MOD(tick, 4) = 0, tick - CAST(60 * delay AS BIGINT), tick) AS id,
  (tick - CAST(3600 * delay AS BIGINT)) / 10 AS customer, PROCTIME() AS arrival
FROM (SELECT tick, -LN((MOD(tick * tick * 7919 + tick * 104729, 1000003) + 1) / 1000003e0) AS delay FROM ticks);

INSERT INTO totals
SELECT /*+ STATE_TTL('30d', EVENT_TIME) */ customer, COUNT(*)
FROM (
  SELECT /*+ STATE_TTL('30d', EVENT_TIME) */ *,
    ROW_NUMBER() OVER (PARTITION BY id ORDER BY arrival) AS rn
  FROM orders)
WHERE rn = 1
GROUP BY customer;
