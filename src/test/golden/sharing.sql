-- Operators that Flink shares between several readers.

-- case: a shared view stays one operator, with the longest retention
CREATE VIEW counts AS SELECT visitor, COUNT(*) n FROM clicks GROUP BY visitor;
INSERT INTO out1 SELECT /*+ STATE_TTL('1h') */ n, COUNT(*) FROM counts GROUP BY n;
INSERT INTO out2 SELECT /*+ STATE_TTL('0') */ n, MAX(visitor) FROM counts GROUP BY n;
--> Fragment never: hint at line 1, column 29
-->   GroupAggregate(key=[visitor]) ttl=[never] shared
-->   GroupAggregate(key=[n]) ttl=[never] own
--> Fragment 1h: hint at line 1, column 29
-->   GroupAggregate(key=[n]) ttl=[1h] own
-->
--> GroupAggregate(groupBy=[visitor], select=[visitor, COUNT(*) AS n])(reuse_id=[1])
--> +- Exchange(distribution=[hash[visitor]])
-->    +- Calc(select=[visitor])
-->       +- WatermarkAssigner(rowtime=[ts], watermark=[ts])
-->          +- Calc(select=[visitor, ts])
-->             +- TableSourceScan(table=[[default_catalog, default_database, clicks]], fields=[id, visitor, page, lang, ms, ts])
-->
--> Sink(table=[default_catalog.default_database.out1], fields=[n, EXPR$1])
--> +- GroupAggregate(groupBy=[n], select=[n, COUNT_RETRACT(*) AS EXPR$1])
-->    +- Exchange(distribution=[hash[n]])
-->       +- Calc(select=[n])
-->          +- Reused(reference_id=[1])
-->
--> Sink(table=[default_catalog.default_database.out2], fields=[n, EXPR$1])
--> +- GroupAggregate(groupBy=[n], select=[n, MAX_RETRACT(visitor) AS EXPR$1])
-->    +- Exchange(distribution=[hash[n]])
-->       +- Reused(reference_id=[1])

-- case: the same, optimized as a block of its own
SET 'table.optimizer.reuse-optimize-block-with-digest-enabled' = 'true';
CREATE VIEW counts AS SELECT visitor, COUNT(*) n FROM clicks GROUP BY visitor;
INSERT INTO out1 SELECT /*+ STATE_TTL('1h') */ n, COUNT(*) FROM counts GROUP BY n;
INSERT INTO out2 SELECT /*+ STATE_TTL('2h') */ n, MAX(visitor) FROM counts GROUP BY n;
--> Fragment 2h: hint at line 1, column 29
-->   GroupAggregate(key=[visitor]) ttl=[2h] shared
-->   GroupAggregate(key=[n]) ttl=[2h] own
--> Fragment 1h: hint at line 1, column 29
-->   GroupAggregate(key=[n]) ttl=[1h] own
-->
--> GroupAggregate(groupBy=[visitor], select=[visitor, COUNT(*) AS n])(reuse_id=[1])
--> +- Exchange(distribution=[hash[visitor]])
-->    +- Calc(select=[visitor])
-->       +- WatermarkAssigner(rowtime=[ts], watermark=[ts])
-->          +- Calc(select=[visitor, ts])
-->             +- TableSourceScan(table=[[default_catalog, default_database, clicks]], fields=[id, visitor, page, lang, ms, ts])
-->
--> Sink(table=[default_catalog.default_database.out1], fields=[n, EXPR$1])
--> +- GroupAggregate(groupBy=[n], select=[n, COUNT_RETRACT(*) AS EXPR$1])
-->    +- Exchange(distribution=[hash[n]])
-->       +- Calc(select=[n])
-->          +- Reused(reference_id=[1])
-->
--> Sink(table=[default_catalog.default_database.out2], fields=[n, EXPR$1])
--> +- GroupAggregate(groupBy=[n], select=[n, MAX_RETRACT(visitor) AS EXPR$1])
-->    +- Exchange(distribution=[hash[n]])
-->       +- Reused(reference_id=[1])

-- case: twins with the same retention stay shared
SELECT /*+ STATE_TTL('1h') */ visitor, COUNT(*) FROM clicks GROUP BY visitor UNION ALL
SELECT /*+ STATE_TTL('60 min') */ visitor, COUNT(*) FROM clicks GROUP BY visitor;
--> Fragment 1h: hint at line 1, column 12
-->   GroupAggregate(key=[visitor]) ttl=[1h] own
-->
--> Union(all=[true], union=[visitor, EXPR$1])
--> :- GroupAggregate(groupBy=[visitor], select=[visitor, COUNT(*) AS EXPR$1])(reuse_id=[1])
--> :  +- Exchange(distribution=[hash[visitor]])
--> :     +- Calc(select=[visitor])
--> :        +- WatermarkAssigner(rowtime=[ts], watermark=[ts])
--> :           +- Calc(select=[visitor, ts])
--> :              +- TableSourceScan(table=[[default_catalog, default_database, clicks]], fields=[id, visitor, page, lang, ms, ts])
--> +- Reused(reference_id=[1])

-- case: a twin with its own hint is kept apart (reshapes)
SELECT /*+ STATE_TTL('1h') */ visitor, COUNT(*) FROM clicks GROUP BY visitor UNION ALL
SELECT visitor, COUNT(*) FROM clicks GROUP BY visitor;
--> Fragment 1h: hint at line 1, column 12
-->   GroupAggregate(key=[visitor]) ttl=[1h] own
--> Fragment 36h: table.exec.state.ttl
-->   GroupAggregate(key=[visitor]) ttl=[36h] inherited
-->
--> Union(all=[true], union=[visitor, EXPR$1])
--> :- GroupAggregate(groupBy=[visitor], select=[visitor, COUNT(*) AS EXPR$1])
--> :  +- Exchange(distribution=[hash[visitor]])(reuse_id=[1])
--> :     +- Calc(select=[visitor])
--> :        +- WatermarkAssigner(rowtime=[ts], watermark=[ts])
--> :           +- Calc(select=[visitor, ts])
--> :              +- TableSourceScan(table=[[default_catalog, default_database, clicks]], fields=[id, visitor, page, lang, ms, ts])
--> +- GroupAggregate(groupBy=[visitor], select=[visitor, COUNT(*) AS EXPR$1])
-->    +- Reused(reference_id=[1])

-- case: inserts into one table keep their scopes in the merged sink
INSERT INTO out1 SELECT /*+ STATE_TTL('1h') */ visitor, COUNT(*) FROM clicks GROUP BY visitor;
INSERT INTO out2 SELECT /*+ STATE_TTL('2h') */ page, COUNT(*) FROM clicks GROUP BY page;
INSERT INTO out1 SELECT /*+ STATE_TTL('3h') */ id, COUNT(*) FROM clicks GROUP BY id;
--> Fragment 1h: hint at line 1, column 29
-->   GroupAggregate(key=[visitor]) ttl=[1h] own
--> Fragment 3h: hint at line 1, column 29
-->   GroupAggregate(key=[id]) ttl=[3h] own
--> Fragment 2h: hint at line 1, column 29
-->   GroupAggregate(key=[page]) ttl=[2h] own
-->
--> TableSourceScan(table=[[default_catalog, default_database, clicks]], fields=[id, visitor, page, lang, ms, ts])(reuse_id=[1])
-->
--> Sink(table=[default_catalog.default_database.out1], fields=[visitor, EXPR$1])
--> +- Union(all=[true], union=[visitor, EXPR$1])
-->    :- GroupAggregate(groupBy=[visitor], select=[visitor, COUNT(*) AS EXPR$1])
-->    :  +- Exchange(distribution=[hash[visitor]])
-->    :     +- Calc(select=[visitor])
-->    :        +- WatermarkAssigner(rowtime=[ts], watermark=[ts])
-->    :           +- Calc(select=[visitor, ts])
-->    :              +- Reused(reference_id=[1])
-->    +- GroupAggregate(groupBy=[id], select=[id, COUNT(*) AS EXPR$1])
-->       +- Exchange(distribution=[hash[id]])
-->          +- Calc(select=[id])
-->             +- WatermarkAssigner(rowtime=[ts], watermark=[ts])
-->                +- Calc(select=[id, ts])
-->                   +- Reused(reference_id=[1])
-->
--> Sink(table=[default_catalog.default_database.out2], fields=[page, EXPR$1])
--> +- GroupAggregate(groupBy=[page], select=[page, COUNT(*) AS EXPR$1])
-->    +- Exchange(distribution=[hash[page]])
-->       +- Calc(select=[page])
-->          +- WatermarkAssigner(rowtime=[ts], watermark=[ts])
-->             +- Calc(select=[page, ts])
-->                +- Reused(reference_id=[1])

-- case: twin subqueries with their own hints are kept apart (reshapes)
SELECT id,
  (SELECT /*+ STATE_TTL('1h') */ MAX(cents) FROM sales),
  (SELECT /*+ STATE_TTL('2h') */ MAX(cents) FROM sales)
FROM visitors;
--> Fragment 1h: hint at line 2, column 15
-->   GroupAggregate(key=[]) ttl=[1h] own
--> Fragment 2h: hint at line 3, column 15
-->   GroupAggregate(key=[]) ttl=[2h] own
--> Fragment 36h: table.exec.state.ttl
-->   Join(key=[]) ttl=[36h, 36h] inherited
-->   Join(key=[]) ttl=[36h, 36h] inherited
-->
--> Join(joinType=[LeftOuterJoin], where=[true], select=[id, EXPR$0, EXPR$00], leftInputSpec=[NoUniqueKey], rightInputSpec=[JoinKeyContainsUniqueKey])
--> :- Exchange(distribution=[single])
--> :  +- Join(joinType=[LeftOuterJoin], where=[true], select=[id, EXPR$0], leftInputSpec=[NoUniqueKey], rightInputSpec=[JoinKeyContainsUniqueKey])
--> :     :- Exchange(distribution=[single])
--> :     :  +- Calc(select=[id])
--> :     :     +- TableSourceScan(table=[[default_catalog, default_database, visitors]], fields=[id, country, age])
--> :     +- Exchange(distribution=[single])
--> :        +- GroupAggregate(select=[MAX(cents) AS EXPR$0])
--> :           +- Exchange(distribution=[single])(reuse_id=[1])
--> :              +- Calc(select=[cents])
--> :                 +- WatermarkAssigner(rowtime=[ts], watermark=[ts])
--> :                    +- TableSourceScan(table=[[default_catalog, default_database, sales]], fields=[click, visitor, cents, ts])
--> +- Exchange(distribution=[single])
-->    +- GroupAggregate(select=[MAX(cents) AS EXPR$0])
-->       +- Reused(reference_id=[1])

-- case: a subquery that Flink writes twice stays one operator
SELECT /*+ STATE_TTL('2d') */ NULLIF((SELECT /*+ STATE_TTL('1h') */ MAX(age) FROM visitors), 0) FROM visitors;
--> Fragment 1h: hint at line 1, column 50
-->   GroupAggregate(key=[]) ttl=[1h] own
--> Fragment 2d: hint at line 1, column 12
-->   Join(key=[]) ttl=[2d, 2d] own
-->
--> Calc(select=[CASE((EXPR$0 = 0), null:INTEGER, EXPR$0) AS EXPR$0])
--> +- Join(joinType=[LeftOuterJoin], where=[true], select=[id, EXPR$0], leftInputSpec=[NoUniqueKey], rightInputSpec=[JoinKeyContainsUniqueKey])
-->    :- Exchange(distribution=[single])
-->    :  +- Calc(select=[id])
-->    :     +- TableSourceScan(table=[[default_catalog, default_database, visitors]], fields=[id, country, age])(reuse_id=[1])
-->    +- Exchange(distribution=[single])
-->       +- GroupAggregate(select=[MAX(age) AS EXPR$0])
-->          +- Exchange(distribution=[single])
-->             +- Calc(select=[age])
-->                +- Reused(reference_id=[1])
