-- Inside a scope, nothing forgets a key before a join that holds its row.

-- case: a deduplication whose rows move between join keys (names inputs)
SELECT /*+ STATE_TTL('1h', 'd' = '0') */ s.cents, d.lang FROM sales s JOIN (
  SELECT visitor, lang FROM (SELECT *, ROW_NUMBER() OVER (PARTITION BY id ORDER BY pt DESC) n FROM clicks) WHERE n = 1
) d ON s.visitor = d.visitor
--> Fragment 1h: hint at line 1, column 12
-->   Deduplicate(key=[id]) ttl=[36500d] inherited, lengthened from 1h, as Join(visitor) keeps its rows by a keyed hint; stands for never
-->   Join(key=[visitor]) ttl=[1h, never] own
-->
--> Calc(select=[cents, lang])
--> +- Join(joinType=[InnerJoin], where=[(visitor = visitor0)], select=[visitor, cents, visitor0, lang], leftInputSpec=[NoUniqueKey], rightInputSpec=[NoUniqueKey])
-->    :- Exchange(distribution=[hash[visitor]])
-->    :  +- Calc(select=[visitor, cents])
-->    :     +- WatermarkAssigner(rowtime=[ts], watermark=[ts])
-->    :        +- TableSourceScan(table=[[default_catalog, default_database, sales]], fields=[click, visitor, cents, ts])
-->    +- Exchange(distribution=[hash[visitor]])
-->       +- Calc(select=[visitor, lang])
-->          +- Deduplicate(keep=[LastRow], key=[id], order=[PROCTIME], outputInsertOnly=[false])
-->             +- Exchange(distribution=[hash[id]])
-->                +- Calc(select=[id, visitor, lang, pt])
-->                   +- WatermarkAssigner(rowtime=[ts], watermark=[ts])
-->                      +- Calc(select=[id, visitor, page, lang, ms, ts, PROCTIME() AS pt])
-->                         +- TableSourceScan(table=[[default_catalog, default_database, clicks]], fields=[id, visitor, page, lang, ms, ts])

-- case: a deduplication that is joined on its own key (names inputs)
SELECT /*+ STATE_TTL('1h', 'd' = '0') */ s.cents, d.lang FROM sales s JOIN (
  SELECT id, lang FROM (SELECT *, ROW_NUMBER() OVER (PARTITION BY id ORDER BY pt DESC) n FROM clicks) WHERE n = 1
) d ON s.click = d.id
--> Fragment 1h: hint at line 1, column 12
-->   Deduplicate(key=[id]) ttl=[36500d] inherited, lengthened from 1h, as Join(click) keeps its rows by a keyed hint; stands for never
-->   Join(key=[click]) ttl=[1h, never] own
-->
--> Calc(select=[cents, lang])
--> +- Join(joinType=[InnerJoin], where=[(click = id)], select=[click, cents, id, lang], leftInputSpec=[NoUniqueKey], rightInputSpec=[JoinKeyContainsUniqueKey])
-->    :- Exchange(distribution=[hash[click]])
-->    :  +- Calc(select=[click, cents])
-->    :     +- WatermarkAssigner(rowtime=[ts], watermark=[ts])
-->    :        +- TableSourceScan(table=[[default_catalog, default_database, sales]], fields=[click, visitor, cents, ts])
-->    +- Exchange(distribution=[hash[id]])
-->       +- Calc(select=[id, lang])
-->          +- Deduplicate(keep=[LastRow], key=[id], order=[PROCTIME], outputInsertOnly=[false])
-->             +- Exchange(distribution=[hash[id]])
-->                +- Calc(select=[id, lang, pt])
-->                   +- WatermarkAssigner(rowtime=[ts], watermark=[ts])
-->                      +- Calc(select=[id, visitor, page, lang, ms, ts, PROCTIME() AS pt])
-->                         +- TableSourceScan(table=[[default_catalog, default_database, clicks]], fields=[id, visitor, page, lang, ms, ts])

-- case: a deduplication that only appends (names inputs)
SELECT /*+ STATE_TTL('1h', 'd' = '0') */ s.cents, d.lang FROM sales s JOIN (
  SELECT visitor, lang FROM (SELECT *, ROW_NUMBER() OVER (PARTITION BY id ORDER BY pt) n FROM clicks) WHERE n = 1
) d ON s.visitor = d.visitor
--> Fragment 1h: hint at line 1, column 12
-->   Deduplicate(key=[id]) ttl=[1h] inherited
-->   Join(key=[visitor]) ttl=[1h, never] own
-->
--> Calc(select=[cents, lang])
--> +- Join(joinType=[InnerJoin], where=[(visitor = visitor0)], select=[visitor, cents, visitor0, lang], leftInputSpec=[NoUniqueKey], rightInputSpec=[NoUniqueKey])
-->    :- Exchange(distribution=[hash[visitor]])
-->    :  +- Calc(select=[visitor, cents])
-->    :     +- WatermarkAssigner(rowtime=[ts], watermark=[ts])
-->    :        +- TableSourceScan(table=[[default_catalog, default_database, sales]], fields=[click, visitor, cents, ts])
-->    +- Exchange(distribution=[hash[visitor]])
-->       +- Calc(select=[visitor, lang])
-->          +- Deduplicate(keep=[FirstRow], key=[id], order=[PROCTIME], outputInsertOnly=[true])
-->             +- Exchange(distribution=[hash[id]])
-->                +- Calc(select=[id, visitor, lang, pt])
-->                   +- WatermarkAssigner(rowtime=[ts], watermark=[ts])
-->                      +- Calc(select=[id, visitor, page, lang, ms, ts, PROCTIME() AS pt])
-->                         +- TableSourceScan(table=[[default_catalog, default_database, clicks]], fields=[id, visitor, page, lang, ms, ts])

-- case: an aggregate that is joined on its own key
SELECT /*+ STATE_TTL('1h', REFRESH_ON_READ) */ s.cents, d.n FROM sales s
JOIN (SELECT visitor, COUNT(*) n FROM clicks GROUP BY visitor) d ON s.visitor = d.visitor
--> Fragment 1h REFRESH_ON_READ: hint at line 1, column 12
-->   GroupAggregate(key=[visitor]) ttl=[36500d REFRESH_ON_READ] inherited, lengthened from 1h, as Join(visitor) renews its rows on read; stands for never
-->   Join(key=[visitor]) ttl=[1h REFRESH_ON_READ, 1h REFRESH_ON_READ] own
-->
--> Calc(select=[cents, n])
--> +- Join(joinType=[InnerJoin], where=[(visitor = visitor0)], select=[visitor, cents, visitor0, n], leftInputSpec=[NoUniqueKey], rightInputSpec=[JoinKeyContainsUniqueKey])
-->    :- Exchange(distribution=[hash[visitor]])
-->    :  +- Calc(select=[visitor, cents])
-->    :     +- WatermarkAssigner(rowtime=[ts], watermark=[ts])
-->    :        +- TableSourceScan(table=[[default_catalog, default_database, sales]], fields=[click, visitor, cents, ts])
-->    +- Exchange(distribution=[hash[visitor]])
-->       +- GroupAggregate(groupBy=[visitor], select=[visitor, COUNT(*) AS n])
-->          +- Exchange(distribution=[hash[visitor]])
-->             +- Calc(select=[visitor])
-->                +- WatermarkAssigner(rowtime=[ts], watermark=[ts])
-->                   +- Calc(select=[visitor, ts])
-->                      +- TableSourceScan(table=[[default_catalog, default_database, clicks]], fields=[id, visitor, page, lang, ms, ts])

-- case: an aggregate whose rows a filter deletes
SELECT /*+ STATE_TTL('1h', REFRESH_ON_READ) */ s.cents, d.n FROM sales s
JOIN (SELECT visitor, COUNT(*) n FROM clicks GROUP BY visitor HAVING COUNT(*) < 9) d ON s.visitor = d.visitor
--> Fragment 1h REFRESH_ON_READ: hint at line 1, column 12
-->   GroupAggregate(key=[visitor]) ttl=[36500d REFRESH_ON_READ] inherited, lengthened from 1h, as Join(visitor) renews its rows on read; stands for never
-->   Join(key=[visitor]) ttl=[1h REFRESH_ON_READ, 1h REFRESH_ON_READ] own
-->
--> Calc(select=[cents, n])
--> +- Join(joinType=[InnerJoin], where=[(visitor = visitor0)], select=[visitor, cents, visitor0, n], leftInputSpec=[NoUniqueKey], rightInputSpec=[JoinKeyContainsUniqueKey])
-->    :- Exchange(distribution=[hash[visitor]])
-->    :  +- Calc(select=[visitor, cents])
-->    :     +- WatermarkAssigner(rowtime=[ts], watermark=[ts])
-->    :        +- TableSourceScan(table=[[default_catalog, default_database, sales]], fields=[click, visitor, cents, ts])
-->    +- Exchange(distribution=[hash[visitor]])
-->       +- Calc(select=[visitor, n], where=[(n < 9)])
-->          +- GroupAggregate(groupBy=[visitor], select=[visitor, COUNT(*) AS n])
-->             +- Exchange(distribution=[hash[visitor]])
-->                +- Calc(select=[visitor])
-->                   +- WatermarkAssigner(rowtime=[ts], watermark=[ts])
-->                      +- Calc(select=[visitor, ts])
-->                         +- TableSourceScan(table=[[default_catalog, default_database, clicks]], fields=[id, visitor, page, lang, ms, ts])

-- case: an aggregate that is joined on its result too (names inputs)
SELECT /*+ STATE_TTL('1h', EVENT_TIME, 'd' = '7d') */ s.cents FROM sales s
JOIN (SELECT visitor, COUNT(*) n FROM clicks GROUP BY visitor) d ON s.visitor = d.visitor AND s.click = d.n
--> Fragment 1h EVENT_TIME: hint at line 1, column 12
-->   GroupAggregate(key=[visitor]) ttl=[36500d EVENT_TIME] inherited, lengthened from 1h, as Join(visitor, click) keeps its rows while another input's watermark lags; stands for never
-->   Join(key=[visitor, click]) ttl=[1h EVENT_TIME, 7d EVENT_TIME] own
-->
--> Calc(select=[cents])
--> +- Join(joinType=[InnerJoin], where=[((visitor = visitor0) AND (click = n))], select=[click, visitor, cents, visitor0, n], leftInputSpec=[NoUniqueKey], rightInputSpec=[JoinKeyContainsUniqueKey])
-->    :- Exchange(distribution=[hash[visitor, click]])
-->    :  +- Calc(select=[click, visitor, cents])
-->    :     +- WatermarkAssigner(rowtime=[ts], watermark=[ts])
-->    :        +- TableSourceScan(table=[[default_catalog, default_database, sales]], fields=[click, visitor, cents, ts])
-->    +- Exchange(distribution=[hash[visitor, n]])
-->       +- GroupAggregate(groupBy=[visitor], select=[visitor, COUNT(*) AS n])
-->          +- Exchange(distribution=[hash[visitor]])
-->             +- Calc(select=[visitor])
-->                +- WatermarkAssigner(rowtime=[ts], watermark=[ts])
-->                   +- Calc(select=[visitor, ts])
-->                      +- TableSourceScan(table=[[default_catalog, default_database, clicks]], fields=[id, visitor, page, lang, ms, ts])

-- case: a shorter input (names inputs)
SELECT /*+ STATE_TTL('1h', 'd' = '1min') */ s.cents FROM sales s
JOIN (SELECT visitor, COUNT(*) n FROM clicks GROUP BY visitor) d ON s.click = d.n
--> Fragment 1h: hint at line 1, column 12
-->   GroupAggregate(key=[visitor]) ttl=[1h] inherited
-->   Join(key=[click]) ttl=[1h, 1min] own
-->
--> Calc(select=[cents])
--> +- Join(joinType=[InnerJoin], where=[(click = n)], select=[click, cents, n], leftInputSpec=[NoUniqueKey], rightInputSpec=[NoUniqueKey])
-->    :- Exchange(distribution=[hash[click]])
-->    :  +- Calc(select=[click, cents])
-->    :     +- WatermarkAssigner(rowtime=[ts], watermark=[ts])
-->    :        +- TableSourceScan(table=[[default_catalog, default_database, sales]], fields=[click, visitor, cents, ts])
-->    +- Exchange(distribution=[hash[n]])
-->       +- Calc(select=[n])
-->          +- GroupAggregate(groupBy=[visitor], select=[visitor, COUNT(*) AS n])
-->             +- Exchange(distribution=[hash[visitor]])
-->                +- Calc(select=[visitor])
-->                   +- WatermarkAssigner(rowtime=[ts], watermark=[ts])
-->                      +- Calc(select=[visitor, ts])
-->                         +- TableSourceScan(table=[[default_catalog, default_database, clicks]], fields=[id, visitor, page, lang, ms, ts])

-- case: a chain, as far as it updates (names inputs)
SELECT /*+ STATE_TTL('1h', 'd' = '7d') */ s.cents, d.total FROM sales s JOIN (
  SELECT n, COUNT(*) total FROM (
    SELECT visitor, COUNT(*) n FROM (SELECT *, ROW_NUMBER() OVER (PARTITION BY id ORDER BY pt) r FROM clicks)
    WHERE r = 1 GROUP BY visitor)
  GROUP BY n) d ON s.click = d.n
--> Fragment 1h: hint at line 1, column 12
-->   Deduplicate(key=[id]) ttl=[1h] inherited
-->   GroupAggregate(key=[visitor]) ttl=[7d] inherited, lengthened from 1h, as Join(click) keeps its rows by a keyed hint
-->   GroupAggregate(key=[n]) ttl=[7d] inherited, lengthened from 1h, as Join(click) keeps its rows by a keyed hint
-->   Join(key=[click]) ttl=[1h, 7d] own
-->
--> Calc(select=[cents, total])
--> +- Join(joinType=[InnerJoin], where=[(click = n)], select=[click, cents, n, total], leftInputSpec=[NoUniqueKey], rightInputSpec=[JoinKeyContainsUniqueKey])
-->    :- Exchange(distribution=[hash[click]])
-->    :  +- Calc(select=[click, cents])
-->    :     +- WatermarkAssigner(rowtime=[ts], watermark=[ts])
-->    :        +- TableSourceScan(table=[[default_catalog, default_database, sales]], fields=[click, visitor, cents, ts])
-->    +- Exchange(distribution=[hash[n]])
-->       +- GroupAggregate(groupBy=[n], select=[n, COUNT_RETRACT(*) AS total])
-->          +- Exchange(distribution=[hash[n]])
-->             +- Calc(select=[n])
-->                +- GroupAggregate(groupBy=[visitor], select=[visitor, COUNT(*) AS n])
-->                   +- Exchange(distribution=[hash[visitor]])
-->                      +- Calc(select=[visitor])
-->                         +- Deduplicate(keep=[FirstRow], key=[id], order=[PROCTIME], outputInsertOnly=[true])
-->                            +- Exchange(distribution=[hash[id]])
-->                               +- Calc(select=[id, visitor, pt])
-->                                  +- WatermarkAssigner(rowtime=[ts], watermark=[ts])
-->                                     +- Calc(select=[id, visitor, page, lang, ms, ts, PROCTIME() AS pt])
-->                                        +- TableSourceScan(table=[[default_catalog, default_database, clicks]], fields=[id, visitor, page, lang, ms, ts])

-- case: an aggregate in three phases (names inputs)
SET 'table.exec.mini-batch.enabled' = 'true';
SET 'table.exec.mini-batch.size' = '9';
SET 'table.exec.mini-batch.allow-latency' = '1s';
SET 'table.optimizer.distinct-agg.split.enabled' = 'true';
SELECT /*+ STATE_TTL('1h', 'd' = '7d') */ s.cents FROM sales s
JOIN (SELECT visitor, COUNT(DISTINCT page) n FROM clicks GROUP BY visitor) d ON s.click = d.n
--> Fragment 1h: hint at line 1, column 12
-->   IncrementalGroupAggregate(key=[visitor, MOD(HASH_CODE(page), 1024)]) ttl=[7d] inherited, lengthened from 1h, as Join(click) keeps its rows by a keyed hint
-->   GlobalGroupAggregate(key=[visitor]) ttl=[7d] inherited, lengthened from 1h, as Join(click) keeps its rows by a keyed hint
-->   Join(key=[click]) ttl=[1h, 7d] own
-->
--> Calc(select=[cents])
--> +- Join(joinType=[InnerJoin], where=[(click = n)], select=[click, cents, n], leftInputSpec=[NoUniqueKey], rightInputSpec=[NoUniqueKey], miniBatch=[true])
-->    :- Exchange(distribution=[hash[click]])
-->    :  +- Calc(select=[click, cents])
-->    :     +- MiniBatchAssigner(interval=[1000ms], mode=[ProcTime])
-->    :        +- WatermarkAssigner(rowtime=[ts], watermark=[ts])
-->    :           +- TableSourceScan(table=[[default_catalog, default_database, sales]], fields=[click, visitor, cents, ts])
-->    +- Exchange(distribution=[hash[n]])
-->       +- Calc(select=[$f1 AS n])
-->          +- GlobalGroupAggregate(groupBy=[visitor], partialFinalType=[FINAL], select=[visitor, $SUM0(count$0) AS $f1])
-->             +- Exchange(distribution=[hash[visitor]])
-->                +- IncrementalGroupAggregate(partialAggGrouping=[visitor, $f2], finalAggGrouping=[visitor], select=[visitor, COUNT(distinct$0 count$0) AS count$0])
-->                   +- Exchange(distribution=[hash[visitor, $f2]])
-->                      +- LocalGroupAggregate(groupBy=[visitor, $f2], partialFinalType=[PARTIAL], select=[visitor, $f2, COUNT(distinct$0 page) AS count$0, DISTINCT(page) AS distinct$0])
-->                         +- Calc(select=[visitor, page, MOD(HASH_CODE(page), 1024) AS $f2])
-->                            +- MiniBatchAssigner(interval=[1000ms], mode=[ProcTime])
-->                               +- WatermarkAssigner(rowtime=[ts], watermark=[ts])
-->                                  +- Calc(select=[visitor, page, ts])
-->                                     +- TableSourceScan(table=[[default_catalog, default_database, clicks]], fields=[id, visitor, page, lang, ms, ts])

-- case: a hint of its own, in either form (names inputs)
SELECT /*+ STATE_TTL('1h', 'a' = '7d', 'b' = '7d') */ a.visitor, b.page
FROM (SELECT /*+ STATE_TTL('1h') */ visitor, COUNT(*) n FROM clicks GROUP BY visitor) a
JOIN (SELECT /*+ STATE_TTL('clicks' = '2h') */ page, COUNT(*) n FROM clicks GROUP BY page) b ON a.n = b.n
--> Fragment 1h: hint at line 2, column 18
-->   GroupAggregate(key=[visitor]) ttl=[1h] own
--> Fragment 1h: hint at line 1, column 12
-->   GroupAggregate(key=[page]) ttl=[2h] inherited
-->   Join(key=[n]) ttl=[7d, 7d] own
-->
--> Calc(select=[visitor, page])
--> +- Join(joinType=[InnerJoin], where=[(n = n0)], select=[visitor, n, page, n0], leftInputSpec=[HasUniqueKey], rightInputSpec=[HasUniqueKey])
-->    :- Exchange(distribution=[hash[n]])
-->    :  +- GroupAggregate(groupBy=[visitor], select=[visitor, COUNT(*) AS n])
-->    :     +- Exchange(distribution=[hash[visitor]])
-->    :        +- Calc(select=[visitor])
-->    :           +- WatermarkAssigner(rowtime=[ts], watermark=[ts])
-->    :              +- Calc(select=[visitor, ts])
-->    :                 +- TableSourceScan(table=[[default_catalog, default_database, clicks]], fields=[id, visitor, page, lang, ms, ts])(reuse_id=[1])
-->    +- Exchange(distribution=[hash[n]])
-->       +- GroupAggregate(groupBy=[page], select=[page, COUNT(*) AS n])
-->          +- Exchange(distribution=[hash[page]])
-->             +- Calc(select=[page])
-->                +- WatermarkAssigner(rowtime=[ts], watermark=[ts])
-->                   +- Calc(select=[page, ts])
-->                      +- Reused(reference_id=[1])

-- case: a join outside every scope (names inputs)
SELECT /*+ STATE_TTL('d' = '7d') */ s.cents FROM (SELECT /*+ STATE_TTL('1h') */ DISTINCT click, cents FROM sales) s
JOIN (SELECT visitor, COUNT(*) n FROM clicks GROUP BY visitor) d ON s.click = d.n
--> Fragment 1h: hint at line 1, column 62
-->   GroupAggregate(key=[click, cents]) ttl=[1h] own
--> Fragment 36h: table.exec.state.ttl
-->   GroupAggregate(key=[visitor]) ttl=[36h] inherited
-->   Join(key=[click]) ttl=[36h, 7d] inherited
-->
--> Calc(select=[cents])
--> +- Join(joinType=[InnerJoin], where=[(click = n)], select=[click, cents, n], leftInputSpec=[HasUniqueKey], rightInputSpec=[NoUniqueKey])
-->    :- Exchange(distribution=[hash[click]])
-->    :  +- GroupAggregate(groupBy=[click, cents], select=[click, cents])
-->    :     +- Exchange(distribution=[hash[click, cents]])
-->    :        +- Calc(select=[click, cents])
-->    :           +- WatermarkAssigner(rowtime=[ts], watermark=[ts])
-->    :              +- TableSourceScan(table=[[default_catalog, default_database, sales]], fields=[click, visitor, cents, ts])
-->    +- Exchange(distribution=[hash[n]])
-->       +- Calc(select=[n])
-->          +- GroupAggregate(groupBy=[visitor], select=[visitor, COUNT(*) AS n])
-->             +- Exchange(distribution=[hash[visitor]])
-->                +- Calc(select=[visitor])
-->                   +- WatermarkAssigner(rowtime=[ts], watermark=[ts])
-->                      +- Calc(select=[visitor, ts])
-->                         +- TableSourceScan(table=[[default_catalog, default_database, clicks]], fields=[id, visitor, page, lang, ms, ts])

-- case: a kept input that is a join itself (names inputs)
SELECT /*+ STATE_TTL('1h', 'd' = '7d') */ s.cents, d.topic FROM sales s
JOIN (SELECT v.id, p.topic FROM visitors v JOIN pages p ON v.age = p.words) d ON s.visitor = d.id
--> Fragment 1h: hint at line 1, column 12
-->   Join(key=[age]) ttl=[7d, 7d] inherited, lengthened from 1h, as Join(visitor) keeps its rows by a keyed hint
-->   Join(key=[visitor]) ttl=[1h, 7d] own
-->
--> Calc(select=[cents, topic])
--> +- Join(joinType=[InnerJoin], where=[(visitor = id)], select=[visitor, cents, id, topic], leftInputSpec=[NoUniqueKey], rightInputSpec=[NoUniqueKey])
-->    :- Exchange(distribution=[hash[visitor]])
-->    :  +- Calc(select=[visitor, cents])
-->    :     +- WatermarkAssigner(rowtime=[ts], watermark=[ts])
-->    :        +- TableSourceScan(table=[[default_catalog, default_database, sales]], fields=[click, visitor, cents, ts])
-->    +- Exchange(distribution=[hash[id]])
-->       +- Calc(select=[id, topic])
-->          +- Join(joinType=[InnerJoin], where=[(age = words)], select=[id, age, topic, words], leftInputSpec=[NoUniqueKey], rightInputSpec=[NoUniqueKey])
-->             :- Exchange(distribution=[hash[age]])
-->             :  +- Calc(select=[id, age])
-->             :     +- TableSourceScan(table=[[default_catalog, default_database, visitors]], fields=[id, country, age])
-->             +- Exchange(distribution=[hash[words]])
-->                +- TableSourceScan(table=[[default_catalog, default_database, pages, project=[topic, words], metadata=[]]], fields=[topic, words])

-- case: events in a chain of joins that renew on read
SELECT /*+ STATE_TTL('1h', REFRESH_ON_READ) */ s.cents, p.topic, v.country FROM sales s
JOIN pages p ON s.click = p.id JOIN visitors v ON s.visitor = v.id
--> Fragment 1h REFRESH_ON_READ: hint at line 1, column 12
-->   Join(key=[click]) ttl=[1h REFRESH_ON_READ, 1h REFRESH_ON_READ] own
-->   Join(key=[visitor]) ttl=[1h REFRESH_ON_READ, 1h REFRESH_ON_READ] own
-->
--> Calc(select=[cents, topic, country])
--> +- Join(joinType=[InnerJoin], where=[(visitor = id)], select=[visitor, cents, topic, id, country], leftInputSpec=[NoUniqueKey], rightInputSpec=[NoUniqueKey])
-->    :- Exchange(distribution=[hash[visitor]])
-->    :  +- Calc(select=[visitor, cents, topic])
-->    :     +- Join(joinType=[InnerJoin], where=[(click = id)], select=[click, visitor, cents, id, topic], leftInputSpec=[NoUniqueKey], rightInputSpec=[JoinKeyContainsUniqueKey])
-->    :        :- Exchange(distribution=[hash[click]])
-->    :        :  +- Calc(select=[click, visitor, cents])
-->    :        :     +- WatermarkAssigner(rowtime=[ts], watermark=[ts])
-->    :        :        +- TableSourceScan(table=[[default_catalog, default_database, sales]], fields=[click, visitor, cents, ts])
-->    :        +- Exchange(distribution=[hash[id]])
-->    :           +- TableSourceScan(table=[[default_catalog, default_database, pages, project=[id, topic], metadata=[]]], fields=[id, topic])
-->    +- Exchange(distribution=[hash[id]])
-->       +- Calc(select=[id, country])
-->          +- TableSourceScan(table=[[default_catalog, default_database, visitors]], fields=[id, country, age])

-- case: a multi-join with two kept inputs (names inputs)
SET 'table.optimizer.multi-join.enabled' = 'true';
SELECT /*+ STATE_TTL('1h', 'a' = '7d', 'b' = '7d') */ s.cents, a.n FROM sales s
JOIN (SELECT visitor, COUNT(*) n FROM clicks GROUP BY visitor) a ON s.visitor = a.visitor
JOIN (SELECT visitor, MAX(page) m FROM clicks GROUP BY visitor) b ON s.visitor = b.visitor AND s.click = b.m
--> Fragment 1h: hint at line 1, column 12
-->   GroupAggregate(key=[visitor]) ttl=[7d] inherited, lengthened from 1h, as MultiJoin(visitor) keeps its rows by a keyed hint
-->   GroupAggregate(key=[visitor]) ttl=[7d] inherited, lengthened from 1h, as MultiJoin(visitor) keeps its rows by a keyed hint
-->   MultiJoin(key=[visitor]) ttl=[1h, 7d, 7d] own
-->
--> Calc(select=[cents, n])
--> +- MultiJoin(commonJoinKey=[visitor], joinTypes=[INNER, INNER], inputUniqueKeys=[noUniqueKey, (visitor), (visitor)], stateTtlHints=[[[STATE_TTL options:[0s, 7d, 7d]]]], joinConditions=[(visitor = visitor0), ((visitor = visitor1) AND (click = m))], select=[click,visitor,cents,visitor0,n,visitor1,m], rowType=[RecordType(BIGINT click, BIGINT visitor, INTEGER cents, BIGINT visitor0, BIGINT n, BIGINT visitor1, BIGINT m)])
-->    :- Exchange(distribution=[hash[visitor]])
-->    :  +- Calc(select=[click, visitor, cents])
-->    :     +- WatermarkAssigner(rowtime=[ts], watermark=[ts])
-->    :        +- TableSourceScan(table=[[default_catalog, default_database, sales]], fields=[click, visitor, cents, ts])
-->    :- Exchange(distribution=[hash[visitor]])
-->    :  +- GroupAggregate(groupBy=[visitor], select=[visitor, COUNT(*) AS n])
-->    :     +- Exchange(distribution=[hash[visitor]])
-->    :        +- Calc(select=[visitor])
-->    :           +- WatermarkAssigner(rowtime=[ts], watermark=[ts])
-->    :              +- Calc(select=[visitor, ts])
-->    :                 +- TableSourceScan(table=[[default_catalog, default_database, clicks]], fields=[id, visitor, page, lang, ms, ts])(reuse_id=[1])
-->    +- Exchange(distribution=[hash[visitor]])
-->       +- GroupAggregate(groupBy=[visitor], select=[visitor, MAX(page) AS m])
-->          +- Exchange(distribution=[hash[visitor]])
-->             +- Calc(select=[visitor, page])
-->                +- WatermarkAssigner(rowtime=[ts], watermark=[ts])
-->                   +- Calc(select=[visitor, page, ts])
-->                      +- Reused(reference_id=[1])

-- case: a view that two scopes share (names inputs)
WITH d AS (SELECT visitor, COUNT(*) n FROM clicks GROUP BY visitor)
SELECT /*+ STATE_TTL('1h', 'd' = '7d') */ s.click, d.visitor FROM sales s JOIN d ON s.click = d.n
UNION ALL SELECT /*+ STATE_TTL('2h') */ n, visitor FROM d
--> Fragment 2h: hint at line 3, column 22
-->   GroupAggregate(key=[visitor]) ttl=[7d] shared, lengthened from 2h, as Join(click) keeps its rows by a keyed hint
--> Fragment 1h: hint at line 2, column 12
-->   Join(key=[click]) ttl=[1h, 7d] own
-->
--> Union(all=[true], union=[click, visitor])
--> :- Calc(select=[click, visitor])
--> :  +- Join(joinType=[InnerJoin], where=[(click = n)], select=[click, visitor, n], leftInputSpec=[NoUniqueKey], rightInputSpec=[HasUniqueKey])
--> :     :- Exchange(distribution=[hash[click]])
--> :     :  +- Calc(select=[click])
--> :     :     +- WatermarkAssigner(rowtime=[ts], watermark=[ts])
--> :     :        +- TableSourceScan(table=[[default_catalog, default_database, sales]], fields=[click, visitor, cents, ts])
--> :     +- Exchange(distribution=[hash[n]])
--> :        +- GroupAggregate(groupBy=[visitor], select=[visitor, COUNT(*) AS n])(reuse_id=[1])
--> :           +- Exchange(distribution=[hash[visitor]])
--> :              +- Calc(select=[visitor])
--> :                 +- WatermarkAssigner(rowtime=[ts], watermark=[ts])
--> :                    +- Calc(select=[visitor, ts])
--> :                       +- TableSourceScan(table=[[default_catalog, default_database, clicks]], fields=[id, visitor, page, lang, ms, ts])
--> +- Calc(select=[CAST(n AS BIGINT) AS n, visitor])
-->    +- Reused(reference_id=[1])

-- case: a chain of outer joins under an inherited hint does not keep appended rows
INSERT INTO out1 /*+ STATE_TTL('1h') */
SELECT s.click, v.age + p.words FROM sales s LEFT JOIN pages p ON s.click = p.id LEFT JOIN visitors v ON s.visitor = v.id
--> Fragment 1h: hint at line 1, column 22
-->   Join(key=[click]) ttl=[1h, 1h] inherited
-->   Join(key=[visitor]) ttl=[1h, 1h] inherited
-->
--> Sink(table=[default_catalog.default_database.out1], fields=[k, v])
--> +- Calc(select=[click AS k, CAST((age + words) AS BIGINT) AS v])
-->    +- Join(joinType=[LeftOuterJoin], where=[(visitor = id)], select=[click, visitor, words, id, age], leftInputSpec=[NoUniqueKey], rightInputSpec=[NoUniqueKey])
-->       :- Exchange(distribution=[hash[visitor]])
-->       :  +- Calc(select=[click, visitor, words])
-->       :     +- Join(joinType=[LeftOuterJoin], where=[(click = id)], select=[click, visitor, id, words], leftInputSpec=[NoUniqueKey], rightInputSpec=[JoinKeyContainsUniqueKey])
-->       :        :- Exchange(distribution=[hash[click]])
-->       :        :  +- Calc(select=[click, visitor])
-->       :        :     +- WatermarkAssigner(rowtime=[ts], watermark=[ts])
-->       :        :        +- TableSourceScan(table=[[default_catalog, default_database, sales]], fields=[click, visitor, cents, ts])
-->       :        +- Exchange(distribution=[hash[id]])
-->       :           +- TableSourceScan(table=[[default_catalog, default_database, pages, project=[id, words], metadata=[]]], fields=[id, words])
-->       +- Exchange(distribution=[hash[id]])
-->          +- Calc(select=[id, age])
-->             +- TableSourceScan(table=[[default_catalog, default_database, visitors]], fields=[id, country, age])
