-- Each case is a script over the tables of offline.sql, and the same with the edits that check gives.

-- case: one retention calls for the next
SELECT n, COUNT(*) FROM (SELECT k, COUNT(*) n FROM ups u GROUP BY k) GROUP BY n
-- becomes
SELECT /*+ STATE_TTL('0') */ n, COUNT(*) FROM (SELECT /*+ STATE_TTL('0') */ k, COUNT(*) n FROM ups /*+ STATE_TTL('0') */ u GROUP BY k) GROUP BY n

-- case: what would only inherit keeps its retention
SELECT c.k, SUM(c.v) FROM cdc c WHERE id IN (
  SELECT id FROM (SELECT *, ROW_NUMBER() OVER (PARTITION BY id ORDER BY pt) n FROM ev) WHERE n = 1)
GROUP BY c.k
-- becomes
SELECT /*+ STATE_TTL('0') */ c.k, SUM(c.v) FROM cdc c WHERE id IN (
  SELECT id FROM (SELECT /*+ STATE_TTL('1d') */ *, ROW_NUMBER() OVER (PARTITION BY id ORDER BY pt) n FROM ev) WHERE n = 1)
GROUP BY c.k

-- case: a dimension is kept, and the facts are not
SELECT /*+ state_ttl('${ttl}'), BROADCAST(d) */ e.id
FROM ev e JOIN dim d ON e.k = d.k
-- becomes
SELECT /*+ STATE_TTL('${ttl}', 'd' = '0'), BROADCAST(d) */ e.id
FROM ev e JOIN dim d ON e.k = d.k

-- case: a hint after an alias, in a view, past variables
CREATE VIEW v AS SELECT * FROM (SELECT k, SUM(v) s FROM ${cdc} GROUP BY k) t /*+ STATE_TTL('${ttl}') */;
SELECT * FROM v
-- becomes
CREATE VIEW v AS SELECT * FROM (SELECT k, SUM(v) s FROM ${cdc} GROUP BY k) t /*+ STATE_TTL('0') */;
SELECT * FROM v

-- case: a materializer, and a set operation that no block is around
INSERT INTO dim SELECT k, v FROM cdc ON CONFLICT DO DEDUPLICATE;
INSERT INTO `log` (k, v) SELECT k, v FROM cdc UNION SELECT k, v FROM ev
-- becomes
INSERT INTO dim /*+ STATE_TTL('0') */ SELECT k, v FROM cdc ON CONFLICT DO DEDUPLICATE;
INSERT INTO `log` /*+ STATE_TTL('0') */ (k, v) SELECT k, v FROM cdc UNION SELECT k, v FROM ev

-- case: hints that do nothing
SELECT /*+ STATE_TTL('1h') */ k FROM ev;
SELECT /* STATE_TTL('2h') */ DISTINCT k FROM ev;
SELECT /*+ STATE_TTL('ev' = '3h') */ k, v FROM ev ORDER BY v LIMIT 3
-- becomes
SELECT  k FROM ev;
SELECT /*+ STATE_TTL('2h') */ DISTINCT k FROM ev;
SELECT /*+ STATE_TTL('3h') */ k, v FROM ev ORDER BY v LIMIT 3

-- case: settings
RESET 'table.exec.state.ttl';
set sql.state-ttl = 2 HOURS;
-- scoped-ttl: ignore stateless-scope
SELECT /*+ STATE_TTL('1h', EVENT_TIME) */ DISTINCT k FROM ev;
SELECT DISTINCT v FROM ev
-- becomes
RESET 'table.exec.state.ttl';
SET 'table.exec.state.ttl' = '2h';
SET 'table.exec.source.idle-timeout' = '1 min';
-- scoped-ttl: ignore stateless-scope
SELECT /*+ STATE_TTL('1h', EVENT_TIME) */ DISTINCT k FROM ev;
SELECT DISTINCT v FROM ev

-- case: a maximum, which gives way to a right result
SELECT /*+ STATE_TTL('30d') */ DISTINCT k FROM ev;
SELECT /*+ STATE_TTL('0') */ k, SUM(v) FROM cdc GROUP BY k
-- becomes
SELECT /*+ STATE_TTL('7d') */ DISTINCT k FROM ev;
SELECT /*+ STATE_TTL('0') */ k, SUM(v) FROM cdc GROUP BY k

-- case: a hint with the job's retention, which turns keep-alives on
SET 'table.exec.state.ttl' = '8h';
SELECT v, COUNT(*) FROM (SELECT *, ROW_NUMBER() OVER (PARTITION BY k ORDER BY v DESC) n FROM ev) WHERE n = 1 GROUP BY v
-- becomes
SET 'table.exec.state.ttl' = '8h';
SELECT /*+ STATE_TTL('8h') */ v, COUNT(*) FROM (SELECT *, ROW_NUMBER() OVER (PARTITION BY k ORDER BY v DESC) n FROM ev) WHERE n = 1 GROUP BY v

-- case: a hint with the job's retention, which extends the producer of an outer side
SET 'table.exec.state.ttl' = '8h';
SELECT c.k, e.v FROM (SELECT k, COUNT(*) n FROM ev GROUP BY k) c LEFT JOIN ev e ON c.n = e.id
-- becomes
SET 'table.exec.state.ttl' = '8h';
SELECT /*+ STATE_TTL('8h') */ c.k, e.v FROM (SELECT k, COUNT(*) n FROM ev GROUP BY k) c LEFT JOIN ev e ON c.n = e.id

-- case: a chain over appends needs no permanent state
RESET 'table.exec.state.ttl';
SELECT n, COUNT(*) FROM (SELECT k, COUNT(*) n FROM ev GROUP BY k) GROUP BY n;
SELECT n, COUNT(*) FROM (SELECT /*+ STATE_TTL('3d') */ k, COUNT(*) n FROM ev GROUP BY k) GROUP BY n
-- becomes
RESET 'table.exec.state.ttl';
SELECT /*+ STATE_TTL('1d') */ n, COUNT(*) FROM (SELECT /*+ STATE_TTL('1d') */ k, COUNT(*) n FROM ev GROUP BY k) GROUP BY n;
SELECT /*+ STATE_TTL('3d') */ n, COUNT(*) FROM (SELECT /*+ STATE_TTL('3d') */ k, COUNT(*) n FROM ev GROUP BY k) GROUP BY n

-- case: an outer join keeps only its dimension
RESET 'table.exec.state.ttl';
SELECT e.id, c.v FROM ev e LEFT JOIN cdc c ON e.id = c.id
-- becomes
RESET 'table.exec.state.ttl';
SELECT /*+ STATE_TTL('1d', 'c' = '0') */ e.id, c.v FROM ev e LEFT JOIN cdc c ON e.id = c.id

-- case: an update horizon bounds the edits
/* SCOPED-TTL: Update-Horizon 36 hours (orders close after that) */
CREATE TABLE recent LIKE ups;
SELECT /*+ STATE_TTL('0') */ k, SUM(v) FROM recent /*+ STATE_TTL('1h') */ GROUP BY k;
SELECT k, SUM(v) FROM recent GROUP BY k
-- becomes
/* SCOPED-TTL: Update-Horizon 36 hours (orders close after that) */
CREATE TABLE recent LIKE ups;
SELECT /*+ STATE_TTL('0') */ k, SUM(v) FROM recent /*+ STATE_TTL('36h') */ GROUP BY k;
SELECT /*+ STATE_TTL('36h') */ k, SUM(v) FROM recent /*+ STATE_TTL('36h') */ GROUP BY k

-- case: a period is covered on its own clock
SELECT /*+ STATE_TTL('2h') */ COUNT(*) FROM ev GROUP BY CAST(ts AS DATE);
SELECT /*+ STATE_TTL('1min') */ COUNT(*) FROM ev GROUP BY FLOOR(ts TO HOUR);
SELECT /*+ STATE_TTL('2h') */ COUNT(*) FROM ev GROUP BY DATE_FORMAT(pt, 'yyyyMMdd')
-- becomes
SET 'table.exec.source.idle-timeout' = '1 min';
SELECT /*+ STATE_TTL('2d', EVENT_TIME) */ COUNT(*) FROM ev GROUP BY CAST(ts AS DATE);
SELECT /*+ STATE_TTL('2h', EVENT_TIME) */ COUNT(*) FROM ev GROUP BY FLOOR(ts TO HOUR);
SELECT /*+ STATE_TTL('2d') */ COUNT(*) FROM ev GROUP BY DATE_FORMAT(pt, 'yyyyMMdd')

-- case: a hint after an alias in a view, with the duration of a nested hint
CREATE VIEW totals AS SELECT * FROM (SELECT k, SUM(v) n
  FROM (SELECT /*+ STATE_TTL('2h') */ DISTINCT k, v FROM ev UNION ALL SELECT k, v FROM log) GROUP BY k) t /*+ STATE_TTL('2h') */;
SELECT * FROM totals
-- becomes
CREATE VIEW totals AS SELECT * FROM (SELECT k, SUM(v) n
  FROM (SELECT /*+ STATE_TTL('2h') */ DISTINCT k, v FROM ev UNION ALL SELECT k, v FROM log) GROUP BY k) t /*+ STATE_TTL('0') */;
SELECT * FROM totals

-- case: a preserving hint that plans only after another edit
SET 'table.exec.source.idle-timeout' = '1 min';
CREATE VIEW pairs AS SELECT DISTINCT k, v FROM ev;
SELECT /*+ STATE_TTL('0') */ m, COUNT(*) FROM (
  SELECT /*+ STATE_TTL('2h') */ n, COUNT(*) m FROM (SELECT k, COUNT(*) n FROM pairs GROUP BY k) GROUP BY n) GROUP BY m
UNION ALL
SELECT /*+ STATE_TTL('2h') */ v, COUNT(*) FROM (SELECT k, v FROM pairs UNION ALL
  SELECT /*+ STATE_TTL('2h', EVENT_TIME) */ k, SUM(v) FROM ev GROUP BY k) GROUP BY v
-- becomes
SET 'table.exec.source.idle-timeout' = '1 min';
CREATE VIEW pairs AS SELECT /*+ STATE_TTL('0') */ DISTINCT k, v FROM ev;
SELECT /*+ STATE_TTL('0') */ m, COUNT(*) FROM (
  SELECT /*+ STATE_TTL('0') */ n, COUNT(*) m FROM (SELECT /*+ STATE_TTL('0') */ k, COUNT(*) n FROM pairs GROUP BY k) GROUP BY n) GROUP BY m
UNION ALL
SELECT /*+ STATE_TTL('2h', EVENT_TIME) */ v, COUNT(*) FROM (SELECT k, v FROM pairs UNION ALL
  SELECT /*+ STATE_TTL('2h', EVENT_TIME) */ k, SUM(v) FROM ev GROUP BY k) GROUP BY v

-- case: a scope that never expires sets the clock of its keyed input
CREATE TABLE history WITH ('scan.bounded.mode' = 'latest-offset', 'scan.watermark.idle-timeout' = '1 min') LIKE ev;
WITH pairs AS (SELECT /*+ STATE_TTL('0', 'a' = '2h') */ a.id FROM history a JOIN history b ON a.k = b.k)
SELECT * FROM pairs UNION ALL SELECT * FROM pairs
-- becomes
CREATE TABLE history WITH ('scan.bounded.mode' = 'latest-offset', 'scan.watermark.idle-timeout' = '1 min') LIKE ev;
WITH pairs AS (SELECT /*+ STATE_TTL('0', EVENT_TIME, 'a' = '2h') */ a.id FROM history a JOIN history b ON a.k = b.k)
SELECT * FROM pairs UNION ALL SELECT * FROM pairs

-- case: a keyed input on another clock than its producer
SET 'table.exec.source.idle-timeout' = '1 min';
SELECT /*+ STATE_TTL('0', 'c' = '2h') */ e.id, c.n FROM ev e LEFT JOIN
  (SELECT /*+ STATE_TTL('1h', EVENT_TIME) */ k, COUNT(*) n FROM ev GROUP BY k) c ON e.id = c.n
-- becomes
SET 'table.exec.source.idle-timeout' = '1 min';
SELECT /*+ STATE_TTL('0', 'c' = '0') */ e.id, c.n FROM ev e LEFT JOIN
  (SELECT /*+ STATE_TTL('0') */ k, COUNT(*) n FROM ev GROUP BY k) c ON e.id = c.n
