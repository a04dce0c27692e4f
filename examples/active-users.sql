-- The users who are active now. Run it with: scoped-ttl run examples/active-users.sql
--
-- Ten minutes of event time pass in each second, for two hours. A new user comes every ten minutes, and
-- after the first hour only the last of them keeps clicking.
--
-- With RETRACT_ON_EXPIRY the count rises to 3 or 4, and the last row of the result is:   1 user.
-- Without it, the count only grows, and ends at:                                         7 users.

SET 'parallelism.default' = '1';
SET 'table.exec.source.idle-timeout' = '1 min';

CREATE TABLE clicks (
  tick INT,
  page AS 'home',
  user_id AS LEAST(tick, 6),
  ts AS TO_TIMESTAMP_LTZ(1700006400 + tick * 600, 0),
  WATERMARK FOR ts AS ts
) WITH (
  'connector' = 'datagen',
  'rows-per-second' = '1',
  'fields.tick.kind' = 'sequence',
  'fields.tick.start' = '0',
  'fields.tick.end' = '11'
);

SELECT /*+ STATE_TTL('30min', EVENT_TIME, RETRACT_ON_EXPIRY) */ page, COUNT(DISTINCT user_id) AS active_users
FROM clicks
GROUP BY page;
