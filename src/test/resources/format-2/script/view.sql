SELECT /*+ STATE_TTL('2h', REFRESH_ON_READ, 's' = '30d') */ s.city, o.amount
FROM (
  SELECT * FROM (SELECT *, ROW_NUMBER() OVER (PARTITION BY id ORDER BY pt) rn FROM orders) WHERE rn = 1
) /*+ STATE_TTL('90m') */ o
JOIN shops s ON o.shop = s.shop
