-- Which scope an operator is in. The job's own retention is 36h; the tables are in schema.sql.

-- case: no hint
SELECT visitor, COUNT(*) FROM clicks GROUP BY visitor;
--> GroupAggregate(groupBy=[visitor], select=[visitor, COUNT(*) AS EXPR$1])
--> +- Exchange(distribution=[hash[visitor]])
-->    +- Calc(select=[visitor])
-->       +- WatermarkAssigner(rowtime=[ts], watermark=[ts])
-->          +- Calc(select=[visitor, ts])
-->             +- TableSourceScan(table=[[default_catalog, default_database, clicks]], fields=[id, visitor, page, lang, ms, ts])

-- case: short deduplication under a long count
SELECT /*+ STATE_TTL('3d') */ page, COUNT(*) FROM (
  SELECT /*+ STATE_TTL('1h') */ *, ROW_NUMBER() OVER (PARTITION BY id ORDER BY pt) rn FROM clicks)
WHERE rn = 1 GROUP BY page;
--> Fragment 1h: hint at line 2, column 14
-->   Deduplicate(key=[id]) ttl=[1h] own
--> Fragment 3d: hint at line 1, column 12
-->   GroupAggregate(key=[page]) ttl=[3d] own
-->
--> GroupAggregate(groupBy=[page], select=[page, COUNT(*) AS EXPR$1])
--> +- Exchange(distribution=[hash[page]])
-->    +- Calc(select=[page])
-->       +- Deduplicate(keep=[FirstRow], key=[id], order=[PROCTIME], outputInsertOnly=[true])
-->          +- Exchange(distribution=[hash[id]])
-->             +- Calc(select=[id, page, pt])
-->                +- WatermarkAssigner(rowtime=[ts], watermark=[ts])
-->                   +- Calc(select=[id, visitor, page, lang, ms, ts, PROCTIME() AS pt])
-->                      +- TableSourceScan(table=[[default_catalog, default_database, clicks]], fields=[id, visitor, page, lang, ms, ts])

-- case: inner blocks inherit, outer ones do not
SELECT m, COUNT(*) FROM (
  SELECT /*+ STATE_TTL('0') */ n, MAX(visitor) m FROM (
    SELECT visitor, COUNT(*) n FROM clicks GROUP BY visitor) GROUP BY n) GROUP BY m;
--> Fragment never: hint at line 2, column 14
-->   GroupAggregate(key=[visitor]) ttl=[never] inherited
-->   GroupAggregate(key=[n]) ttl=[never] own
--> Fragment 36h: table.exec.state.ttl
-->   GroupAggregate(key=[m]) ttl=[36h] inherited
-->
--> GroupAggregate(groupBy=[m], select=[m, COUNT_RETRACT(*) AS EXPR$1])
--> +- Exchange(distribution=[hash[m]])
-->    +- Calc(select=[m])
-->       +- GroupAggregate(groupBy=[n], select=[n, MAX_RETRACT(visitor) AS m])
-->          +- Exchange(distribution=[hash[n]])
-->             +- GroupAggregate(groupBy=[visitor], select=[visitor, COUNT(*) AS n])
-->                +- Exchange(distribution=[hash[visitor]])
-->                   +- Calc(select=[visitor])
-->                      +- WatermarkAssigner(rowtime=[ts], watermark=[ts])
-->                         +- Calc(select=[visitor, ts])
-->                            +- TableSourceScan(table=[[default_catalog, default_database, clicks]], fields=[id, visitor, page, lang, ms, ts])

-- case: a join belongs to the block that lists its inputs
SELECT id FROM (SELECT /*+ STATE_TTL('1h') */ c.id, c.visitor, v.id vid FROM clicks c, visitors v)
WHERE visitor = vid;
--> Fragment 1h: hint at line 1, column 28
-->   Join(key=[visitor]) ttl=[1h, 1h] own
-->
--> Calc(select=[id])
--> +- Join(joinType=[InnerJoin], where=[(visitor = id0)], select=[id, visitor, id0], leftInputSpec=[NoUniqueKey], rightInputSpec=[NoUniqueKey])
-->    :- Exchange(distribution=[hash[visitor]])
-->    :  +- Calc(select=[id, visitor])
-->    :     +- WatermarkAssigner(rowtime=[ts], watermark=[ts])
-->    :        +- Calc(select=[id, visitor, ts])
-->    :           +- TableSourceScan(table=[[default_catalog, default_database, clicks]], fields=[id, visitor, page, lang, ms, ts])
-->    +- Exchange(distribution=[hash[id]])
-->       +- Calc(select=[id])
-->          +- TableSourceScan(table=[[default_catalog, default_database, visitors]], fields=[id, country, age])

-- case: the join behind IN belongs to the outer block
SELECT /*+ STATE_TTL('2d') */ id FROM clicks WHERE visitor IN (
  SELECT /*+ STATE_TTL('1h') */ visitor FROM clicks GROUP BY visitor HAVING COUNT(*) > 9);
--> Fragment 1h: hint at line 2, column 14
-->   GroupAggregate(key=[visitor]) ttl=[1h] own
--> Fragment 2d: hint at line 1, column 12
-->   Join(key=[visitor]) ttl=[2d, 2d] own
-->
--> Calc(select=[id])
--> +- Join(joinType=[LeftSemiJoin], where=[(visitor = visitor0)], select=[id, visitor], leftInputSpec=[NoUniqueKey], rightInputSpec=[JoinKeyContainsUniqueKey])
-->    :- Exchange(distribution=[hash[visitor]])
-->    :  +- Calc(select=[id, visitor])
-->    :     +- WatermarkAssigner(rowtime=[ts], watermark=[ts])
-->    :        +- Calc(select=[id, visitor, ts])
-->    :           +- TableSourceScan(table=[[default_catalog, default_database, clicks]], fields=[id, visitor, page, lang, ms, ts])(reuse_id=[1])
-->    +- Exchange(distribution=[hash[visitor]])
-->       +- Calc(select=[visitor], where=[($f1 > 9)])
-->          +- GroupAggregate(groupBy=[visitor], select=[visitor, COUNT(*) AS $f1])
-->             +- Exchange(distribution=[hash[visitor]])
-->                +- Calc(select=[visitor])
-->                   +- WatermarkAssigner(rowtime=[ts], watermark=[ts])
-->                      +- Calc(select=[visitor, ts])
-->                         +- Reused(reference_id=[1])

-- case: the helpers of NOT IN in a select list belong to the outer block
SELECT /*+ STATE_TTL('2d') */ id, visitor NOT IN (
  SELECT /*+ STATE_TTL('1h') */ MAX(visitor) FROM sales GROUP BY click) FROM clicks;
--> Fragment 1h: hint at line 2, column 14
-->   GroupAggregate(key=[click]) ttl=[1h] own
--> Fragment 2d: hint at line 1, column 12
-->   GroupAggregate(key=[]) ttl=[36500d] own, lengthened from 2d, as Join(visitor) renews its rows on each match; stands for never
-->   Join(key=[]) ttl=[2d, 2d] own
-->   GroupAggregate(key=[MAX(visitor)]) ttl=[2d] own
-->   Join(key=[visitor]) ttl=[2d, 2d] own
-->
--> Calc(select=[id, ((c = 0) OR (visitor IS NULL AND null:BOOLEAN) OR ((ck < c) AND null:BOOLEAN AND visitor IS NOT NULL AND i IS NULL) OR (visitor IS NOT NULL AND i IS NULL AND (ck >= c))) AS EXPR$1])
--> +- Join(joinType=[LeftOuterJoin], where=[(visitor = EXPR$0)], select=[id, visitor, c, ck, EXPR$0, i], leftInputSpec=[NoUniqueKey], rightInputSpec=[JoinKeyContainsUniqueKey])
-->    :- Exchange(distribution=[hash[visitor]])
-->    :  +- Join(joinType=[InnerJoin], where=[true], select=[id, visitor, c, ck], leftInputSpec=[NoUniqueKey], rightInputSpec=[JoinKeyContainsUniqueKey])
-->    :     :- Exchange(distribution=[single])
-->    :     :  +- Calc(select=[id, visitor])
-->    :     :     +- WatermarkAssigner(rowtime=[ts], watermark=[ts])
-->    :     :        +- Calc(select=[id, visitor, ts])
-->    :     :           +- TableSourceScan(table=[[default_catalog, default_database, clicks]], fields=[id, visitor, page, lang, ms, ts])
-->    :     +- Exchange(distribution=[single])
-->    :        +- GroupAggregate(select=[COUNT_RETRACT(*) AS c, COUNT_RETRACT(EXPR$0) AS ck])
-->    :           +- Exchange(distribution=[single])
-->    :              +- Calc(select=[EXPR$0])(reuse_id=[1])
-->    :                 +- GroupAggregate(groupBy=[click], select=[click, MAX(visitor) AS EXPR$0])
-->    :                    +- Exchange(distribution=[hash[click]])
-->    :                       +- Calc(select=[click, visitor])
-->    :                          +- WatermarkAssigner(rowtime=[ts], watermark=[ts])
-->    :                             +- TableSourceScan(table=[[default_catalog, default_database, sales]], fields=[click, visitor, cents, ts])
-->    +- Exchange(distribution=[hash[EXPR$0]])
-->       +- Calc(select=[EXPR$0, true AS i])
-->          +- GroupAggregate(groupBy=[EXPR$0], select=[EXPR$0])
-->             +- Exchange(distribution=[hash[EXPR$0]])
-->                +- Reused(reference_id=[1])

-- case: EXISTS keeps the hint of its SELECT
SELECT id FROM clicks c WHERE EXISTS (
  SELECT /*+ STATE_TTL('1h') */ 1 FROM sales s JOIN visitors v ON s.visitor = v.id WHERE s.click = c.id);
--> Fragment 1h: hint at line 2, column 14
-->   Join(key=[visitor]) ttl=[1h, 1h] own
--> Fragment 36h: table.exec.state.ttl
-->   Join(key=[id]) ttl=[36h, 36h] inherited
-->
--> Join(joinType=[LeftSemiJoin], where=[(click = id)], select=[id], leftInputSpec=[NoUniqueKey], rightInputSpec=[NoUniqueKey])
--> :- Exchange(distribution=[hash[id]])
--> :  +- Calc(select=[id])
--> :     +- WatermarkAssigner(rowtime=[ts], watermark=[ts])
--> :        +- Calc(select=[id, ts])
--> :           +- TableSourceScan(table=[[default_catalog, default_database, clicks]], fields=[id, visitor, page, lang, ms, ts])
--> +- Exchange(distribution=[hash[click]])
-->    +- Calc(select=[click])
-->       +- Join(joinType=[InnerJoin], where=[(visitor = id)], select=[click, visitor, id], leftInputSpec=[NoUniqueKey], rightInputSpec=[NoUniqueKey])
-->          :- Exchange(distribution=[hash[visitor]])
-->          :  +- Calc(select=[click, visitor])
-->          :     +- WatermarkAssigner(rowtime=[ts], watermark=[ts])
-->          :        +- TableSourceScan(table=[[default_catalog, default_database, sales]], fields=[click, visitor, cents, ts])
-->          +- Exchange(distribution=[hash[id]])
-->             +- Calc(select=[id])
-->                +- TableSourceScan(table=[[default_catalog, default_database, visitors]], fields=[id, country, age])

-- case: decorrelation copies the outer query
SELECT /*+ STATE_TTL('2d') */ visitor
FROM (SELECT /*+ STATE_TTL('5h') */ visitor, COUNT(*) n FROM clicks GROUP BY visitor) c
WHERE n > (SELECT /*+ STATE_TTL('1h') */ MAX(ms) FROM clicks s WHERE s.page > c.visitor);
--> Fragment 5h: hint at line 2, column 18
-->   GroupAggregate(key=[visitor]) ttl=[5h] own
-->   GroupAggregate(key=[visitor]) ttl=[5h] own
--> Fragment 2d: hint at line 1, column 12
-->   Join(key=[]) ttl=[2d, 2d] own
-->   Join(key=[visitor]) ttl=[2d, 2d] own
--> Fragment 1h: hint at line 3, column 23
-->   GroupAggregate(key=[visitor]) ttl=[1h] own
-->
--> Calc(select=[visitor])
--> +- Join(joinType=[InnerJoin], where=[((visitor = visitor0) AND (n > EXPR$0))], select=[visitor, n, visitor0, EXPR$0], leftInputSpec=[JoinKeyContainsUniqueKey], rightInputSpec=[JoinKeyContainsUniqueKey])
-->    :- Exchange(distribution=[hash[visitor]])
-->    :  +- GroupAggregate(groupBy=[visitor], select=[visitor, COUNT(*) AS n])
-->    :     +- Exchange(distribution=[hash[visitor]])(reuse_id=[2])
-->    :        +- Calc(select=[visitor])
-->    :           +- WatermarkAssigner(rowtime=[ts], watermark=[ts])
-->    :              +- Calc(select=[visitor, ts])
-->    :                 +- TableSourceScan(table=[[default_catalog, default_database, clicks]], fields=[id, visitor, page, lang, ms, ts])(reuse_id=[1])
-->    +- Exchange(distribution=[hash[visitor0]])
-->       +- GroupAggregate(groupBy=[visitor0], select=[visitor0, MAX(ms) AS EXPR$0])
-->          +- Exchange(distribution=[hash[visitor0]])
-->             +- Calc(select=[visitor AS visitor0, ms])
-->                +- Join(joinType=[InnerJoin], where=[(page > visitor)], select=[page, ms, visitor], leftInputSpec=[NoUniqueKey], rightInputSpec=[HasUniqueKey])
-->                   :- Exchange(distribution=[single])
-->                   :  +- Calc(select=[page, ms])
-->                   :     +- WatermarkAssigner(rowtime=[ts], watermark=[ts])
-->                   :        +- Calc(select=[page, ms, ts])
-->                   :           +- Reused(reference_id=[1])
-->                   +- Exchange(distribution=[single])
-->                      +- GroupAggregate(groupBy=[visitor], select=[visitor])
-->                         +- Reused(reference_id=[2])

-- case: a lateral limit becomes a Top-N
SELECT /*+ STATE_TTL('2d') */ a.visitor, b.page FROM (SELECT DISTINCT visitor FROM clicks) a, LATERAL (
  SELECT /*+ STATE_TTL('1h') */ page, ms FROM clicks WHERE visitor = a.visitor ORDER BY ms DESC LIMIT 3) b;
--> Fragment 1h: hint at line 2, column 14
-->   Rank(key=[visitor]) ttl=[1h] own
-->
--> Calc(select=[visitor, page])
--> +- Rank(strategy=[AppendFastStrategy], rankType=[ROW_NUMBER], rankRange=[rankStart=1, rankEnd=3], partitionBy=[visitor], orderBy=[ms DESC], select=[visitor, page, ms])
-->    +- Exchange(distribution=[hash[visitor]])
-->       +- Calc(select=[visitor, page, ms])
-->          +- WatermarkAssigner(rowtime=[ts], watermark=[ts])
-->             +- Calc(select=[id, visitor, page, lang, ms, ts, PROCTIME() AS pt])
-->                +- TableSourceScan(table=[[default_catalog, default_database, clicks]], fields=[id, visitor, page, lang, ms, ts])

-- case: a set operation belongs to the block around it
SELECT /*+ STATE_TTL('2d') */ * FROM (
  SELECT /*+ STATE_TTL('1h') */ MAX(page) FROM clicks GROUP BY visitor INTERSECT SELECT visitor FROM sales);
--> Fragment 1h: hint at line 2, column 14
-->   GroupAggregate(key=[visitor]) ttl=[1h] own
--> Fragment 2d: hint at line 1, column 12
-->   Join(key=[MAX(page)]) ttl=[2d, 2d] own
-->   GroupAggregate(key=[MAX(page)]) ttl=[2d] own
-->
--> GroupAggregate(groupBy=[EXPR$0], select=[EXPR$0])
--> +- Exchange(distribution=[hash[EXPR$0]])
-->    +- Join(joinType=[LeftSemiJoin], where=[IS NOT DISTINCT FROM(EXPR$0, visitor)], select=[EXPR$0], leftInputSpec=[NoUniqueKey], rightInputSpec=[NoUniqueKey])
-->       :- Exchange(distribution=[hash[EXPR$0]])
-->       :  +- Calc(select=[EXPR$0])
-->       :     +- GroupAggregate(groupBy=[visitor], select=[visitor, MAX(page) AS EXPR$0])
-->       :        +- Exchange(distribution=[hash[visitor]])
-->       :           +- Calc(select=[visitor, page])
-->       :              +- WatermarkAssigner(rowtime=[ts], watermark=[ts])
-->       :                 +- Calc(select=[visitor, page, ts])
-->       :                    +- TableSourceScan(table=[[default_catalog, default_database, clicks]], fields=[id, visitor, page, lang, ms, ts])
-->       +- Exchange(distribution=[hash[visitor]])
-->          +- Calc(select=[visitor])
-->             +- WatermarkAssigner(rowtime=[ts], watermark=[ts])
-->                +- TableSourceScan(table=[[default_catalog, default_database, sales]], fields=[click, visitor, cents, ts])

-- case: ORDER BY with LIMIT belongs to its SELECT
WITH slow AS (SELECT * FROM clicks WHERE ms > 9)
SELECT /*+ STATE_TTL('1h') */ id FROM slow ORDER BY ms DESC LIMIT 10;
--> Fragment 1h: hint at line 2, column 12
-->   SortLimit(key=[]) ttl=[1h] own
-->
--> Calc(select=[id])
--> +- SortLimit(orderBy=[ms DESC], offset=[0], fetch=[10], strategy=[AppendFastStrategy])
-->    +- Exchange(distribution=[single])
-->       +- Calc(select=[id, ms], where=[(ms > 9)])
-->          +- WatermarkAssigner(rowtime=[ts], watermark=[ts])
-->             +- Calc(select=[id, ms, ts])
-->                +- TableSourceScan(table=[[default_catalog, default_database, clicks]], fields=[id, visitor, page, lang, ms, ts])

-- case: an aggregate that the optimizer drops leaves the other its own retention
SELECT /*+ STATE_TTL('2d') */ visitor, MAX(m) FROM (
  SELECT /*+ STATE_TTL('1h') */ visitor, MAX(ms) m FROM clicks GROUP BY visitor) GROUP BY visitor;
--> Fragment 1h: hint at line 2, column 14
-->   GroupAggregate(key=[visitor]) ttl=[1h] own
-->
--> GroupAggregate(groupBy=[visitor], select=[visitor, MAX(ms) AS m])
--> +- Exchange(distribution=[hash[visitor]])
-->    +- Calc(select=[visitor, ms])
-->       +- WatermarkAssigner(rowtime=[ts], watermark=[ts])
-->          +- Calc(select=[visitor, ms, ts])
-->             +- TableSourceScan(table=[[default_catalog, default_database, clicks]], fields=[id, visitor, page, lang, ms, ts])

-- case: a pruned branch leaves its twin its own retention
SELECT visitor, n FROM (
  SELECT /*+ STATE_TTL('2d') */ 'a' side, visitor, COUNT(*) n FROM clicks GROUP BY visitor UNION ALL
  SELECT /*+ STATE_TTL('1h') */ 'b' side, visitor, COUNT(*) n FROM clicks GROUP BY visitor) WHERE side = 'b';
--> Fragment 1h: hint at line 3, column 14
-->   GroupAggregate(key=[visitor]) ttl=[1h] own
-->
--> GroupAggregate(groupBy=[visitor], select=[visitor, COUNT(*) AS n])
--> +- Exchange(distribution=[hash[visitor]])
-->    +- Calc(select=[visitor])
-->       +- WatermarkAssigner(rowtime=[ts], watermark=[ts])
-->          +- Calc(select=[visitor, ts])
-->             +- TableSourceScan(table=[[default_catalog, default_database, clicks]], fields=[id, visitor, page, lang, ms, ts])

-- case: VALUES as the source
SELECT /*+ STATE_TTL('1h') */ a, COUNT(*) FROM (VALUES (1), (2), (1)) t (a) GROUP BY a;
--> Fragment 1h: hint at line 1, column 12
-->   GroupAggregate(key=[a]) ttl=[1h] own
-->
--> GroupAggregate(groupBy=[a], select=[a, COUNT(*) AS EXPR$1])
--> +- Exchange(distribution=[hash[a]])
-->    +- Values(tuples=[[{ 1 }, { 2 }, { 1 }]])

-- case: the INSERT's hint covers the sink
INSERT INTO keyed /*+ STATE_TTL('2d') */ SELECT /*+ STATE_TTL('1h') */ COUNT(*), visitor FROM clicks GROUP BY visitor
ON CONFLICT DO DEDUPLICATE;
--> Fragment 1h: hint at line 1, column 53
-->   GroupAggregate(key=[visitor]) ttl=[1h] own
--> Fragment 2d: hint at line 1, column 23
-->   Sink(key=[k]) ttl=[2d] own
-->
--> Sink(table=[default_catalog.default_database.keyed], fields=[EXPR$0, visitor], upsertMaterialize=[true], conflictStrategy=[DEDUPLICATE])
--> +- Calc(select=[EXPR$0, visitor])
-->    +- GroupAggregate(groupBy=[visitor], select=[visitor, COUNT(*) AS EXPR$0])
-->       +- Exchange(distribution=[hash[visitor]])
-->          +- Calc(select=[visitor])
-->             +- WatermarkAssigner(rowtime=[ts], watermark=[ts])
-->                +- Calc(select=[visitor, ts])
-->                   +- TableSourceScan(table=[[default_catalog, default_database, clicks]], fields=[id, visitor, page, lang, ms, ts])

-- case: the SELECT's hint does not
INSERT INTO keyed SELECT /*+ STATE_TTL('1h') */ COUNT(*), visitor FROM clicks GROUP BY visitor
ON CONFLICT DO DEDUPLICATE;
--> Fragment 1h: hint at line 1, column 30
-->   GroupAggregate(key=[visitor]) ttl=[1h] own
--> Fragment 36h: table.exec.state.ttl
-->   Sink(key=[k]) ttl=[36h] inherited
-->
--> Sink(table=[default_catalog.default_database.keyed], fields=[EXPR$0, visitor], upsertMaterialize=[true], conflictStrategy=[DEDUPLICATE])
--> +- Calc(select=[EXPR$0, visitor])
-->    +- GroupAggregate(groupBy=[visitor], select=[visitor, COUNT(*) AS EXPR$0])
-->       +- Exchange(distribution=[hash[visitor]])
-->          +- Calc(select=[visitor])
-->             +- WatermarkAssigner(rowtime=[ts], watermark=[ts])
-->                +- Calc(select=[visitor, ts])
-->                   +- TableSourceScan(table=[[default_catalog, default_database, clicks]], fields=[id, visitor, page, lang, ms, ts])
