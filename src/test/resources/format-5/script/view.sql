SELECT /*+ STATE_TTL('1h', EVENT_TIME, RETRACT_ON_EXPIRY, 's' = '0') */ s.city, SUM(o.amount) total
FROM orders o JOIN shops s ON o.shop = s.shop GROUP BY s.city
