-- Each query gives (a, b). Where it says $INNER and $OUTER, the test puts retentions.
-- $EXPIRING is never '0': an outer, semi or anti join gets no keep-alive that stock Flink would not send.
-- All readers of ups share its normalizer, which has the longest of their retentions.
-- The input rows are (id, k, v): ev appends, ups upserts by id, cdc retracts.

-- an aggregate under an aggregate
SELECT $OUTER CAST(m AS STRING) a, COUNT(*) b FROM (SELECT $INNER k, MAX(v) m FROM ev GROUP BY k) GROUP BY m;
-- three in a row
SELECT $OUTER 'all' a, SUM(c * c) b FROM (
  SELECT $INNER m, COUNT(*) c FROM (SELECT $OUTER id, MIN(v) m FROM ev GROUP BY id) GROUP BY m);
-- distinct values
SELECT $OUTER k a, COUNT(DISTINCT v) b FROM ev GROUP BY k;
-- distinct values that are retracted
SELECT $OUTER k a, COUNT(DISTINCT v) b FROM (SELECT $EXPIRING k, v FROM ups) GROUP BY k;
-- a maximum that is retracted
SELECT $OUTER k a, CAST(MAX(s) AS BIGINT) b FROM (SELECT $INNER id, k, SUM(v) s FROM cdc GROUP BY id, k) GROUP BY k;
-- a join of two aggregates
SELECT $OUTER x.k a, CAST(x.m + y.s AS BIGINT) b
FROM (SELECT $INNER k, MAX(v) m FROM ev GROUP BY k) x JOIN (SELECT $INNER k, SUM(v) s FROM cdc GROUP BY k) y ON x.k = y.k;
-- an outer join whose inputs have no unique key
SELECT $OUTER x.k a, CAST(y.v AS BIGINT) b
FROM (SELECT $EXPIRING k, MIN(v) v FROM ev GROUP BY id, k) x LEFT JOIN (SELECT $EXPIRING k, v FROM ups) y ON x.k = y.k AND x.v < y.v;
-- a semi join
SELECT $OUTER k a, CAST(v AS BIGINT) b FROM (SELECT $EXPIRING * FROM ups) WHERE v IN (SELECT $EXPIRING MAX(v) FROM ev GROUP BY k);
-- deduplication to the last row
SELECT $OUTER k a, CAST(SUM(v) AS BIGINT) b FROM (
  SELECT $INNER k, v, ROW_NUMBER() OVER (PARTITION BY id ORDER BY pt DESC) rn FROM ev) WHERE rn = 1 GROUP BY k;
-- an appending Top-N
SELECT $OUTER k a, SUM(v * rn) b FROM (
  SELECT $INNER k, v, ROW_NUMBER() OVER (PARTITION BY k ORDER BY v DESC) rn FROM ev) WHERE rn <= 3 GROUP BY k;
-- a Top-1
SELECT $OUTER CAST(v AS STRING) a, COUNT(*) b FROM (
  SELECT $INNER v, ROW_NUMBER() OVER (PARTITION BY id ORDER BY v DESC) rn FROM ev) WHERE rn = 1 GROUP BY v;
-- an updating Top-N
SELECT $OUTER k a, SUM(c * rn) b FROM (
  SELECT $INNER *, ROW_NUMBER() OVER (PARTITION BY k ORDER BY c DESC) rn
  FROM (SELECT k, v, COUNT(DISTINCT id) c FROM ev GROUP BY k, v)) WHERE rn <= 2 GROUP BY k;
-- a retracting Top-N
SELECT $OUTER k a, CAST(SUM(v) AS BIGINT) b FROM (
  SELECT $INNER id, k, v, ROW_NUMBER() OVER (PARTITION BY k ORDER BY v, id) rn FROM cdc) WHERE rn <= 2 GROUP BY k;
-- ORDER BY with LIMIT
SELECT $OUTER 'all' a, CAST(SUM(v) AS BIGINT) b FROM (SELECT $EXPIRING id, v FROM ups ORDER BY v, id LIMIT 3);
-- a set operation
SELECT $OUTER k a, CAST(v AS BIGINT) b FROM (
  SELECT $EXPIRING DISTINCT k, v FROM ev EXCEPT SELECT $EXPIRING k, v FROM ups);
-- a distinct count in an OVER window
SELECT $OUTER k a, MAX(c) b FROM (SELECT $INNER k, COUNT(DISTINCT v) OVER (PARTITION BY k ORDER BY pt) c FROM ev) GROUP BY k;
