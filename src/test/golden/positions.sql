-- Where a hint may stand, also in the stored text of a view, and where it may not.

-- case: after a subquery
SELECT MAX(n) FROM (SELECT COUNT(*) n FROM clicks GROUP BY visitor) /*+ STATE_TTL('1h') */;
--> Fragment 1h: hint at line 1, column 73
-->   GroupAggregate(key=[visitor]) ttl=[1h] own
--> Fragment 36h: table.exec.state.ttl
-->   GroupAggregate(key=[]) ttl=[36h] inherited
-->
--> GroupAggregate(select=[MAX(n) AS EXPR$0])
--> +- Exchange(distribution=[single])
-->    +- Calc(select=[n])
-->       +- GroupAggregate(groupBy=[visitor], select=[visitor, COUNT(*) AS n])
-->          +- Exchange(distribution=[hash[visitor]])
-->             +- Calc(select=[visitor])
-->                +- WatermarkAssigner(rowtime=[ts], watermark=[ts])
-->                   +- Calc(select=[visitor, ts])
-->                      +- TableSourceScan(table=[[default_catalog, default_database, clicks]], fields=[id, visitor, page, lang, ms, ts])

-- case: after an alias with columns, one name twice inside
SELECT COUNT(a) FROM (SELECT id, id FROM clicks UNION SELECT click, visitor FROM sales) t (a, b) /*+ STATE_TTL('1h') */;
--> Fragment 1h: hint at line 1, column 102
-->   GroupAggregate(key=[id, id]) ttl=[1h] own
--> Fragment 36h: table.exec.state.ttl
-->   GroupAggregate(key=[]) ttl=[36h] inherited
-->
--> GroupAggregate(select=[COUNT_RETRACT(id) AS EXPR$0])
--> +- Exchange(distribution=[single])
-->    +- Calc(select=[id])
-->       +- GroupAggregate(groupBy=[id, id0], select=[id, id0])
-->          +- Exchange(distribution=[hash[id, id0]])
-->             +- Union(all=[true], union=[id, id0])
-->                :- Calc(select=[id, id AS id0])
-->                :  +- WatermarkAssigner(rowtime=[ts], watermark=[ts])
-->                :     +- Calc(select=[id, ts])
-->                :        +- TableSourceScan(table=[[default_catalog, default_database, clicks]], fields=[id, visitor, page, lang, ms, ts])
-->                +- Calc(select=[click, visitor])
-->                   +- WatermarkAssigner(rowtime=[ts], watermark=[ts])
-->                      +- TableSourceScan(table=[[default_catalog, default_database, sales]], fields=[click, visitor, cents, ts])

-- case: after a set operation, in a view
CREATE VIEW seen AS SELECT * FROM (SELECT visitor FROM clicks UNION SELECT visitor FROM sales) /*+ STATE_TTL('1h') */ u;
SELECT COUNT(*) FROM seen;
--> Fragment 1h: hint in view seen
-->   GroupAggregate(key=[visitor]) ttl=[1h] own
--> Fragment 36h: table.exec.state.ttl
-->   GroupAggregate(key=[]) ttl=[36h] inherited
-->
--> GroupAggregate(select=[COUNT_RETRACT(*) AS EXPR$0])
--> +- Exchange(distribution=[single])
-->    +- GroupAggregate(groupBy=[visitor], select=[visitor])
-->       +- Exchange(distribution=[hash[visitor]])
-->          +- Union(all=[true], union=[visitor])
-->             :- Calc(select=[visitor])
-->             :  +- WatermarkAssigner(rowtime=[ts], watermark=[ts])
-->             :     +- Calc(select=[visitor, ts])
-->             :        +- TableSourceScan(table=[[default_catalog, default_database, clicks]], fields=[id, visitor, page, lang, ms, ts])
-->             +- Calc(select=[visitor])
-->                +- WatermarkAssigner(rowtime=[ts], watermark=[ts])
-->                   +- TableSourceScan(table=[[default_catalog, default_database, sales]], fields=[click, visitor, cents, ts])

-- case: after one branch of a set operation
(SELECT MAX(page) FROM clicks GROUP BY visitor) /*+ STATE_TTL('1h') */ UNION SELECT visitor FROM sales;
--> Fragment 1h: hint at line 1, column 53
-->   GroupAggregate(key=[visitor]) ttl=[1h] own
--> Fragment 36h: table.exec.state.ttl
-->   GroupAggregate(key=[MAX(page)]) ttl=[36h] inherited
-->
--> GroupAggregate(groupBy=[EXPR$0], select=[EXPR$0])
--> +- Exchange(distribution=[hash[EXPR$0]])
-->    +- Union(all=[true], union=[EXPR$0])
-->       :- Calc(select=[EXPR$0])
-->       :  +- GroupAggregate(groupBy=[visitor], select=[visitor, MAX(page) AS EXPR$0])
-->       :     +- Exchange(distribution=[hash[visitor]])
-->       :        +- Calc(select=[visitor, page])
-->       :           +- WatermarkAssigner(rowtime=[ts], watermark=[ts])
-->       :              +- Calc(select=[visitor, page, ts])
-->       :                 +- TableSourceScan(table=[[default_catalog, default_database, clicks]], fields=[id, visitor, page, lang, ms, ts])
-->       +- Calc(select=[visitor])
-->          +- WatermarkAssigner(rowtime=[ts], watermark=[ts])
-->             +- TableSourceScan(table=[[default_catalog, default_database, sales]], fields=[click, visitor, cents, ts])

-- case: after an ordered set operation
SELECT COUNT(*) FROM (SELECT visitor FROM clicks UNION SELECT visitor FROM sales ORDER BY 1 LIMIT 5) /*+ STATE_TTL('1h') */;
--> Fragment 1h: hint at line 1, column 106
-->   GroupAggregate(key=[visitor]) ttl=[1h] own
-->   SortLimit(key=[]) ttl=[1h] own
--> Fragment 36h: table.exec.state.ttl
-->   GroupAggregate(key=[]) ttl=[36h] inherited
-->
--> GroupAggregate(select=[COUNT_RETRACT(*) AS EXPR$0])
--> +- SortLimit(orderBy=[visitor ASC], offset=[0], fetch=[5], strategy=[UpdateFastStrategy[0]])
-->    +- Exchange(distribution=[single])
-->       +- GroupAggregate(groupBy=[visitor], select=[visitor])
-->          +- Exchange(distribution=[hash[visitor]])
-->             +- Union(all=[true], union=[visitor])
-->                :- Calc(select=[visitor])
-->                :  +- WatermarkAssigner(rowtime=[ts], watermark=[ts])
-->                :     +- Calc(select=[visitor, ts])
-->                :        +- TableSourceScan(table=[[default_catalog, default_database, clicks]], fields=[id, visitor, page, lang, ms, ts])
-->                +- Calc(select=[visitor])
-->                   +- WatermarkAssigner(rowtime=[ts], watermark=[ts])
-->                      +- TableSourceScan(table=[[default_catalog, default_database, sales]], fields=[click, visitor, cents, ts])

-- case: after the subquery of IN
SELECT id FROM clicks WHERE id IN (SELECT click FROM sales EXCEPT SELECT id FROM visitors) /*+ STATE_TTL('1h') */;
--> Fragment 1h: hint at line 1, column 96
-->   Join(key=[click]) ttl=[1h, 1h] own
-->   GroupAggregate(key=[click]) ttl=[1h] own
--> Fragment 36h: table.exec.state.ttl
-->   Join(key=[id]) ttl=[36h, 36h] inherited
-->
--> Join(joinType=[LeftSemiJoin], where=[(id = click)], select=[id], leftInputSpec=[NoUniqueKey], rightInputSpec=[JoinKeyContainsUniqueKey])
--> :- Exchange(distribution=[hash[id]])
--> :  +- Calc(select=[id])
--> :     +- WatermarkAssigner(rowtime=[ts], watermark=[ts])
--> :        +- Calc(select=[id, ts])
--> :           +- TableSourceScan(table=[[default_catalog, default_database, clicks]], fields=[id, visitor, page, lang, ms, ts])
--> +- Exchange(distribution=[hash[click]])
-->    +- GroupAggregate(groupBy=[click], select=[click])
-->       +- Exchange(distribution=[hash[click]])
-->          +- Join(joinType=[LeftAntiJoin], where=[IS NOT DISTINCT FROM(click, id)], select=[click], leftInputSpec=[NoUniqueKey], rightInputSpec=[NoUniqueKey])
-->             :- Exchange(distribution=[hash[click]])
-->             :  +- Calc(select=[click])
-->             :     +- WatermarkAssigner(rowtime=[ts], watermark=[ts])
-->             :        +- TableSourceScan(table=[[default_catalog, default_database, sales]], fields=[click, visitor, cents, ts])
-->             +- Exchange(distribution=[hash[id]])
-->                +- Calc(select=[id])
-->                   +- TableSourceScan(table=[[default_catalog, default_database, visitors]], fields=[id, country, age])

-- case: after a subquery with its own CTE
SELECT MAX(n) FROM (WITH c AS (SELECT COUNT(*) n FROM clicks GROUP BY page) SELECT DISTINCT n FROM c) /*+ STATE_TTL('1h') */;
--> Fragment 1h: hint at line 1, column 107
-->   GroupAggregate(key=[page]) ttl=[1h] inherited
-->   GroupAggregate(key=[n]) ttl=[1h] own
--> Fragment 36h: table.exec.state.ttl
-->   GroupAggregate(key=[]) ttl=[36h] inherited
-->
--> GroupAggregate(select=[MAX_RETRACT(n) AS EXPR$0])
--> +- Exchange(distribution=[single])
-->    +- GroupAggregate(groupBy=[n], select=[n])
-->       +- Exchange(distribution=[hash[n]])
-->          +- Calc(select=[n])
-->             +- GroupAggregate(groupBy=[page], select=[page, COUNT(*) AS n])
-->                +- Exchange(distribution=[hash[page]])
-->                   +- Calc(select=[page])
-->                      +- WatermarkAssigner(rowtime=[ts], watermark=[ts])
-->                         +- Calc(select=[page, ts])
-->                            +- TableSourceScan(table=[[default_catalog, default_database, clicks]], fields=[id, visitor, page, lang, ms, ts])

-- case: after the definition of a CTE
WITH c AS (SELECT COUNT(*) n FROM clicks GROUP BY page) /*+ STATE_TTL('1h') */ SELECT MAX(n) FROM c;
--> Fragment 1h: hint at line 1, column 61
-->   GroupAggregate(key=[page]) ttl=[1h] own
--> Fragment 36h: table.exec.state.ttl
-->   GroupAggregate(key=[]) ttl=[36h] inherited
-->
--> GroupAggregate(select=[MAX(n) AS EXPR$0])
--> +- Exchange(distribution=[single])
-->    +- Calc(select=[n])
-->       +- GroupAggregate(groupBy=[page], select=[page, COUNT(*) AS n])
-->          +- Exchange(distribution=[hash[page]])
-->             +- Calc(select=[page])
-->                +- WatermarkAssigner(rowtime=[ts], watermark=[ts])
-->                   +- Calc(select=[page, ts])
-->                      +- TableSourceScan(table=[[default_catalog, default_database, clicks]], fields=[id, visitor, page, lang, ms, ts])

-- case: after the name of a CTE
WITH c AS (SELECT COUNT(*) n FROM clicks GROUP BY page) SELECT MAX(n) FROM c /*+ STATE_TTL('1h') */;
--> Fragment 1h: hint at line 1, column 82
-->   GroupAggregate(key=[page]) ttl=[1h] inherited
--> Fragment 36h: table.exec.state.ttl
-->   GroupAggregate(key=[]) ttl=[36h] inherited
-->
--> GroupAggregate(select=[MAX(n) AS EXPR$0])
--> +- Exchange(distribution=[single])
-->    +- Calc(select=[n])
-->       +- GroupAggregate(groupBy=[page], select=[page, COUNT(*) AS n])
-->          +- Exchange(distribution=[hash[page]])
-->             +- Calc(select=[page])
-->                +- WatermarkAssigner(rowtime=[ts], watermark=[ts])
-->                   +- Calc(select=[page, ts])
-->                      +- TableSourceScan(table=[[default_catalog, default_database, clicks]], fields=[id, visitor, page, lang, ms, ts])

-- case: after the alias of a view, in a view
CREATE VIEW counts AS SELECT visitor, COUNT(*) n FROM clicks GROUP BY visitor;
CREATE VIEW top AS SELECT MAX(c.n) m FROM default_database.counts AS c /*+ STATE_TTL('1h') */;
SELECT * FROM top;
--> Fragment 1h: hint in view top
-->   GroupAggregate(key=[visitor]) ttl=[1h] inherited
--> Fragment 36h: table.exec.state.ttl
-->   GroupAggregate(key=[]) ttl=[36h] inherited
-->
--> GroupAggregate(select=[MAX(n) AS m])
--> +- Exchange(distribution=[single])
-->    +- Calc(select=[n])
-->       +- GroupAggregate(groupBy=[visitor], select=[visitor, COUNT(*) AS n])
-->          +- Exchange(distribution=[hash[visitor]])
-->             +- Calc(select=[visitor])
-->                +- WatermarkAssigner(rowtime=[ts], watermark=[ts])
-->                   +- Calc(select=[visitor, ts])
-->                      +- TableSourceScan(table=[[default_catalog, default_database, clicks]], fields=[id, visitor, page, lang, ms, ts])

-- case: after the table of a table function
CREATE VIEW sums AS SELECT ts, SUM(ms) OVER (PARTITION BY visitor ORDER BY ts) s FROM clicks;
SELECT s, window_end FROM TABLE(TUMBLE(TABLE sums /*+ STATE_TTL('1h') */, DESCRIPTOR(ts), INTERVAL '1' MINUTE));
--> Fragment 1h: hint at line 1, column 55
-->   OverAggregate(key=[visitor]) ttl=[1h] inherited
-->
--> Calc(select=[s, window_end])
--> +- WindowTableFunction(window=[TUMBLE(time_col=[ts], size=[1 min])])
-->    +- Calc(select=[ts, CASE((w0$o0 > 0), w0$o1, null:INTEGER) AS s])
-->       +- OverAggregate(partitionBy=[visitor], orderBy=[ts ASC], window=[ RANGE BETWEEN UNBOUNDED PRECEDING AND CURRENT ROW], select=[visitor, ms, ts, COUNT(ms) AS w0$o0, $SUM0(ms) AS w0$o1])
-->          +- Exchange(distribution=[hash[visitor]])
-->             +- WatermarkAssigner(rowtime=[ts], watermark=[ts])
-->                +- Calc(select=[visitor, ms, ts])
-->                   +- TableSourceScan(table=[[default_catalog, default_database, clicks]], fields=[id, visitor, page, lang, ms, ts])

-- case: after the alias of a versioned view
CREATE VIEW last_sale AS SELECT visitor, cents, ts FROM (
  SELECT *, ROW_NUMBER() OVER (PARTITION BY visitor ORDER BY ts DESC) rn FROM sales) WHERE rn = 1;
SELECT c.id, s.cents FROM clicks c
JOIN last_sale FOR SYSTEM_TIME AS OF c.ts AS s /*+ STATE_TTL('0') */ ON c.visitor = s.visitor;
--> Fragment never: hint at line 2, column 52
-->   Deduplicate(key=[visitor]) ttl=[never] inherited
--> Fragment 36h: table.exec.state.ttl
-->   TemporalJoin(key=[visitor]) ttl=[36h] inherited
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

-- case: beside the options of a table and of a sink
SET 'table.exec.source.cdc-events-duplicate' = 'true';
INSERT INTO out1 /*+ STATE_TTL('2d'), OPTIONS('connector' = 'blackhole') */ (v, k)
SELECT COUNT(*), words FROM pages /*+ OPTIONS('path' = 'other'), STATE_TTL('1h') */ GROUP BY words;
--> Fragment 1h: hint at line 2, column 66
-->   ChangelogNormalize(key=[id]) ttl=[1h] own
--> Fragment 2d: hint at line 1, column 22
-->   GroupAggregate(key=[words]) ttl=[2d] inherited
-->
--> Sink(table=[default_catalog.default_database.out1], targetColumns=[[1],[0]], fields=[k, v], hints=[[[OPTIONS options:{connector=blackhole}]]])
--> +- Calc(select=[CAST(words AS BIGINT) AS k, CAST(EXPR$1 AS BIGINT) AS v])
-->    +- GroupAggregate(groupBy=[words], select=[words, COUNT_RETRACT(*) AS EXPR$1])
-->       +- Exchange(distribution=[hash[words]])
-->          +- Calc(select=[words])
-->             +- ChangelogNormalize(key=[id])
-->                +- Exchange(distribution=[hash[id]])
-->                   +- DropUpdateBefore
-->                      +- TableSourceScan(table=[[default_catalog, default_database, pages, project=[words, id], metadata=[]]], fields=[words, id], hints=[[[OPTIONS options:{path=other}]]])

-- case: beside Flink's keyed hint, in a view
CREATE VIEW j AS SELECT /*+ STATE_TTL('v' = '30d'), STATE_TTL('1h') */ c.id, v.age FROM clicks c
JOIN (SELECT id, MAX(age) age FROM visitors GROUP BY id) v ON c.visitor = v.id;
SELECT * FROM j;
--> Fragment 1h: hint in view j
-->   GroupAggregate(key=[id]) ttl=[30d] inherited, lengthened from 1h, as Join(visitor) keeps its rows by a keyed hint
-->   Join(key=[visitor]) ttl=[1h, 30d] own
-->
--> Calc(select=[id, age])
--> +- Join(joinType=[InnerJoin], where=[(visitor = id0)], select=[id, visitor, id0, age], leftInputSpec=[NoUniqueKey], rightInputSpec=[JoinKeyContainsUniqueKey])
-->    :- Exchange(distribution=[hash[visitor]])
-->    :  +- Calc(select=[id, visitor])
-->    :     +- WatermarkAssigner(rowtime=[ts], watermark=[ts])
-->    :        +- Calc(select=[id, visitor, ts])
-->    :           +- TableSourceScan(table=[[default_catalog, default_database, clicks]], fields=[id, visitor, page, lang, ms, ts])
-->    +- Exchange(distribution=[hash[id]])
-->       +- GroupAggregate(groupBy=[id], select=[id, MAX(age) AS age])
-->          +- Exchange(distribution=[hash[id]])
-->             +- Calc(select=[id, age])
-->                +- TableSourceScan(table=[[default_catalog, default_database, visitors]], fields=[id, country, age])

-- case: the vendor's keyed form (names inputs)
SELECT /*+ join_state_ttl('c' = '1h', v = '0') */ c.id FROM clicks c JOIN visitors v ON c.visitor = v.id;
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

-- case: over no state
SELECT /*+ STATE_TTL('1h') */ id FROM clicks;
--> No operator keeps idle state.
-->
--> Calc(select=[id])
--> +- WatermarkAssigner(rowtime=[ts], watermark=[ts])
-->    +- Calc(select=[id, ts])
-->       +- TableSourceScan(table=[[default_catalog, default_database, clicks]], fields=[id, visitor, page, lang, ms, ts])

-- case: after DISTINCT (refused)
SELECT DISTINCT /*+ STATE_TTL('1h') */ page FROM clicks;
--> Refused: Invalid STATE_TTL hint at line 1, column 21: it has no meaning in this position. Put it right after SELECT, after a parenthesised subquery, after the name or alias of a table, view or CTE, or after the target of INSERT.

-- case: after a column (refused)
SELECT page /*+ STATE_TTL('1h') */, COUNT(*) FROM clicks GROUP BY page;
--> Refused: Invalid STATE_TTL hint at line 1, column 17: it has no meaning in this position. Put it right after SELECT, after a parenthesised subquery, after the name or alias of a table, view or CTE, or after the target of INSERT.

-- case: after a function call (refused)
SELECT COALESCE((SELECT MAX(id) FROM visitors), 0) /*+ STATE_TTL('1h') */ FROM clicks;
--> Refused: Invalid STATE_TTL hint at line 1, column 56: it has no meaning in this position. Put it right after SELECT, after a parenthesised subquery, after the name or alias of a table, view or CTE, or after the target of INSERT.

-- case: after a parenthesised join (refused)
SELECT * FROM ((SELECT DISTINCT id FROM visitors) v JOIN sales s ON v.id = s.visitor) /*+ STATE_TTL('1h') */;
--> Refused: Invalid STATE_TTL hint at line 1, column 91: it has no meaning in this position. Put it right after SELECT, after a parenthesised subquery, after the name or alias of a table, view or CTE, or after the target of INSERT.

-- case: before the statement (refused)
/*+ STATE_TTL('1h') */ SELECT page FROM clicks GROUP BY page;
--> Refused: Invalid STATE_TTL hint at line 1, column 5: it has no meaning in this position. Put it right after SELECT, after a parenthesised subquery, after the name or alias of a table, view or CTE, or after the target of INSERT.

-- case: twice for one subquery (refused)
SELECT * FROM (SELECT /*+ STATE_TTL('1h') */ DISTINCT page FROM clicks)
  /*+ STATE_TTL('2h') */ t;
--> Refused: Invalid STATE_TTL hint at line 2, column 7: this scope has two durations, 1h and 2h. Keep one of them.

-- case: naming an input after a table (refused)
SELECT DISTINCT page FROM clicks /*+ STATE_TTL('1h', 'clicks' = '2h') */;
--> Refused: Invalid STATE_TTL hint at line 1, column 65: only a SELECT has inputs such as 'clicks'. Put the hint right after SELECT.

-- case: Flink's errors keep their position (refused)
SELECT /*+ STATE_TTL('1h',
  'clicks' = '2h') */ nosuch FROM clicks;
--> Refused: SQL validation failed. From line 2, column 23 to line 2, column 28: Column 'nosuch' not found in any table
