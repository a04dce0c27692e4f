-- The best-selling item of the last hour. Run it with: scoped-ttl run examples/leaderboard.sql
--
-- Twenty minutes of event time pass in each second. Tea sells nine at a time for the first hour, and then
-- only coffee sells, one at a time.
--
-- With RETRACT_ON_EXPIRY the last row of the result is:   coffee.
-- Without it, the leader of all time stays:               tea.

SET 'parallelism.default' = '1';
SET 'table.exec.source.idle-timeout' = '1 min';

CREATE TABLE orders (
  tick INT,
  item AS IF(tick < 3, 'tea', 'coffee'),
  amount AS IF(tick < 3, 9, 1),
  ts AS TO_TIMESTAMP_LTZ(1700006400 + tick * 1200, 0),
  WATERMARK FOR ts AS ts
) WITH (
  'connector' = 'datagen',
  'rows-per-second' = '1',
  'fields.tick.kind' = 'sequence',
  'fields.tick.start' = '0',
  'fields.tick.end' = '8'
);

SELECT /*+ STATE_TTL('1h', EVENT_TIME, RETRACT_ON_EXPIRY) */ position_number, item, sold
FROM (
  SELECT *, ROW_NUMBER() OVER (ORDER BY sold DESC) AS position_number
  FROM (SELECT item, SUM(amount) AS sold FROM orders GROUP BY item))
WHERE position_number <= 1;
