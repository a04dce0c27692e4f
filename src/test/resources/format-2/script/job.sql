CREATE VIEW sales AS ${view};

INSERT INTO results SELECT /*+ STATE_TTL('3d') */ city, COUNT(DISTINCT amount) FROM sales GROUP BY city;

-- scoped-ttl: ignore unbounded-state
SELECT /*+ STATE_TTL('0') */ * FROM (
  SELECT /*+ STATE_TTL('1h', EVENT_TIME) */ shop, SUM(amount) total FROM orders GROUP BY shop)
ORDER BY total LIMIT 3;

SELECT /* STATE_TTL('2h') */ DISTINCT shop FROM orders;
