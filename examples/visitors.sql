-- Daily unique visitors. Run it with: scoped-ttl run examples/visitors.sql
--
-- Five days of clicks, one a minute. Each day has 100 visitors, and a few of them are new.
-- A day's set of visitors is freed two days later, by event time.
--
-- Each day's count ends at 100. While clicks come, an unchanged count is sent again now and then.

SET 'parallelism.default' = '1';
SET 'table.local-time-zone' = 'UTC';

CREATE TABLE clicks (
  tick INT,
  visitor AS MOD(tick, 100) + tick / 1440 * 10,
  ts AS TO_TIMESTAMP_LTZ(1700006400 + tick * 60, 0),
  WATERMARK FOR ts AS ts - INTERVAL '5' SECOND
) WITH (
  'connector' = 'datagen',
  'fields.tick.kind' = 'sequence',
  'fields.tick.start' = '0',
  'fields.tick.end' = '7199'
);

SELECT * FROM (
  SELECT /*+ STATE_TTL('2d', EVENT_TIME) */ CAST(ts AS DATE) AS visit_day, COUNT(DISTINCT visitor) AS visitors
  FROM clicks
  GROUP BY CAST(ts AS DATE))
WHERE visitors >= 100;                        -- only to keep the output short
