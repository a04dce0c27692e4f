-- The setting scoped-ttl.table-ttl.NAME. The job's TTL is 36h.

-- case: a join input and its normalizer
SET 'table.exec.source.cdc-events-duplicate' = 'true';
SET 'scoped-ttl.table-ttl.pages' = '0';
SELECT /*+ STATE_TTL('1h') */ c.id, p.topic FROM clicks c JOIN pages p ON c.page = p.id
--> Fragment never: scoped-ttl.table-ttl.pages
-->   ChangelogNormalize(key=[id]) ttl=[never] own
--> Fragment 1h: hint at line 1, column 12
-->   Join(key=[page]) ttl=[1h, never] own, scoped-ttl.table-ttl.pages
-->
--> Calc(select=[id, topic])
--> +- Join(joinType=[InnerJoin], where=[(page = id0)], select=[id, page, id0, topic], leftInputSpec=[NoUniqueKey], rightInputSpec=[JoinKeyContainsUniqueKey])
-->    :- Exchange(distribution=[hash[page]])
-->    :  +- Calc(select=[id, page])
-->    :     +- WatermarkAssigner(rowtime=[ts], watermark=[ts])
-->    :        +- Calc(select=[id, page, ts])
-->    :           +- TableSourceScan(table=[[default_catalog, default_database, clicks]], fields=[id, visitor, page, lang, ms, ts])
-->    +- Exchange(distribution=[hash[id]])
-->       +- ChangelogNormalize(key=[id])
-->          +- Exchange(distribution=[hash[id]])
-->             +- DropUpdateBefore
-->                +- TableSourceScan(table=[[default_catalog, default_database, pages, project=[id, topic], metadata=[]]], fields=[id, topic])

-- case: a statement without a hint
SET 'scoped-ttl.table-ttl.visitors' = '2 weeks';
SELECT c.id, v.country FROM visitors v RIGHT JOIN clicks c ON c.visitor = v.id
--> Fragment 36h: table.exec.state.ttl
-->   Join(key=[id]) ttl=[14d, 36h] inherited, scoped-ttl.table-ttl.visitors
-->
--> Calc(select=[id0 AS id, country])
--> +- Join(joinType=[RightOuterJoin], where=[(visitor = id)], select=[id, country, id0, visitor], leftInputSpec=[NoUniqueKey], rightInputSpec=[NoUniqueKey])
-->    :- Exchange(distribution=[hash[id]])
-->    :  +- Calc(select=[id, country])
-->    :     +- TableSourceScan(table=[[default_catalog, default_database, visitors]], fields=[id, country, age])
-->    +- Exchange(distribution=[hash[visitor]])
-->       +- Calc(select=[id, visitor])
-->          +- WatermarkAssigner(rowtime=[ts], watermark=[ts])
-->             +- Calc(select=[id, visitor, ts])
-->                +- TableSourceScan(table=[[default_catalog, default_database, clicks]], fields=[id, visitor, page, lang, ms, ts])

-- case: a statement that reads no such relation
SET 'scoped-ttl.table-ttl.visitors' = 'invalid';
SELECT page, COUNT(*) FROM clicks GROUP BY page
--> GroupAggregate(groupBy=[page], select=[page, COUNT(*) AS EXPR$1])
--> +- Exchange(distribution=[hash[page]])
-->    +- Calc(select=[page])
-->       +- WatermarkAssigner(rowtime=[ts], watermark=[ts])
-->          +- Calc(select=[page, ts])
-->             +- TableSourceScan(table=[[default_catalog, default_database, clicks]], fields=[id, visitor, page, lang, ms, ts])

-- case: a statement without a join counts as hinted
SET 'scoped-ttl.table-ttl.clicks' = '1h';
SELECT page, COUNT(*) FROM clicks GROUP BY page
--> Fragment 36h: table.exec.state.ttl
-->   GroupAggregate(key=[page]) ttl=[36h] inherited
-->
--> GroupAggregate(groupBy=[page], select=[page, COUNT(*) AS EXPR$1])
--> +- Exchange(distribution=[hash[page]])
-->    +- Calc(select=[page])
-->       +- WatermarkAssigner(rowtime=[ts], watermark=[ts])
-->          +- Calc(select=[page, ts])
-->             +- TableSourceScan(table=[[default_catalog, default_database, clicks]], fields=[id, visitor, page, lang, ms, ts])

-- case: a keyed form wins, and extends the normalizer (names inputs)
SET 'table.exec.source.cdc-events-duplicate' = 'true';
SET 'scoped-ttl.table-ttl.pages' = '2d';
SET 'scoped-ttl.table-ttl.clicks' = '3h';
SELECT /*+ STATE_TTL('1h', 'p' = '9d') */ c.id, p.topic FROM clicks c JOIN pages p ON c.page = p.id
--> Fragment 2d: scoped-ttl.table-ttl.pages
-->   ChangelogNormalize(key=[id]) ttl=[9d] own, lengthened from 2d, as Join(page) keeps its rows by a keyed hint
--> Fragment 1h: hint at line 1, column 12
-->   Join(key=[page]) ttl=[3h, 9d] own, scoped-ttl.table-ttl.clicks
-->
--> Calc(select=[id, topic])
--> +- Join(joinType=[InnerJoin], where=[(page = id0)], select=[id, page, id0, topic], leftInputSpec=[NoUniqueKey], rightInputSpec=[JoinKeyContainsUniqueKey])
-->    :- Exchange(distribution=[hash[page]])
-->    :  +- Calc(select=[id, page])
-->    :     +- WatermarkAssigner(rowtime=[ts], watermark=[ts])
-->    :        +- Calc(select=[id, page, ts])
-->    :           +- TableSourceScan(table=[[default_catalog, default_database, clicks]], fields=[id, visitor, page, lang, ms, ts])
-->    +- Exchange(distribution=[hash[id]])
-->       +- ChangelogNormalize(key=[id])
-->          +- Exchange(distribution=[hash[id]])
-->             +- DropUpdateBefore
-->                +- TableSourceScan(table=[[default_catalog, default_database, pages, project=[id, topic], metadata=[]]], fields=[id, topic])

-- case: a hint on the name wins for the normalizer
SET 'table.exec.source.cdc-events-duplicate' = 'true';
SET 'scoped-ttl.table-ttl.pages' = '2d';
SELECT c.id, p.topic FROM clicks c FULL JOIN pages /*+ STATE_TTL('5d') */ p ON c.page = p.id
--> Fragment 5d: hint at line 1, column 56
-->   ChangelogNormalize(key=[id]) ttl=[5d] own
--> Fragment 36h: table.exec.state.ttl
-->   Join(key=[page]) ttl=[36h, 2d] inherited, scoped-ttl.table-ttl.pages
-->
--> Calc(select=[id, topic])
--> +- Join(joinType=[FullOuterJoin], where=[(page = id0)], select=[id, page, id0, topic], leftInputSpec=[NoUniqueKey], rightInputSpec=[JoinKeyContainsUniqueKey])
-->    :- Exchange(distribution=[hash[page]])
-->    :  +- Calc(select=[id, page])
-->    :     +- WatermarkAssigner(rowtime=[ts], watermark=[ts])
-->    :        +- Calc(select=[id, page, ts])
-->    :           +- TableSourceScan(table=[[default_catalog, default_database, clicks]], fields=[id, visitor, page, lang, ms, ts])
-->    +- Exchange(distribution=[hash[id]])
-->       +- ChangelogNormalize(key=[id])
-->          +- Exchange(distribution=[hash[id]])
-->             +- DropUpdateBefore
-->                +- TableSourceScan(table=[[default_catalog, default_database, pages, project=[id, topic], metadata=[]]], fields=[id, topic])

-- case: an input that reads two tables
SET 'scoped-ttl.table-ttl.clicks' = '2h';
SET 'scoped-ttl.table-ttl.sales' = 'INTERVAL ''3'' HOUR';
SELECT /*+ STATE_TTL('1h') */ c.id, s.cents, v.age
FROM clicks c JOIN sales s ON c.id = s.click JOIN visitors v ON c.visitor = v.id
--> Fragment 1h: hint at line 1, column 12
-->   Join(key=[id]) ttl=[2h, 3h] own, scoped-ttl.table-ttl.clicks, scoped-ttl.table-ttl.sales
-->   Join(key=[visitor]) ttl=[1h, 1h] own
-->
--> Calc(select=[id, cents, age])
--> +- Join(joinType=[InnerJoin], where=[(visitor = id0)], select=[id, visitor, cents, id0, age], leftInputSpec=[NoUniqueKey], rightInputSpec=[NoUniqueKey])
-->    :- Exchange(distribution=[hash[visitor]])
-->    :  +- Calc(select=[id, visitor, cents])
-->    :     +- Join(joinType=[InnerJoin], where=[(id = click)], select=[id, visitor, click, cents], leftInputSpec=[NoUniqueKey], rightInputSpec=[NoUniqueKey])
-->    :        :- Exchange(distribution=[hash[id]])
-->    :        :  +- Calc(select=[id, visitor])
-->    :        :     +- WatermarkAssigner(rowtime=[ts], watermark=[ts])
-->    :        :        +- Calc(select=[id, visitor, ts])
-->    :        :           +- TableSourceScan(table=[[default_catalog, default_database, clicks]], fields=[id, visitor, page, lang, ms, ts])
-->    :        +- Exchange(distribution=[hash[click]])
-->    :           +- Calc(select=[click, cents])
-->    :              +- WatermarkAssigner(rowtime=[ts], watermark=[ts])
-->    :                 +- TableSourceScan(table=[[default_catalog, default_database, sales]], fields=[click, visitor, cents, ts])
-->    +- Exchange(distribution=[hash[id]])
-->       +- Calc(select=[id, age])
-->          +- TableSourceScan(table=[[default_catalog, default_database, visitors]], fields=[id, country, age])

-- case: semi and anti joins
SET 'scoped-ttl.table-ttl.visitors' = '0';
SET 'scoped-ttl.table-ttl.sales' = '3h';
SELECT /*+ STATE_TTL('1h') */ id FROM clicks c
WHERE visitor IN (SELECT id FROM visitors) AND NOT EXISTS (SELECT 1 FROM sales s WHERE s.click = c.id)
--> Fragment 1h: hint at line 1, column 12
-->   Join(key=[visitor]) ttl=[1h, never] own, scoped-ttl.table-ttl.visitors
-->   Join(key=[id]) ttl=[1h, 3h] own, scoped-ttl.table-ttl.sales
-->
--> Join(joinType=[LeftAntiJoin], where=[(click = id)], select=[id], leftInputSpec=[NoUniqueKey], rightInputSpec=[NoUniqueKey])
--> :- Exchange(distribution=[hash[id]])
--> :  +- Calc(select=[id])
--> :     +- Join(joinType=[LeftSemiJoin], where=[(visitor = id0)], select=[id, visitor], leftInputSpec=[NoUniqueKey], rightInputSpec=[NoUniqueKey])
--> :        :- Exchange(distribution=[hash[visitor]])
--> :        :  +- Calc(select=[id, visitor])
--> :        :     +- WatermarkAssigner(rowtime=[ts], watermark=[ts])
--> :        :        +- Calc(select=[id, visitor, ts])
--> :        :           +- TableSourceScan(table=[[default_catalog, default_database, clicks]], fields=[id, visitor, page, lang, ms, ts])
--> :        +- Exchange(distribution=[hash[id]])
--> :           +- Calc(select=[id])
--> :              +- TableSourceScan(table=[[default_catalog, default_database, visitors]], fields=[id, country, age])
--> +- Exchange(distribution=[hash[click]])
-->    +- Calc(select=[click])
-->       +- WatermarkAssigner(rowtime=[ts], watermark=[ts])
-->          +- TableSourceScan(table=[[default_catalog, default_database, sales]], fields=[click, visitor, cents, ts])

-- case: a multi-join with a keyed form (names inputs)
SET 'table.optimizer.multi-join.enabled' = 'true';
SET 'scoped-ttl.table-ttl.visitors' = '30d';
SET 'scoped-ttl.table-ttl.sales' = '3h';
SELECT /*+ STATE_TTL('1h', 's' = '5h') */ c.id, s.cents, v.age
FROM clicks c JOIN sales s ON c.visitor = s.visitor JOIN visitors v ON c.visitor = v.id
--> Fragment 1h: hint at line 1, column 12
-->   MultiJoin(key=[visitor]) ttl=[1h, 5h, 30d] own, scoped-ttl.table-ttl.visitors
-->
--> Calc(select=[id, cents, age])
--> +- MultiJoin(commonJoinKey=[visitor], joinTypes=[INNER, INNER], inputUniqueKeys=[noUniqueKey, noUniqueKey, noUniqueKey], stateTtlHints=[[[STATE_TTL options:[0s, 5h, 0s]]]], joinConditions=[(visitor = visitor0), (visitor = id0)], select=[id,visitor,visitor0,cents,id0,age], rowType=[RecordType(BIGINT id, BIGINT visitor, BIGINT visitor0, INTEGER cents, BIGINT id0, INTEGER age)])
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

-- case: a temporal join
SET 'scoped-ttl.table-ttl.latest' = '0';
CREATE VIEW latest AS SELECT visitor, lang, ts
FROM (SELECT *, ROW_NUMBER() OVER (PARTITION BY visitor ORDER BY ts DESC) n FROM clicks) WHERE n = 1;
SELECT /*+ STATE_TTL('1h') */ s.cents, l.lang FROM sales s JOIN latest FOR SYSTEM_TIME AS OF s.ts l ON s.visitor = l.visitor
--> Fragment 1h: hint at line 1, column 12
-->   Deduplicate(key=[visitor]) ttl=[1h] inherited
-->   TemporalJoin(key=[visitor]) ttl=[never] own, scoped-ttl.table-ttl.latest
-->
--> Calc(select=[cents, lang])
--> +- TemporalJoin(joinType=[InnerJoin], where=[((visitor = visitor0) AND __TEMPORAL_JOIN_CONDITION(ts, ts0, __TEMPORAL_JOIN_CONDITION_PRIMARY_KEY(visitor0), __TEMPORAL_JOIN_LEFT_KEY(visitor), __TEMPORAL_JOIN_RIGHT_KEY(visitor0)))], select=[visitor, cents, ts, visitor0, lang, ts0])
-->    :- Exchange(distribution=[hash[visitor]])
-->    :  +- Calc(select=[visitor, cents, ts])
-->    :     +- WatermarkAssigner(rowtime=[ts], watermark=[ts])
-->    :        +- TableSourceScan(table=[[default_catalog, default_database, sales]], fields=[click, visitor, cents, ts])
-->    +- Exchange(distribution=[hash[visitor]])
-->       +- Deduplicate(keep=[LastRow], key=[visitor], order=[ROWTIME], outputInsertOnly=[false])
-->          +- Exchange(distribution=[hash[visitor]])
-->             +- Calc(select=[visitor, lang, ts])
-->                +- WatermarkAssigner(rowtime=[ts], watermark=[ts])
-->                   +- Calc(select=[id, visitor, page, lang, ms, ts, PROCTIME() AS pt])
-->                      +- TableSourceScan(table=[[default_catalog, default_database, clicks]], fields=[id, visitor, page, lang, ms, ts])

-- case: a view inside a view, and the join inside it
SET 'scoped-ttl.table-ttl.purchases' = '7d';
CREATE VIEW purchases AS SELECT c.visitor, s.cents FROM clicks c JOIN sales s ON c.id = s.click;
CREATE VIEW by_country AS SELECT v.country, p.cents FROM purchases p JOIN visitors v ON p.visitor = v.id;
SELECT * FROM by_country
--> Fragment 36h: table.exec.state.ttl
-->   Join(key=[id]) ttl=[36h, 36h] inherited
-->   Join(key=[visitor]) ttl=[7d, 36h] inherited, scoped-ttl.table-ttl.purchases
-->
--> Calc(select=[country, cents])
--> +- Join(joinType=[InnerJoin], where=[(visitor = id)], select=[visitor, cents, id, country], leftInputSpec=[NoUniqueKey], rightInputSpec=[NoUniqueKey])
-->    :- Exchange(distribution=[hash[visitor]])
-->    :  +- Calc(select=[visitor, cents])
-->    :     +- Join(joinType=[InnerJoin], where=[(id = click)], select=[id, visitor, click, cents], leftInputSpec=[NoUniqueKey], rightInputSpec=[NoUniqueKey])
-->    :        :- Exchange(distribution=[hash[id]])
-->    :        :  +- Calc(select=[id, visitor])
-->    :        :     +- WatermarkAssigner(rowtime=[ts], watermark=[ts])
-->    :        :        +- Calc(select=[id, visitor, ts])
-->    :        :           +- TableSourceScan(table=[[default_catalog, default_database, clicks]], fields=[id, visitor, page, lang, ms, ts])
-->    :        +- Exchange(distribution=[hash[click]])
-->    :           +- Calc(select=[click, cents])
-->    :              +- WatermarkAssigner(rowtime=[ts], watermark=[ts])
-->    :                 +- TableSourceScan(table=[[default_catalog, default_database, sales]], fields=[click, visitor, cents, ts])
-->    +- Exchange(distribution=[hash[id]])
-->       +- Calc(select=[id, country])
-->          +- TableSourceScan(table=[[default_catalog, default_database, visitors]], fields=[id, country, age])

-- case: what feeds the join is extended
SET 'scoped-ttl.table-ttl.totals' = '7d';
CREATE VIEW totals AS SELECT visitor, SUM(cents) AS cents FROM sales GROUP BY visitor;
SELECT /*+ STATE_TTL('1h') */ c.id, t.cents FROM clicks c JOIN totals t ON c.visitor = t.visitor
--> Fragment 1h: hint at line 1, column 12
-->   GroupAggregate(key=[visitor]) ttl=[7d] inherited, lengthened from 1h, as Join(visitor) keeps its rows by scoped-ttl.table-ttl.totals
-->   Join(key=[visitor]) ttl=[1h, 7d] own, scoped-ttl.table-ttl.totals
-->
--> Calc(select=[id, cents])
--> +- Join(joinType=[InnerJoin], where=[(visitor = visitor0)], select=[id, visitor, visitor0, cents], leftInputSpec=[NoUniqueKey], rightInputSpec=[JoinKeyContainsUniqueKey])
-->    :- Exchange(distribution=[hash[visitor]])
-->    :  +- Calc(select=[id, visitor])
-->    :     +- WatermarkAssigner(rowtime=[ts], watermark=[ts])
-->    :        +- Calc(select=[id, visitor, ts])
-->    :           +- TableSourceScan(table=[[default_catalog, default_database, clicks]], fields=[id, visitor, page, lang, ms, ts])
-->    +- Exchange(distribution=[hash[visitor]])
-->       +- GroupAggregate(groupBy=[visitor], select=[visitor, SUM(cents) AS cents])
-->          +- Exchange(distribution=[hash[visitor]])
-->             +- Calc(select=[visitor, cents])
-->                +- WatermarkAssigner(rowtime=[ts], watermark=[ts])
-->                   +- TableSourceScan(table=[[default_catalog, default_database, sales]], fields=[click, visitor, cents, ts])

-- case: the normalizer of a view that only filters
SET 'table.exec.source.cdc-events-duplicate' = 'true';
SET 'scoped-ttl.table-ttl.long_pages' = '7d';
CREATE VIEW long_pages AS SELECT id, topic FROM pages WHERE words > 500;
SELECT /*+ STATE_TTL('1h') */ c.id, p.topic FROM clicks c JOIN long_pages p ON c.page = p.id
--> Fragment 7d: scoped-ttl.table-ttl.long_pages
-->   ChangelogNormalize(key=[id]) ttl=[7d] own
--> Fragment 1h: hint at line 1, column 12
-->   Join(key=[page]) ttl=[1h, 7d] own, scoped-ttl.table-ttl.long_pages
-->
--> Calc(select=[id, topic])
--> +- Join(joinType=[InnerJoin], where=[(page = id0)], select=[id, page, id0, topic], leftInputSpec=[NoUniqueKey], rightInputSpec=[JoinKeyContainsUniqueKey])
-->    :- Exchange(distribution=[hash[page]])
-->    :  +- Calc(select=[id, page])
-->    :     +- WatermarkAssigner(rowtime=[ts], watermark=[ts])
-->    :        +- Calc(select=[id, page, ts])
-->    :           +- TableSourceScan(table=[[default_catalog, default_database, clicks]], fields=[id, visitor, page, lang, ms, ts])
-->    +- Exchange(distribution=[hash[id]])
-->       +- Calc(select=[id, topic])
-->          +- ChangelogNormalize(key=[id], condition=[(words > 500)])
-->             +- Exchange(distribution=[hash[id]])
-->                +- DropUpdateBefore
-->                   +- TableSourceScan(table=[[default_catalog, default_database, pages, filter=[>(words, 500)]]], fields=[id, topic, words])

-- case: a view and its table both have a setting
SET 'table.exec.source.cdc-events-duplicate' = 'true';
SET 'scoped-ttl.table-ttl.long_pages' = '7d';
SET 'scoped-ttl.table-ttl.pages' = '9d';
CREATE VIEW long_pages AS SELECT id, topic FROM pages WHERE words > 500;
SELECT c.id, p.topic FROM clicks c JOIN long_pages p ON c.page = p.id
--> Fragment 9d: scoped-ttl.table-ttl.pages
-->   ChangelogNormalize(key=[id]) ttl=[9d] own
--> Fragment 36h: table.exec.state.ttl
-->   Join(key=[page]) ttl=[36h, 7d] inherited, scoped-ttl.table-ttl.long_pages
-->
--> Calc(select=[id, topic])
--> +- Join(joinType=[InnerJoin], where=[(page = id0)], select=[id, page, id0, topic], leftInputSpec=[NoUniqueKey], rightInputSpec=[JoinKeyContainsUniqueKey])
-->    :- Exchange(distribution=[hash[page]])
-->    :  +- Calc(select=[id, page])
-->    :     +- WatermarkAssigner(rowtime=[ts], watermark=[ts])
-->    :        +- Calc(select=[id, page, ts])
-->    :           +- TableSourceScan(table=[[default_catalog, default_database, clicks]], fields=[id, visitor, page, lang, ms, ts])
-->    +- Exchange(distribution=[hash[id]])
-->       +- Calc(select=[id, topic])
-->          +- ChangelogNormalize(key=[id], condition=[(words > 500)])
-->             +- Exchange(distribution=[hash[id]])
-->                +- DropUpdateBefore
-->                   +- TableSourceScan(table=[[default_catalog, default_database, pages, filter=[>(words, 500)]]], fields=[id, topic, words])

-- case: a shared join takes the longest retention
SET 'scoped-ttl.table-ttl.people' = '1h';
SET 'scoped-ttl.table-ttl.clicks' = '2h';
CREATE VIEW people AS SELECT * FROM visitors;
INSERT INTO out1 SELECT c.id, v.id FROM clicks c JOIN people v ON c.visitor = v.id;
INSERT INTO out2 SELECT c.id, v.id FROM clicks c JOIN visitors v ON c.visitor = v.id
--> Fragment 36h: table.exec.state.ttl
-->   Join(key=[visitor]) ttl=[2h, 36h] inherited, scoped-ttl.table-ttl.clicks
-->
--> Calc(select=[id, id0])(reuse_id=[1])
--> +- Join(joinType=[InnerJoin], where=[(visitor = id0)], select=[id, visitor, id0], leftInputSpec=[NoUniqueKey], rightInputSpec=[NoUniqueKey])
-->    :- Exchange(distribution=[hash[visitor]])
-->    :  +- Calc(select=[id, visitor])
-->    :     +- WatermarkAssigner(rowtime=[ts], watermark=[ts])
-->    :        +- Calc(select=[id, visitor, ts])
-->    :           +- TableSourceScan(table=[[default_catalog, default_database, clicks]], fields=[id, visitor, page, lang, ms, ts])
-->    +- Exchange(distribution=[hash[id]])
-->       +- Calc(select=[id])
-->          +- TableSourceScan(table=[[default_catalog, default_database, visitors]], fields=[id, country, age])
-->
--> Sink(table=[default_catalog.default_database.out1], fields=[id, id0])
--> +- Reused(reference_id=[1])
-->
--> Sink(table=[default_catalog.default_database.out2], fields=[id, id0])
--> +- Reused(reference_id=[1])

-- case: qualified and quoted names
CREATE DATABASE `a.b`;
CREATE TABLE `a.b`.visitors (id BIGINT) WITH ('connector' = 'datagen');
SET 'scoped-ttl.table-ttl.`a.b`.visitors' = '2d';
SET 'scoped-ttl.table-ttl.visitors' = '3d';
SET 'scoped-ttl.table-ttl.default_catalog.default_database.`visitors`' = '4d';
SELECT a.id, b.age FROM `a.b`.visitors a JOIN visitors b ON a.id = b.id
--> Fragment 36h: table.exec.state.ttl
-->   Join(key=[id]) ttl=[2d, 4d] inherited, scoped-ttl.table-ttl.`a.b`.visitors, scoped-ttl.table-ttl.default_catalog.default_database.`visitors`
-->
--> Calc(select=[id, age])
--> +- Join(joinType=[InnerJoin], where=[(id = id0)], select=[id, id0, age], leftInputSpec=[NoUniqueKey], rightInputSpec=[NoUniqueKey])
-->    :- Exchange(distribution=[hash[id]])
-->    :  +- TableSourceScan(table=[[default_catalog, a.b, visitors]], fields=[id])
-->    +- Exchange(distribution=[hash[id]])
-->       +- Calc(select=[id, age])
-->          +- TableSourceScan(table=[[default_catalog, default_database, visitors]], fields=[id, country, age])

-- case: the options of the scope hold for the input
SET 'scoped-ttl.table-ttl.sales' = '3d';
SELECT /*+ STATE_TTL('1h', EVENT_TIME) */ c.id, s.cents FROM clicks c JOIN sales s ON c.id = s.click
--> Fragment 1h EVENT_TIME: hint at line 1, column 12
-->   Join(key=[id]) ttl=[1h EVENT_TIME, 3d EVENT_TIME] own, scoped-ttl.table-ttl.sales
-->
--> Calc(select=[id, cents])
--> +- Join(joinType=[InnerJoin], where=[(id = click)], select=[id, click, cents], leftInputSpec=[NoUniqueKey], rightInputSpec=[NoUniqueKey])
-->    :- Exchange(distribution=[hash[id]])
-->    :  +- Calc(select=[id])
-->    :     +- WatermarkAssigner(rowtime=[ts], watermark=[ts])
-->    :        +- Calc(select=[id, ts])
-->    :           +- TableSourceScan(table=[[default_catalog, default_database, clicks]], fields=[id, visitor, page, lang, ms, ts])
-->    +- Exchange(distribution=[hash[click]])
-->       +- Calc(select=[click, cents])
-->          +- WatermarkAssigner(rowtime=[ts], watermark=[ts])
-->             +- TableSourceScan(table=[[default_catalog, default_database, sales]], fields=[click, visitor, cents, ts])

-- case: a number without a unit (refused)
SET 'scoped-ttl.table-ttl.visitors' = '3600';
SELECT id FROM visitors
--> Refused: Invalid value '3600' for the setting 'scoped-ttl.table-ttl.visitors': a number needs a unit (Flink would read milliseconds). Write one duration, for example '90 min', '30d', or '0' for never.
