-- Retention by event time. Run it with: scoped-ttl run examples/replay.sql
--
-- A day of visits is read in an instant. A visitor who has been away for an hour counts as a new visit.
-- Each of three visitors clicks every ten minutes, from 00:00 to 02:00 and again from 12:00 to 14:00.
--
-- With EVENT_TIME the last row of the result is right:                6 visits.
-- On the wall clock no hour passes, and everyone is seen only once:   3 visits.

SET 'parallelism.default' = '1';

CREATE TABLE ticks (
  tick INT,
  ts AS TO_TIMESTAMP_LTZ(1700006400 + tick / 3 * 600, 0),
  WATERMARK FOR ts AS ts - INTERVAL '5' SECOND
) WITH (
  'connector' = 'datagen',
  'fields.tick.kind' = 'sequence',
  'fields.tick.start' = '0',
  'fields.tick.end' = '431'
);

CREATE VIEW clicks AS
SELECT MOD(tick, 3) AS visitor, PROCTIME() AS arrival FROM ticks WHERE MOD(tick / 3, 72) < 12;

SELECT COUNT(*) AS visits
FROM (
  SELECT /*+ STATE_TTL('1h', EVENT_TIME, REFRESH_ON_READ) */   -- each click keeps the visit open
    ROW_NUMBER() OVER (PARTITION BY visitor ORDER BY arrival) AS rn
  FROM clicks)
WHERE rn = 1;
