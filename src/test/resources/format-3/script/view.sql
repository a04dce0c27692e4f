SELECT /*+ STATE_TTL('1h') */ o.id, s.city
FROM (SELECT * FROM (SELECT *, ROW_NUMBER() OVER (PARTITION BY id ORDER BY ts DESC) rn FROM orders) WHERE rn = 1) o
LEFT JOIN shops s ON o.shop = s.shop
