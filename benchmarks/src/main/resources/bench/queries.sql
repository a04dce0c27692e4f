-- "GROUP: NAME", then steps of the form "NAME RETENTION AS query". Each step is one fragment; the last is the result.
-- TTL is the run's retention, LONG is 72 times that, NEVER is none.
--
-- A line "options of GROUP" applies to a group's queries, and a line "options" in a query overrides it:
--   input              events (EventGenerator.java, the default), nexmark (NexmarkGenerator.java),
--                      or changelog or upsert (ChangelogGenerator.java)
--   rows               the number of events; BACKEND-rows overrides it for one backend
--   label-bytes        the size of the column events.label
--   sink-delay-micros  the time for which the sink blocks per record; the run is then timed by the wall clock
--   upsert-sink        if true, a result row replaces the previous one with the same first column
--   events-per-second  Nexmark's rate in event time. The suite's generator defaults to 10000, and its runner sets 10000000
--
-- options of all: rows=2000000
-- options of nexmark: input=nexmark events-per-second=10000
-- options of wide: rows=200000 label-bytes=4000
-- options of slow: rows=150000 sink-delay-micros=20
-- options of changelog: input=changelog rows=1000000
-- options of upsert: input=upsert rows=1000000

-- core: Join
result TTL AS SELECT a.j, a.v, b.price
  FROM (SELECT * FROM events WHERE MOD(v, 2) = 0) a JOIN (SELECT * FROM events WHERE MOD(v, 2) = 1) b
  ON a.k = b.k AND a.v + 1 = b.v

-- core: COUNT DISTINCT
result TTL AS SELECT k, COUNT(DISTINCT v) n FROM events GROUP BY k

-- core: Top-N
result TTL AS SELECT k, price FROM (
  SELECT k, price, ROW_NUMBER() OVER (PARTITION BY k ORDER BY price DESC) rn FROM events) WHERE rn <= 3

-- core: Deduplication
result TTL AS SELECT k, v FROM (
  SELECT k, v, ROW_NUMBER() OVER (PARTITION BY k ORDER BY PROCTIME() DESC) rn FROM events) WHERE rn = 1

-- core: Aggregate over aggregate
maxima TTL AS SELECT k, MAX(v) m FROM events GROUP BY k
result TTL AS SELECT m, COUNT(*) n FROM maxima GROUP BY m

-- special: Aggregate into a never-expiring one
maxima TTL AS SELECT k, MAX(v) m FROM events GROUP BY k
result NEVER AS SELECT m, COUNT(*) n FROM maxima GROUP BY m

-- special: Hot-key join
result TTL AS SELECT a.j, b.j bj
  FROM (SELECT * FROM events WHERE MOD(j, 500) <> 0) a JOIN (SELECT * FROM events WHERE MOD(j, 500) = 0) b
  ON a.category = b.category AND a.j + 1 >= b.j AND a.j < b.j

-- special: Mixed retentions
firsts TTL AS SELECT k, v, price FROM (
  SELECT k, v, price, ROW_NUMBER() OVER (PARTITION BY j ORDER BY PROCTIME()) rn FROM events) WHERE rn = 1
sums LONG AS SELECT k, MAX(price) best FROM firsts GROUP BY k
result NEVER AS SELECT best / 1000000 band, COUNT(*) n FROM sums GROUP BY best / 1000000

-- The group "nexmark" follows the query definitions of the Nexmark suite for Flink, https://github.com/nexmark/nexmark.
-- It has the queries whose state a TTL governs.

-- nexmark: q3
-- options: rows=10000000
result TTL AS SELECT p.name, p.city, p.state, a.id FROM auction a JOIN person p ON a.seller = p.id
  WHERE a.category = 10 AND p.state IN ('OR', 'ID', 'CA')

-- nexmark: q4
result TTL AS SELECT category, AVG(final_price) mean_price FROM (
  SELECT a.category, MAX(b.price) final_price FROM auction a JOIN bid b
  ON a.id = b.auction AND b.`dateTime` BETWEEN a.`dateTime` AND a.expires GROUP BY a.id, a.category) GROUP BY category

-- nexmark: q9
-- The tie-breaker b.extra is not in the suite. Without it, the order of the join's output, which depends on the
-- backend and on the interleaving of its inputs, would decide between bids of equal price and time.
-- Flink 2.3 plans a Top-1 with several sort keys as insert-only and emits no UPDATE_BEFORE, hence the upsert sink.
-- options: upsert-sink=true
result TTL AS SELECT id, itemName, description, initialBid, reserve, `dateTime`, expires, seller, category, extra,
  auction, bidder, price, bid_dateTime, bid_extra FROM (
  SELECT a.*, b.auction, b.bidder, b.price, b.`dateTime` bid_dateTime, b.extra bid_extra,
  ROW_NUMBER() OVER (PARTITION BY a.id ORDER BY b.price DESC, b.`dateTime`, b.extra) rn
  FROM auction a JOIN bid b ON a.id = b.auction AND b.`dateTime` BETWEEN a.`dateTime` AND a.expires) WHERE rn <= 1

-- nexmark: q15
result TTL AS SELECT DATE_FORMAT(`dateTime`, 'yyyy-MM-dd') `day`,
  COUNT(*) total_bids,
  COUNT(*) FILTER (WHERE price < 10000) rank1_bids,
  COUNT(*) FILTER (WHERE price >= 10000 AND price < 1000000) rank2_bids,
  COUNT(*) FILTER (WHERE price >= 1000000) rank3_bids,
  COUNT(DISTINCT bidder) total_bidders,
  COUNT(DISTINCT bidder) FILTER (WHERE price < 10000) rank1_bidders,
  COUNT(DISTINCT bidder) FILTER (WHERE price >= 10000 AND price < 1000000) rank2_bidders,
  COUNT(DISTINCT bidder) FILTER (WHERE price >= 1000000) rank3_bidders,
  COUNT(DISTINCT auction) total_auctions,
  COUNT(DISTINCT auction) FILTER (WHERE price < 10000) rank1_auctions,
  COUNT(DISTINCT auction) FILTER (WHERE price >= 10000 AND price < 1000000) rank2_auctions,
  COUNT(DISTINCT auction) FILTER (WHERE price >= 1000000) rank3_auctions
  FROM bid GROUP BY DATE_FORMAT(`dateTime`, 'yyyy-MM-dd')

-- nexmark: q16
result TTL AS SELECT channel, DATE_FORMAT(`dateTime`, 'yyyy-MM-dd') `day`, MAX(DATE_FORMAT(`dateTime`, 'HH:mm')) `minute`,
  COUNT(*) total_bids,
  COUNT(*) FILTER (WHERE price < 10000) rank1_bids,
  COUNT(*) FILTER (WHERE price >= 10000 AND price < 1000000) rank2_bids,
  COUNT(*) FILTER (WHERE price >= 1000000) rank3_bids,
  COUNT(DISTINCT bidder) total_bidders,
  COUNT(DISTINCT bidder) FILTER (WHERE price < 10000) rank1_bidders,
  COUNT(DISTINCT bidder) FILTER (WHERE price >= 10000 AND price < 1000000) rank2_bidders,
  COUNT(DISTINCT bidder) FILTER (WHERE price >= 1000000) rank3_bidders,
  COUNT(DISTINCT auction) total_auctions,
  COUNT(DISTINCT auction) FILTER (WHERE price < 10000) rank1_auctions,
  COUNT(DISTINCT auction) FILTER (WHERE price >= 10000 AND price < 1000000) rank2_auctions,
  COUNT(DISTINCT auction) FILTER (WHERE price >= 1000000) rank3_auctions
  FROM bid GROUP BY channel, DATE_FORMAT(`dateTime`, 'yyyy-MM-dd')

-- nexmark: q17
result TTL AS SELECT auction, DATE_FORMAT(`dateTime`, 'yyyy-MM-dd') `day`,
  COUNT(*) total_bids,
  COUNT(*) FILTER (WHERE price < 10000) rank1_bids,
  COUNT(*) FILTER (WHERE price >= 10000 AND price < 1000000) rank2_bids,
  COUNT(*) FILTER (WHERE price >= 1000000) rank3_bids,
  MIN(price) min_price, MAX(price) max_price, AVG(price) avg_price, SUM(price) sum_price
  FROM bid GROUP BY auction, DATE_FORMAT(`dateTime`, 'yyyy-MM-dd')

-- nexmark: q18
-- Here and in q19, the order of arrival decides between tied bids. It is deterministic, because there is one source task.
result TTL AS SELECT auction, bidder, price, channel, url, `dateTime`, extra FROM (
  SELECT *, ROW_NUMBER() OVER (PARTITION BY bidder, auction ORDER BY `dateTime` DESC) rn FROM bid) WHERE rn <= 1

-- nexmark: q19
result TTL AS SELECT * FROM (
  SELECT *, ROW_NUMBER() OVER (PARTITION BY auction ORDER BY price DESC) rn FROM bid) WHERE rn <= 10

-- nexmark: q20
result TTL AS SELECT auction, bidder, price, channel, url, b.`dateTime` bid_dateTime, b.extra bid_extra,
  itemName, description, initialBid, reserve, a.`dateTime` auction_dateTime, expires, seller, category, a.extra auction_extra
  FROM bid b JOIN auction a ON b.auction = a.id WHERE a.category = 10

-- replay: Deduplication of new keys
result TTL AS SELECT j, price FROM (
  SELECT j, price, ROW_NUMBER() OVER (PARTITION BY j ORDER BY PROCTIME()) rn FROM events) WHERE rn = 1

-- replay: Aggregate of new keys
result TTL AS SELECT j, COUNT(*) n, MAX(price) best FROM events GROUP BY j

-- replay: Join of new keys
result TTL AS SELECT a.j, a.price, b.price other
  FROM (SELECT * FROM events WHERE MOD(v, 2) = 0) a JOIN (SELECT * FROM events WHERE MOD(v, 2) = 1) b ON a.j = b.j

-- reads: Dimension join
result TTL AS SELECT a.j, b.price
  FROM events a JOIN (SELECT k, price FROM events WHERE j < 5000) b ON a.k = b.k

-- reads: Keep-first deduplication
result TTL AS SELECT k, v FROM (
  SELECT k, v, ROW_NUMBER() OVER (PARTITION BY k ORDER BY PROCTIME()) rn FROM events) WHERE rn = 1

-- wide: Deduplication of wide rows
result TTL AS SELECT k, label FROM (
  SELECT k, label, ROW_NUMBER() OVER (PARTITION BY k ORDER BY PROCTIME() DESC) rn FROM events) WHERE rn = 1

-- wide: Aggregate of wide rows
result TTL AS SELECT k, MAX(label) m, COUNT(*) n FROM events GROUP BY k

-- wide: Join of wide rows
result TTL AS SELECT a.label, b.label other
  FROM (SELECT * FROM events WHERE MOD(v, 2) = 0) a JOIN (SELECT * FROM events WHERE MOD(v, 2) = 1) b
  ON a.k = b.k AND a.v + 1 = b.v

-- updates: Inner join over updates
counts TTL AS SELECT k, COUNT(*) n FROM events GROUP BY k
totals TTL AS SELECT k, SUM(v) total FROM events GROUP BY k
result TTL AS SELECT a.k, a.n, b.total FROM counts a JOIN totals b ON a.k = b.k

-- updates: Outer join over updates
counts TTL AS SELECT k, COUNT(*) n FROM events GROUP BY k
totals TTL AS SELECT k, SUM(v) total FROM events GROUP BY k
result TTL AS SELECT a.k, a.n, b.total FROM counts a LEFT JOIN totals b ON a.k = b.k

-- The group "huge" has a single key. MOD(k, 1) is a constant that the optimizer does not detect. Queries in which
-- stock Flink's work for a row is linear in the size of the key have fewer rows.

-- huge: MapView of one key
result TTL AS SELECT MOD(k, 1) g, MAP_VIEW_COUNT(j) n FROM events GROUP BY MOD(k, 1)

-- huge: COUNT DISTINCT of one key
result TTL AS SELECT MOD(k, 1) g, COUNT(DISTINCT j) n FROM events GROUP BY MOD(k, 1)

-- huge: LISTAGG of one key
-- options: rows=20000
result TTL AS SELECT MOD(k, 1) g, CHAR_LENGTH(LISTAGG(label)) n FROM events GROUP BY MOD(k, 1)

-- huge: COLLECT of one key
-- options: rows=4000
result TTL AS SELECT MOD(k, 1) g, COLLECT(j) items FROM events GROUP BY MOD(k, 1)

-- huge: Top-N of one key
result TTL AS SELECT j, price FROM (
  SELECT j, price, ROW_NUMBER() OVER (PARTITION BY MOD(k, 1) ORDER BY price DESC, j) rn FROM events) WHERE rn <= 1000000

-- huge: Retracting Top-N of one key
-- options: input=changelog rows=1000000 rocksdb-rows=5000
result TTL AS SELECT id, price FROM (
  SELECT id, price, ROW_NUMBER() OVER (PARTITION BY MOD(k, 1) ORDER BY price DESC, id) rn FROM changes) WHERE rn <= 10

-- huge: Join of one key
-- options: rows=1000000
result TTL AS SELECT a.j, a.price, b.j bj
  FROM (SELECT MOD(k, 1) g, j, price FROM events) a
  JOIN (SELECT MOD(k, 1) g, j FROM events WHERE MOD(j, 200000) = 199999) b ON a.g = b.g AND a.j + 10 >= b.j AND a.j < b.j

-- slow: Aggregate into a slow sink
result TTL AS SELECT k, COUNT(*) n, SUM(v) total FROM events GROUP BY k

-- slow: Deduplication into a slow sink
result TTL AS SELECT k, j FROM (
  SELECT k, j, ROW_NUMBER() OVER (PARTITION BY k ORDER BY PROCTIME() DESC) rn FROM events) WHERE rn = 1

-- slow: Join into a slow sink
result TTL AS SELECT a.j, a.v, b.price FROM events a JOIN events b ON a.j = b.j

-- changelog: Aggregate of a changelog
result TTL AS SELECT k, COUNT(*) n, SUM(price) total, MAX(price) best FROM changes GROUP BY k

-- changelog: Top-N of a changelog
result TTL AS SELECT k, id, price FROM (
  SELECT k, id, price, ROW_NUMBER() OVER (PARTITION BY k ORDER BY price DESC, id) rn FROM changes) WHERE rn <= 3

-- changelog: Join of a changelog
result TTL AS SELECT a.id, a.price, b.price other FROM changes a JOIN changes b ON a.k * 10 = b.id

-- upsert: Aggregate of upserts
result TTL AS SELECT k, COUNT(*) n, SUM(price) total, MAX(price) best FROM changes GROUP BY k

-- upsert: Top-N of upserts
result TTL AS SELECT k, id, price FROM (
  SELECT k, id, price, ROW_NUMBER() OVER (PARTITION BY k ORDER BY price DESC, id) rn FROM changes) WHERE rn <= 3

-- upsert: Join of upserts
result TTL AS SELECT a.id, a.price, b.price other FROM changes a JOIN changes b ON a.k * 10 = b.id

-- last: Distinct users for each page
result TTL AS SELECT v, COUNT(DISTINCT k) FROM events GROUP BY v

-- hop: Distinct users for each page
result TTL AS SELECT v, window_end, COUNT(DISTINCT k)
  FROM TABLE(HOP(TABLE events, DESCRIPTOR(ts), INTERVAL '10' SECOND, INTERVAL '30' MINUTE)) GROUP BY v, window_start, window_end

-- last: Top-10 of counts
result TTL AS SELECT v, n, rn FROM (
  SELECT *, ROW_NUMBER() OVER (ORDER BY n DESC) AS rn FROM (SELECT v, COUNT(*) AS n FROM events GROUP BY v)) WHERE rn <= 10

-- hop: Top-10 of counts
result TTL AS SELECT v, n, rn, window_end FROM (
  SELECT *, ROW_NUMBER() OVER (PARTITION BY window_start, window_end ORDER BY n DESC) AS rn FROM (
  SELECT v, window_start, window_end, COUNT(*) AS n
  FROM TABLE(HOP(TABLE events, DESCRIPTOR(ts), INTERVAL '10' SECOND, INTERVAL '30' MINUTE)) GROUP BY v, window_start, window_end)) WHERE rn <= 10

-- last: SUM for each page
result TTL AS SELECT v, SUM(price) FROM events GROUP BY v

-- hop: SUM for each page
result TTL AS SELECT v, window_end, SUM(price)
  FROM TABLE(HOP(TABLE events, DESCRIPTOR(ts), INTERVAL '10' SECOND, INTERVAL '30' MINUTE)) GROUP BY v, window_start, window_end
