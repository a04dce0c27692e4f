-- "case: NAME => the codes that it must have, and no others". The tables are those of offline.sql.
-- Unless a case resets it, the job's retention is one day.

-- case: nobody has asked for never => unbounded-state
RESET 'table.exec.state.ttl';
SELECT k, COUNT(*) FROM ev GROUP BY k;

-- case: a normalizer that Flink adds => unbounded-state
RESET 'table.exec.state.ttl';
INSERT INTO log SELECT k, v FROM ups;

-- case: one key, but its values pile up => unbounded-state
RESET 'table.exec.state.ttl';
SELECT COUNT(DISTINCT k) FROM ev;

-- case: never by a hint =>
RESET 'table.exec.state.ttl';
SELECT /*+ STATE_TTL('0') */ k, COUNT(*) FROM ev GROUP BY k;

-- case: never by the job's setting =>
SET 'table.exec.state.ttl' = '0';
SELECT k, COUNT(*) FROM ev GROUP BY k;

-- case: state that cannot grow =>
RESET 'table.exec.state.ttl';
SELECT COUNT(*), MAX(v) FROM ev;
SELECT v > 0, SUM(v) FROM ev GROUP BY v > 0;
SELECT k FROM ev LIMIT 3;
SELECT k, v FROM ev ORDER BY v DESC LIMIT 3;
SELECT x, COUNT(*) FROM (VALUES (1), (2), (1)) t(x) GROUP BY x;
SELECT window_end, COUNT(*) FROM TABLE(TUMBLE(TABLE ev, DESCRIPTOR(ts), INTERVAL '1' HOUR)) GROUP BY window_start, window_end;
SELECT SUM(v) OVER (PARTITION BY k ORDER BY ts RANGE INTERVAL '1' HOUR PRECEDING) FROM ev;
SELECT e.k, d.v FROM ev e JOIN dim FOR SYSTEM_TIME AS OF e.pt d ON e.k = d.k;

-- case: keep-last under a longer sum => counted-twice
SELECT k, SUM(v) FROM (
  SELECT /*+ STATE_TTL('10s') */ *, ROW_NUMBER() OVER (PARTITION BY id ORDER BY pt DESC) n FROM ev)
WHERE n = 1 GROUP BY k;

-- case: an aggregate, through a join, under a longer one => counted-twice expiring-dimension
SELECT d.v, COUNT(*) FROM (SELECT /*+ STATE_TTL('1h') */ k, COUNT(*) n FROM ev GROUP BY k) c
LEFT JOIN dim d ON c.k = d.k AND c.n > d.v GROUP BY d.v;

-- case: a short keep-first deduplication under a long aggregate =>
SELECT /*+ STATE_TTL('0') */ k, SUM(v) FROM (
  SELECT /*+ STATE_TTL('10s') */ *, ROW_NUMBER() OVER (PARTITION BY id ORDER BY pt) n FROM ev)
WHERE n = 1 GROUP BY k;
SELECT k, COUNT(*) FROM (SELECT /*+ STATE_TTL('1h') */ DISTINCT k, id FROM ev) GROUP BY k;

-- case: the same retention all along, and an upsert sink =>
SELECT n, COUNT(*) FROM (SELECT k, COUNT(*) n FROM ev GROUP BY k) GROUP BY n;
INSERT INTO dim SELECT /*+ STATE_TTL('1h') */ k, SUM(v) FROM ev GROUP BY k;

-- case: an aggregate over captured changes => lost-retraction
SELECT k, SUM(v) FROM cdc GROUP BY k;

-- case: the same in two phases => lost-retraction
SET 'table.exec.mini-batch.enabled' = 'true';
SET 'table.exec.mini-batch.size' = '9';
SET 'table.exec.mini-batch.allow-latency' = '1s';
SET 'table.optimizer.distinct-agg.split.enabled' = 'true';
SELECT k, COUNT(DISTINCT v) FROM cdc GROUP BY k;

-- case: an outer join => lost-retraction
SELECT e.id, c.v FROM ev e LEFT JOIN cdc c ON e.k = c.k;

-- case: a Top-N over a longer aggregate => lost-retraction
SELECT /*+ STATE_TTL('1h') */ k, s FROM (SELECT /*+ STATE_TTL('2h') */ k, SUM(v) s FROM ev GROUP BY k) ORDER BY s LIMIT 3;

-- case: a normalizer => lost-retraction
INSERT INTO log SELECT k, v FROM ups;

-- case: a materializer => lost-retraction
INSERT INTO dim SELECT k, v FROM cdc ON CONFLICT DO DEDUPLICATE;

-- case: what takes retractions never expires =>
SELECT /*+ STATE_TTL('0') */ k, SUM(v) FROM ups GROUP BY k;
INSERT INTO dim /*+ STATE_TTL('0') */ SELECT k, v FROM cdc ON CONFLICT DO DEDUPLICATE;

-- case: recent events joined to a dimension that is kept =>
SELECT c.k, SUM(c.v) FROM (SELECT /*+ STATE_TTL('1h', 'c' = '0') */ c.k, e.v FROM ev e LEFT JOIN cdc c ON e.id = c.id) AS c(k, v)
GROUP BY c.k;

-- case: a filter => stateless-scope
SELECT /*+ STATE_TTL('1h') */ k FROM ev WHERE v > 0;

-- case: all state is under an inner hint => stateless-scope
SELECT /*+ STATE_TTL('1h') */ * FROM (SELECT /*+ STATE_TTL('2h') */ k, COUNT(*) FROM ev GROUP BY k);

-- case: a CTE that nothing reads => stateless-scope
WITH unread AS (SELECT /*+ STATE_TTL('1h') */ DISTINCT k FROM ev) SELECT k FROM ev;

-- case: state further in =>
SELECT /*+ STATE_TTL('1h') */ * FROM (SELECT k, COUNT(*) FROM ev GROUP BY k);

-- case: keyed on a deduplication => ignored-keyed-hint
SELECT k FROM (SELECT /*+ STATE_TTL('ev' = '1h') */ k, ROW_NUMBER() OVER (PARTITION BY k ORDER BY pt) n FROM ev) WHERE n = 1;

-- case: keyed on OVER => ignored-keyed-hint
SELECT /*+ STATE_TTL('ev' = '1h') */ SUM(v) OVER (PARTITION BY k ORDER BY pt) FROM ev;

-- case: keyed on a limit => ignored-keyed-hint
SELECT /*+ STATE_TTL('ev' = '1h') */ k, v FROM ev ORDER BY v LIMIT 3;

-- case: keyed on a semi join => ignored-keyed-hint expiring-dimension
SELECT /*+ STATE_TTL('ev' = '1h') */ k FROM ev WHERE k IN (SELECT k FROM dim);

-- case: keyed on a join and an aggregate =>
SELECT /*+ STATE_TTL('e' = '1h', 'd' = '0s') */ e.id FROM ev e JOIN dim d ON e.k = d.k;
SELECT /*+ STATE_TTL('ev' = '1h') */ k, COUNT(*) FROM ev GROUP BY k;

-- case: no plus sign => missing-plus
SELECT /* state_ttl('1h') */ k, COUNT(*) FROM ev GROUP BY k;

-- case: a space before the plus sign, in a view => missing-plus
CREATE VIEW v AS SELECT /* + STATE_TTL('1h') */ k, COUNT(*) n FROM ev GROUP BY k;

-- case: talk of hints =>
SELECT /* no STATE_TTL('1h') here */ '/* STATE_TTL(x) */' FROM ev;

-- case: a view under two hints => lengthened-by-sharing
CREATE VIEW v AS SELECT k, SUM(v) v FROM ev GROUP BY k;
BEGIN STATEMENT SET;
INSERT INTO log SELECT /*+ STATE_TTL('1h') */ * FROM v;
INSERT INTO log SELECT /*+ STATE_TTL('2h') */ k, v + 1 FROM v;
END;

-- case: a view with its own hint, read twice =>
CREATE VIEW v AS SELECT /*+ STATE_TTL('1h') */ k, SUM(v) v FROM ev GROUP BY k;
BEGIN STATEMENT SET;
INSERT INTO log SELECT * FROM v;
INSERT INTO log SELECT k, v + 1 FROM v;
END;

-- case: a multi-join with one input named => unnamed-input
SET 'table.optimizer.multi-join.enabled' = 'true';
SELECT /*+ STATE_TTL('a' = '1h') */ a.v FROM ev a JOIN ev b ON a.k = b.k JOIN ev c ON a.k = c.k;

-- case: the same in a scope =>
SET 'table.optimizer.multi-join.enabled' = 'true';
SELECT /*+ STATE_TTL('2h', 'a' = '1h') */ a.v FROM ev a JOIN ev b ON a.k = b.k JOIN ev c ON a.k = c.k;

-- case: silenced for one job =>
SET 'scoped-ttl.check.ignore' = 'missing-plus, Lost-Retraction';
SELECT /* STATE_TTL('1h') */ k, SUM(v) FROM cdc GROUP BY k;

-- case: a dimension that expires while it is joined => expiring-dimension
SELECT e.id, d.v FROM ev e JOIN dim d ON e.k = d.k;

-- case: a dimension that stays, and two streams =>
SELECT /*+ STATE_TTL('1h', REFRESH_ON_READ) */ e.id, d.v FROM ev e JOIN dim d ON e.k = d.k;
SELECT /*+ STATE_TTL('1h', 'd' = '0') */ e.id, d.v FROM ev e JOIN dim d ON e.k = d.k;
SELECT e.id, f.v FROM ev e JOIN ev f ON e.k = f.k;

-- case: a backfill on the wall clock => wall-clock-replay
CREATE TABLE past WITH ('scan.bounded.mode' = 'latest-offset') LIKE ev;
SELECT k, COUNT(*) FROM past GROUP BY k;

-- case: a backfill by event time, or without expiry =>
CREATE TABLE past WITH ('scan.bounded.mode' = 'latest-offset') LIKE ev;
SELECT /*+ STATE_TTL('1h', EVENT_TIME) */ k, COUNT(*) FROM past GROUP BY k;
SELECT /*+ STATE_TTL('0') */ k, COUNT(*) FROM past GROUP BY k;

-- case: updates that go from one clock to the other => counted-twice lost-retraction stalled-clock
SELECT /*+ STATE_TTL('1h', EVENT_TIME) */ n, COUNT(*)
FROM (SELECT /*+ STATE_TTL('1h') */ k, COUNT(*) n FROM ev GROUP BY k) GROUP BY n;

-- case: a joined row that outlives the aggregate that made it => counted-twice
SELECT /*+ STATE_TTL('1h', REFRESH_ON_READ) */ e.id, c.n
FROM ev e JOIN (SELECT /*+ STATE_TTL('1h') */ v, COUNT(*) n FROM ev GROUP BY k, v) c ON e.v = c.v;

-- case: a kept row that a filter would take back => counted-twice
SELECT /*+ STATE_TTL('1h', 'c' = '0') */ e.id, c.s
FROM ev e JOIN (SELECT /*+ STATE_TTL('1h') */ k, SUM(v) s FROM ev GROUP BY k HAVING SUM(v) > 0) c ON e.k = c.k;

-- case: a kept row whose normalizer has a hint of its own => lost-retraction
SELECT /*+ STATE_TTL('1h', 'u' = '0') */ e.id, u.v FROM ev e JOIN ups /*+ STATE_TTL('1h') */ u ON e.id = u.v;

-- case: the same three inside one scope =>
SELECT /*+ STATE_TTL('1h', REFRESH_ON_READ) */ e.id, c.n
FROM ev e JOIN (SELECT v, COUNT(*) n FROM ev GROUP BY k, v) c ON e.v = c.v;
SELECT /*+ STATE_TTL('1h', 'c' = '0') */ e.id, c.s
FROM ev e JOIN (SELECT k, SUM(v) s FROM ev GROUP BY k HAVING SUM(v) > 0) c ON e.k = c.k;
SELECT /*+ STATE_TTL('1h', 'u' = '0') */ e.id, u.v FROM ev e JOIN ups u ON e.id = u.v;

-- case: and on the inner side of an outer join =>
SELECT /*+ STATE_TTL('1h', 'u' = '0') */ e.id, u.v FROM ev e LEFT JOIN ups u ON e.id = u.v;
SELECT /*+ STATE_TTL('1h', REFRESH_ON_READ) */ e.id, u.v FROM ev e LEFT JOIN ups u ON e.id = u.v;

-- case: a Top-N under an aggregate, without a hint => keep-alive-conflict
SELECT v, COUNT(*) FROM (
  SELECT *, ROW_NUMBER() OVER (PARTITION BY k ORDER BY v DESC) n FROM ev) WHERE n = 1 GROUP BY v;

-- case: a deduplication by row time under an aggregate, without a hint => keep-alive-conflict
SELECT v, COUNT(*) FROM (
  SELECT *, ROW_NUMBER() OVER (PARTITION BY k ORDER BY ts DESC) n FROM ev) WHERE n = 1 GROUP BY v;

-- case: a hint, or a producer that repeats its result =>
SELECT /*+ STATE_TTL('1h') */ FIRST_VALUE(k) FROM (
  SELECT *, ROW_NUMBER() OVER (PARTITION BY k ORDER BY v DESC) n FROM ev) WHERE n = 1;
SELECT m, LISTAGG(k) FROM (SELECT k, MAX(v) m FROM ev GROUP BY k) GROUP BY m;

-- case: an outer side that outlives an aggregate in another scope => counted-twice
SELECT /*+ STATE_TTL('1h') */ c.n, e.id
FROM (SELECT /*+ STATE_TTL('1h') */ k, COUNT(*) n FROM ev GROUP BY k) c LEFT JOIN ev e ON c.n = e.id;

-- case: the same outer side inside one scope =>
SELECT /*+ STATE_TTL('1h') */ c.n, e.id
FROM (SELECT k, COUNT(*) n FROM ev GROUP BY k) c LEFT JOIN ev e ON c.n = e.id;

-- case: a typo beside a code that is silenced => unknown-code
SET 'scoped-ttl.check.ignore' = 'lost-retraction, counted-thrice';
SELECT /*+ STATE_TTL('1h') */ k, SUM(v) FROM cdc GROUP BY k;

-- case: sources that end =>
RESET 'table.exec.state.ttl';
CREATE TABLE few (k INT) WITH ('connector' = 'datagen', 'number-of-rows' = '9');
SELECT k, COUNT(*) FROM few GROUP BY k;
SELECT a.v, COUNT(*) FROM dim a JOIN dim b ON a.v = b.v GROUP BY a.v;

-- case: one of two that does not => unbounded-state
RESET 'table.exec.state.ttl';
SELECT e.id FROM ev e JOIN dim d ON e.k = d.k;

-- case: a quiet table in a join of captured changes => expiring-dimension
SELECT a.id FROM cdc a JOIN cdc b ON a.v = b.id;

-- case: a one-row view => expiring-dimension
CREATE VIEW today AS SELECT CURRENT_TIMESTAMP t;
SELECT e.id FROM ev e CROSS JOIN today WHERE e.ts < t;

-- case: the table of a temporal join => expiring-dimension
CREATE TABLE rates (k STRING PRIMARY KEY NOT ENFORCED, v INT, ts TIMESTAMP(3), WATERMARK FOR ts AS ts) WITH ('connector' = 'mysql-cdc');
SELECT e.id, r.v FROM ev e JOIN rates FOR SYSTEM_TIME AS OF e.ts r ON e.k = r.k;

-- case: the latest row of each key as a dimension => expiring-dimension
SELECT e.id, d.v FROM ev e JOIN (
  SELECT k, v FROM (SELECT *, ROW_NUMBER() OVER (PARTITION BY k ORDER BY pt DESC) n FROM ev) WHERE n = 1) d ON e.k = d.k;

-- case: event time without an idle timeout => stalled-clock
SELECT /*+ STATE_TTL('0', EVENT_TIME, 'e' = '1h') */ e.id FROM ev e JOIN ev f ON e.k = f.k;

-- case: with one =>
CREATE TABLE idling WITH ('scan.watermark.idle-timeout' = '1 min') LIKE ev;
SELECT /*+ STATE_TTL('1h', EVENT_TIME) */ k, COUNT(*) FROM idling GROUP BY k;
SET 'table.exec.source.idle-timeout' = '1 min';
SELECT /*+ STATE_TTL('1h', EVENT_TIME) */ k, COUNT(*) FROM ev GROUP BY k;

-- case: a running total in a replay => wall-clock-replay
CREATE TABLE past WITH ('scan.bounded.mode' = 'latest-offset') LIKE ev;
SELECT SUM(v) OVER (PARTITION BY k ORDER BY ts) FROM past;

-- case: a bare number => ttl-without-unit
set table.exec.state.ttl = 3600;
SET 'table.exec.state.ttl' = '0';

-- case: other vendors' words => foreign-setting foreign-setting foreign-setting
SET 'sql.state-ttl' = '2 HOURS';
SET 'state.backend.gemini.ttl.ms' = '1000';
CREATE TABLE t (k INT) WITH ('connector' = 'hudi', 'index.state.ttl' = '1', 'state.ttl' = '1h', 'lookup.cache.ttl' = '1s');

-- case: a materializer without a TTL => ignored-retention
SET 'table.exec.sink.upsert-materialize-strategy.type' = 'MAP';
INSERT INTO dim SELECT k, v FROM cdc ON CONFLICT DO DEDUPLICATE;

-- case: asynchronous state, unless the statement has a hint or the backend is ForSt => ignored-retention
SET 'table.exec.async-state.enabled' = 'true';
SELECT k, COUNT(*) FROM ev GROUP BY k;
SELECT /*+ STATE_TTL('1h') */ id, COUNT(*) FROM ev GROUP BY id;
SET 'state.backend.type' = 'forst';
SELECT v, COUNT(*) FROM ev GROUP BY v;

-- case: the lowest price, and the highest by two columns => undeclared-updates undeclared-updates
SELECT k, v FROM (SELECT *, ROW_NUMBER() OVER (PARTITION BY k ORDER BY v) n FROM ev) WHERE n = 1;
SELECT k, v FROM (SELECT *, ROW_NUMBER() OVER (PARTITION BY k ORDER BY v DESC, id) n FROM ev) WHERE n = 1;

-- case: the cures for that =>
SELECT k, v FROM (SELECT *, ROW_NUMBER() OVER (PARTITION BY k ORDER BY -v DESC) n FROM ev) WHERE n = 1;
SET 'table.exec.mini-batch.enabled' = 'true';
SET 'table.exec.mini-batch.size' = '9';
SET 'table.exec.mini-batch.allow-latency' = '1s';
SELECT k, v FROM (SELECT *, ROW_NUMBER() OVER (PARTITION BY k ORDER BY v) n FROM ev) WHERE n = 1;

-- case: waived before, in and after a statement =>
-- scoped-ttl: ignore lost-retraction (rows are never deleted)
SELECT k, SUM(v) FROM cdc GROUP BY k;
SELECT k, MAX(v) /* Scoped-TTL: IGNORE counted-twice, lost-retraction */ FROM cdc GROUP BY k;
SELECT k, MIN(v) FROM cdc GROUP BY k; -- scoped-ttl: ignore lost-retraction: rows are never deleted

-- case: but for one statement alone => lost-retraction lost-retraction
SELECT k, SUM(v) FROM cdc GROUP BY k; -- scoped-ttl: ignore lost-retraction
SELECT k, MIN(v) FROM cdc GROUP BY k;
EXECUTE STATEMENT SET BEGIN
-- scoped-ttl: ignore lost-retraction
INSERT INTO log SELECT k, SUM(v) FROM cdc GROUP BY k;
INSERT INTO log SELECT k, MIN(v) FROM cdc GROUP BY k;
END;

-- case: waived on a view, or on what reads it =>
-- scoped-ttl: ignore lost-retraction
CREATE VIEW a AS SELECT k, SUM(v) v FROM cdc GROUP BY k;
CREATE VIEW b AS SELECT k, MAX(v) v FROM cdc GROUP BY k;
SELECT * FROM a;
-- scoped-ttl: ignore lost-retraction
SELECT * FROM b;

-- case: a waiver with a typo => unknown-code lost-retraction
-- scoped-ttl: ignore lost-retractions
SELECT k, SUM(v) FROM cdc GROUP BY k;

-- case: retentions that cover an update horizon, on either clock =>
-- scoped-ttl: update-horizon 12h
CREATE TABLE recent (id BIGINT PRIMARY KEY NOT ENFORCED, k STRING, v INT, ts TIMESTAMP(3), WATERMARK FOR ts AS ts)
  WITH ('connector' = 'upsert-kafka', 'scan.watermark.idle-timeout' = '1 min');
SELECT k, SUM(v) FROM recent GROUP BY k;
SELECT /*+ STATE_TTL('12h', EVENT_TIME) */ k, SUM(v) FROM recent /*+ STATE_TTL('12h') */ GROUP BY k;
SELECT /*+ STATE_TTL('0') */ k, SUM(v) FROM recent /*+ STATE_TTL('12h') */ GROUP BY k;
SELECT /*+ STATE_TTL('12h') */ k, SUM(v) FROM recent /*+ STATE_TTL('0') */ GROUP BY k;

-- case: a retention just under the horizon => lost-retraction
CREATE TABLE recent LIKE cdc; -- scoped-ttl: update-horizon 1441min
SELECT k, SUM(v) FROM recent GROUP BY k;

-- case: a horizon ends with its table, and is not inherited => lost-retraction lost-retraction
CREATE TABLE recent LIKE cdc; -- scoped-ttl: update-horizon 1h
CREATE TABLE copied LIKE recent;
SELECT k, SUM(v) FROM copied GROUP BY k;
DROP TABLE recent;
CREATE TABLE IF NOT EXISTS recent LIKE cdc;
SELECT k, SUM(v) FROM recent GROUP BY k;

-- case: a horizon follows a renamed table =>
CREATE TABLE recent LIKE cdc; -- scoped-ttl: update-horizon 1h
CREATE TABLE IF NOT EXISTS recent LIKE cdc;
ALTER TABLE recent RENAME TO renamed;
SELECT k, SUM(v) FROM renamed GROUP BY k;

-- case: a deduplication that expires within the horizon of its table => early-expiry
CREATE TABLE retried LIKE ev; -- scoped-ttl: update-horizon 2d
SELECT k FROM (SELECT *, ROW_NUMBER() OVER (PARTITION BY id ORDER BY pt) n FROM retried) WHERE n = 1;

-- case: a day bounds the changes that a consumer gets =>
SELECT /*+ STATE_TTL('0') */ k, MAX(n) FROM (
  SELECT /*+ STATE_TTL('1d') */ k, COUNT(*) n FROM ev GROUP BY k, CAST(ts AS DATE)) GROUP BY k;
SELECT k, MAX(n) FROM (SELECT /*+ STATE_TTL('0') */ k, COUNT(*) n FROM ev GROUP BY k, CAST(ts AS DATE)) GROUP BY k;

-- case: an hour of the day, a rollup and a plain date bound nothing => counted-twice counted-twice counted-twice
CREATE TABLE people (k STRING, born TIMESTAMP(3)) WITH ('connector' = 'kafka');
SELECT /*+ STATE_TTL('0') */ k, MAX(n) FROM (
  SELECT /*+ STATE_TTL('2d') */ k, COUNT(*) n FROM ev GROUP BY k, HOUR(ts)) GROUP BY k;
SELECT /*+ STATE_TTL('0') */ k, MAX(n) FROM (
  SELECT /*+ STATE_TTL('2d') */ k, COUNT(*) n FROM ev GROUP BY ROLLUP (k, CAST(ts AS DATE))) GROUP BY k;
SELECT /*+ STATE_TTL('0') */ k, MAX(n) FROM (
  SELECT /*+ STATE_TTL('2d') */ k, COUNT(*) n FROM people GROUP BY k, CAST(born AS DATE)) GROUP BY k;

-- case: the results of a window arrive together =>
SELECT k FROM (SELECT /*+ STATE_TTL('1min') */ *, ROW_NUMBER() OVER (PARTITION BY window_end ORDER BY c DESC) n FROM (
  SELECT window_end, k, COUNT(*) c FROM TABLE(TUMBLE(TABLE ev, DESCRIPTOR(ts), INTERVAL '1' HOUR))
  GROUP BY window_start, window_end, k)) WHERE n <= 3;

-- case: ten years are never =>
SET 'table.exec.state.ttl' = '3650d';
SELECT e.id, u.v FROM ev e LEFT JOIN ups u ON e.id = u.id;
SELECT /*+ STATE_TTL('0') */ n, COUNT(*) FROM (SELECT /*+ STATE_TTL('3650d', EVENT_TIME) */ k, COUNT(*) n FROM ev GROUP BY k) GROUP BY n;
SELECT v, COUNT(*) FROM (SELECT *, ROW_NUMBER() OVER (PARTITION BY k ORDER BY v DESC) n FROM ev) WHERE n = 1 GROUP BY v;

-- case: one day less is not => lost-retraction
SELECT /*+ STATE_TTL('3649d') */ k, SUM(v) FROM cdc GROUP BY k;

-- case: one table behind three operators => lost-retraction
SELECT /*+ STATE_TTL('1h') */ n, COUNT(*) FROM (
  SELECT /*+ STATE_TTL('2h') */ k, COUNT(*) n FROM ups /*+ STATE_TTL('3h') */ GROUP BY k) GROUP BY n;

-- case: one chain without a retention => unbounded-state
RESET 'table.exec.state.ttl';
SELECT n, COUNT(*) FROM (SELECT k, COUNT(*) n FROM ups GROUP BY k) GROUP BY n;
