-- Operators that a scope covers, in the forms that Flink's options give them, and those it leaves alone.

-- case: OVER window
SELECT /*+ STATE_TTL('1h') */ id, SUM(ms) OVER (PARTITION BY visitor ORDER BY ts) FROM clicks;
--> Fragment 1h: hint at line 1, column 12
-->   OverAggregate(key=[visitor]) ttl=[1h] own
-->
--> Calc(select=[id, CASE((w0$o0 > 0), w0$o1, null:INTEGER) AS EXPR$1])
--> +- OverAggregate(partitionBy=[visitor], orderBy=[ts ASC], window=[ RANGE BETWEEN UNBOUNDED PRECEDING AND CURRENT ROW], select=[id, visitor, ms, ts, COUNT(ms) AS w0$o0, $SUM0(ms) AS w0$o1])
-->    +- Exchange(distribution=[hash[visitor]])
-->       +- WatermarkAssigner(rowtime=[ts], watermark=[ts])
-->          +- Calc(select=[id, visitor, ms, ts])
-->             +- TableSourceScan(table=[[default_catalog, default_database, clicks]], fields=[id, visitor, page, lang, ms, ts])

-- case: temporal join over a versioned view
CREATE VIEW last_sale AS SELECT visitor, cents, ts FROM (
  SELECT /*+ STATE_TTL('7d') */ *, ROW_NUMBER() OVER (PARTITION BY visitor ORDER BY ts DESC) rn FROM sales) WHERE rn = 1;
SELECT /*+ STATE_TTL('2d') */ c.id, s.cents FROM clicks c
JOIN last_sale FOR SYSTEM_TIME AS OF c.ts s ON c.visitor = s.visitor;
--> Fragment 7d: hint in view last_sale
-->   Deduplicate(key=[visitor]) ttl=[7d] own
--> Fragment 2d: hint at line 1, column 12
-->   TemporalJoin(key=[visitor]) ttl=[2d] own
-->
--> Calc(select=[id, cents])
--> +- TemporalJoin(joinType=[InnerJoin], where=[((visitor = visitor0) AND __TEMPORAL_JOIN_CONDITION(ts, ts0, __TEMPORAL_JOIN_CONDITION_PRIMARY_KEY(visitor0), __TEMPORAL_JOIN_LEFT_KEY(visitor), __TEMPORAL_JOIN_RIGHT_KEY(visitor0)))], select=[id, visitor, ts, visitor0, cents, ts0])
-->    :- Exchange(distribution=[hash[visitor]])
-->    :  +- WatermarkAssigner(rowtime=[ts], watermark=[ts])
-->    :     +- Calc(select=[id, visitor, ts])
-->    :        +- TableSourceScan(table=[[default_catalog, default_database, clicks]], fields=[id, visitor, page, lang, ms, ts])
-->    +- Exchange(distribution=[hash[visitor]])
-->       +- Deduplicate(keep=[LastRow], key=[visitor], order=[ROWTIME], outputInsertOnly=[false])
-->          +- Exchange(distribution=[hash[visitor]])
-->             +- Calc(select=[visitor, cents, ts])
-->                +- WatermarkAssigner(rowtime=[ts], watermark=[ts])
-->                   +- TableSourceScan(table=[[default_catalog, default_database, sales]], fields=[click, visitor, cents, ts])

-- case: windows clean up by time, and a time attribute crosses the cut
SELECT /*+ STATE_TTL('2d') */ window_start, COUNT(*) FROM TABLE(TUMBLE((
  SELECT /*+ STATE_TTL('1h') */ ts, SUM(ms) OVER (PARTITION BY visitor ORDER BY ts) s FROM clicks
), DESCRIPTOR(ts), INTERVAL '1' MINUTE)) WHERE s > 5 GROUP BY window_start, window_end;
--> Fragment 1h: hint at line 2, column 14
-->   OverAggregate(key=[visitor]) ttl=[1h] own
-->
--> Calc(select=[window_start, EXPR$1])
--> +- GlobalWindowAggregate(window=[TUMBLE(slice_end=[$slice_end], size=[1 min])], select=[COUNT(count1$0) AS EXPR$1, start('w$) AS window_start, end('w$) AS window_end])
-->    +- Exchange(distribution=[single])
-->       +- LocalWindowAggregate(window=[TUMBLE(time_col=[ts], size=[1 min])], select=[COUNT(*) AS count1$0, slice_end('w$) AS $slice_end])
-->          +- Calc(select=[ts], where=[(CASE((w0$o0 > 0), w0$o1, null:INTEGER) > 5)])
-->             +- OverAggregate(partitionBy=[visitor], orderBy=[ts ASC], window=[ RANGE BETWEEN UNBOUNDED PRECEDING AND CURRENT ROW], select=[visitor, ms, ts, COUNT(ms) AS w0$o0, $SUM0(ms) AS w0$o1])
-->                +- Exchange(distribution=[hash[visitor]])
-->                   +- WatermarkAssigner(rowtime=[ts], watermark=[ts])
-->                      +- Calc(select=[visitor, ms, ts])
-->                         +- TableSourceScan(table=[[default_catalog, default_database, clicks]], fields=[id, visitor, page, lang, ms, ts])

-- case: an interval join is left alone
SELECT /*+ STATE_TTL('1h') */ c.id FROM clicks c JOIN sales s
ON c.id = s.click AND s.ts BETWEEN c.ts AND c.ts + INTERVAL '1' HOUR;
--> No operator keeps idle state.
-->
--> Calc(select=[id])
--> +- IntervalJoin(joinType=[InnerJoin], windowBounds=[isRowTime=true, leftLowerBound=-3600000, leftUpperBound=0, leftTimeIndex=1, rightTimeIndex=1], where=[((id = click) AND (ts0 >= ts) AND (ts0 <= (ts + 3600000:INTERVAL HOUR)))], select=[id, ts, click, ts0])
-->    :- Exchange(distribution=[hash[id]])
-->    :  +- WatermarkAssigner(rowtime=[ts], watermark=[ts])
-->    :     +- Calc(select=[id, ts])
-->    :        +- TableSourceScan(table=[[default_catalog, default_database, clicks]], fields=[id, visitor, page, lang, ms, ts])
-->    +- Exchange(distribution=[hash[click]])
-->       +- Calc(select=[click, ts])
-->          +- WatermarkAssigner(rowtime=[ts], watermark=[ts])
-->             +- TableSourceScan(table=[[default_catalog, default_database, sales]], fields=[click, visitor, cents, ts])

-- case: UNNEST between two scopes
SELECT /*+ STATE_TTL('2d') */ x, COUNT(*) FROM (
  SELECT /*+ STATE_TTL('1h') */ visitor, ARRAY_AGG(page) a FROM clicks GROUP BY visitor), UNNEST(a) u (x) GROUP BY x;
--> Fragment 1h: hint at line 2, column 14
-->   GroupAggregate(key=[visitor]) ttl=[1h] own
--> Fragment 2d: hint at line 1, column 12
-->   GroupAggregate(key=[x]) ttl=[2d] own
-->
--> GroupAggregate(groupBy=[x], select=[x, COUNT_RETRACT(*) AS EXPR$1])
--> +- Exchange(distribution=[hash[x]])
-->    +- Calc(select=[f0 AS x])
-->       +- Correlate(invocation=[$UNNEST_ROWS$1($cor0.a)], correlate=[table($UNNEST_ROWS$1($cor0.a))], select=[visitor,a,f0], rowType=[RecordType(BIGINT visitor, BIGINT ARRAY a, BIGINT f0)], joinType=[INNER])
-->          +- GroupAggregate(groupBy=[visitor], select=[visitor, ARRAY_AGG(page) AS a])
-->             +- Exchange(distribution=[hash[visitor]])
-->                +- Calc(select=[visitor, page])
-->                   +- WatermarkAssigner(rowtime=[ts], watermark=[ts])
-->                      +- Calc(select=[visitor, page, ts])
-->                         +- TableSourceScan(table=[[default_catalog, default_database, clicks]], fields=[id, visitor, page, lang, ms, ts])

-- case: all phases of a split DISTINCT
SET 'table.exec.mini-batch.enabled' = 'true';
SET 'table.exec.mini-batch.allow-latency' = '1s';
SET 'table.exec.mini-batch.size' = '100';
SET 'table.optimizer.distinct-agg.split.enabled' = 'true';
SELECT /*+ STATE_TTL('2d') */ n, MAX(lang) FROM (
  SELECT /*+ STATE_TTL('1h') */ lang, COUNT(DISTINCT visitor) n FROM clicks GROUP BY lang) GROUP BY n;
--> Fragment 1h: hint at line 2, column 14
-->   IncrementalGroupAggregate(key=[lang, MOD(HASH_CODE(visitor), 1024)]) ttl=[1h] own
-->   GlobalGroupAggregate(key=[lang]) ttl=[1h] own
--> Fragment 2d: hint at line 1, column 12
-->   GlobalGroupAggregate(key=[SUM(…)]) ttl=[2d] own
-->
--> GlobalGroupAggregate(groupBy=[$f1], select=[$f1, MAX_RETRACT(max$0) AS EXPR$1])
--> +- Exchange(distribution=[hash[$f1]])
-->    +- LocalGroupAggregate(groupBy=[$f1], select=[$f1, MAX_RETRACT(lang) AS max$0, COUNT_RETRACT(*) AS count1$1])
-->       +- GlobalGroupAggregate(groupBy=[lang], partialFinalType=[FINAL], select=[lang, $SUM0(count$0) AS $f1])
-->          +- Exchange(distribution=[hash[lang]])
-->             +- IncrementalGroupAggregate(partialAggGrouping=[lang, $f2], finalAggGrouping=[lang], select=[lang, COUNT(distinct$0 count$0) AS count$0])
-->                +- Exchange(distribution=[hash[lang, $f2]])
-->                   +- LocalGroupAggregate(groupBy=[lang, $f2], partialFinalType=[PARTIAL], select=[lang, $f2, COUNT(distinct$0 visitor) AS count$0, DISTINCT(visitor) AS distinct$0])
-->                      +- Calc(select=[lang, visitor, MOD(HASH_CODE(visitor), 1024) AS $f2])
-->                         +- MiniBatchAssigner(interval=[1000ms], mode=[ProcTime])
-->                            +- WatermarkAssigner(rowtime=[ts], watermark=[ts])
-->                               +- Calc(select=[lang, visitor, ts])
-->                                  +- TableSourceScan(table=[[default_catalog, default_database, clicks]], fields=[id, visitor, page, lang, ms, ts])

-- case: multi-joins of two blocks
SET 'table.optimizer.multi-join.enabled' = 'true';
SELECT /*+ STATE_TTL('1h') */ * FROM (
  SELECT /*+ STATE_TTL('2d') */ * FROM visitors a JOIN pages p ON a.id = p.id) x JOIN visitors b ON x.id = b.id;
--> Fragment 2d: hint at line 2, column 14
-->   MultiJoin(key=[id]) ttl=[2d, 2d] own
--> Fragment 1h: hint at line 1, column 12
-->   MultiJoin(key=[id]) ttl=[1h, 1h] own
-->
--> MultiJoin(commonJoinKey=[id], joinTypes=[INNER], inputUniqueKeys=[noUniqueKey, noUniqueKey], joinConditions=[(id = id1)], select=[id,country,age,id0,topic,words,id1,country0,age0], rowType=[RecordType(BIGINT id, VARCHAR(2147483647) country, INTEGER age, BIGINT id0, VARCHAR(2147483647) topic, INTEGER words, BIGINT id1, VARCHAR(2147483647) country0, INTEGER age0)])
--> :- Exchange(distribution=[hash[id]])
--> :  +- MultiJoin(commonJoinKey=[id], joinTypes=[INNER], inputUniqueKeys=[noUniqueKey, (id)], joinConditions=[(id = id0)], select=[id,country,age,id0,topic,words], rowType=[RecordType(BIGINT id, VARCHAR(2147483647) country, INTEGER age, BIGINT id0, VARCHAR(2147483647) topic, INTEGER words)])
--> :     :- Exchange(distribution=[hash[id]])(reuse_id=[1])
--> :     :  +- TableSourceScan(table=[[default_catalog, default_database, visitors]], fields=[id, country, age])
--> :     +- Exchange(distribution=[hash[id]])
--> :        +- TableSourceScan(table=[[default_catalog, default_database, pages]], fields=[id, topic, words])
--> +- Reused(reference_id=[1])

-- case: a multi-join's unnamed inputs take the scope's retention (names inputs)
SET 'table.optimizer.multi-join.enabled' = 'true';
SELECT /*+ STATE_TTL('1h', 'c' = '2 weeks'), STATE_TTL('v' = '0s') */ c.id, s.cents, v.age
FROM clicks c JOIN sales s ON c.visitor = s.visitor JOIN visitors v ON c.visitor = v.id;
--> Fragment 1h: hint at line 1, column 12
-->   MultiJoin(key=[visitor]) ttl=[14d, 1h, never] own
-->
--> Calc(select=[id, cents, age])
--> +- MultiJoin(commonJoinKey=[visitor], joinTypes=[INNER, INNER], inputUniqueKeys=[noUniqueKey, noUniqueKey, noUniqueKey], stateTtlHints=[[[STATE_TTL options:[14d, 0s, 0s]]]], joinConditions=[(visitor = visitor0), (visitor = id0)], select=[id,visitor,visitor0,cents,id0,age], rowType=[RecordType(BIGINT id, BIGINT visitor, BIGINT visitor0, INTEGER cents, BIGINT id0, INTEGER age)])
-->    :- Exchange(distribution=[hash[visitor]])
-->    :  +- Calc(select=[id, visitor])
-->    :     +- WatermarkAssigner(rowtime=[ts], watermark=[ts])
-->    :        +- Calc(select=[id, visitor, ts])
-->    :           +- TableSourceScan(table=[[default_catalog, default_database, clicks]], fields=[id, visitor, page, lang, ms, ts])
-->    :- Exchange(distribution=[hash[visitor]])
-->    :  +- Calc(select=[visitor, cents])
-->    :     +- WatermarkAssigner(rowtime=[ts], watermark=[ts])
-->    :        +- TableSourceScan(table=[[default_catalog, default_database, sales]], fields=[click, visitor, cents, ts])
-->    +- Exchange(distribution=[hash[id]])
-->       +- Calc(select=[id, age])
-->          +- TableSourceScan(table=[[default_catalog, default_database, visitors]], fields=[id, country, age])

-- case: changelog normalization
SET 'table.exec.source.cdc-events-duplicate' = 'true';
SELECT /*+ STATE_TTL('1h') */ topic, COUNT(*) FROM pages /*+ STATE_TTL('0') */ GROUP BY topic;
--> Fragment never: hint at line 1, column 62
-->   ChangelogNormalize(key=[id]) ttl=[never] own
--> Fragment 1h: hint at line 1, column 12
-->   GroupAggregate(key=[topic]) ttl=[1h] own
-->
--> GroupAggregate(groupBy=[topic], select=[topic, COUNT_RETRACT(*) AS EXPR$1])
--> +- Exchange(distribution=[hash[topic]])
-->    +- Calc(select=[topic])
-->       +- ChangelogNormalize(key=[id])
-->          +- Exchange(distribution=[hash[id]])
-->             +- DropUpdateBefore
-->                +- TableSourceScan(table=[[default_catalog, default_database, pages, project=[topic, id], metadata=[]]], fields=[topic, id])
