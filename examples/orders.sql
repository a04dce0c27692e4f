-- A short deduplication under a long aggregate. Run it with: scoped-ttl run examples/orders.sql
--
-- A till sends an order again when it gets no answer, and later reuses the order's number.
-- So order numbers must be forgotten soon, and the shop's totals must be kept.
--
--   second   order   amount
--        1       1       10
--        2       1       10   a retry: drop it
--        3       2       20
--       11       1       40   a new order with an old number: count it
--
-- With the two hints below, the last row of the result is right:   3 orders, revenue 70.
-- One job-wide TTL of 3 days takes the last order for a retry:     2 orders, revenue 30.
-- One job-wide TTL of 4 seconds forgets the totals in the lull:    1 order,  revenue 40.

CREATE TABLE clock (
  tick INT,
  arrival AS PROCTIME()
) WITH (
  'connector' = 'datagen',
  'rows-per-second' = '1',
  'fields.tick.kind' = 'sequence',
  'fields.tick.start' = '1',
  'fields.tick.end' = '11'
);

CREATE VIEW orders AS
SELECT
  'bakery' AS shop,
  CASE tick WHEN 3 THEN 2 ELSE 1 END AS order_id,
  CASE tick WHEN 3 THEN 20 WHEN 11 THEN 40 ELSE 10 END AS amount,
  arrival
FROM clock
WHERE tick IN (1, 2, 3, 11);

SELECT /*+ STATE_TTL('3d') */                 -- the totals live for three days
  shop, COUNT(*) AS orders, SUM(amount) AS revenue
FROM (
  SELECT /*+ STATE_TTL('4s') */ *,            -- the order numbers for four seconds
    ROW_NUMBER() OVER (PARTITION BY shop, order_id ORDER BY arrival) AS rn
  FROM orders)
WHERE rn = 1
GROUP BY shop;
