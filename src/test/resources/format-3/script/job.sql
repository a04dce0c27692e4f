CREATE VIEW sales AS ${view};

SELECT * FROM sales;

SELECT /*+ STATE_TTL('1h', EVENT_TIME) */ o.id, t.shop
FROM orders o JOIN (SELECT shop, SUM(amount) total FROM orders GROUP BY shop) t ON o.amount = t.total;
