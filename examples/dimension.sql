-- Renewal on read. Run it with: scoped-ttl run examples/dimension.sql
--
-- A price is sent once, and then an order for that product arrives every second.
--
-- With REFRESH_ON_READ each order renews the price:          all 7 orders get it.
-- Without, the price is gone four seconds after it came:     the later orders are lost.

SET 'parallelism.default' = '1';

CREATE TABLE clock (tick INT) WITH (
  'connector' = 'datagen',
  'rows-per-second' = '1',
  'fields.tick.kind' = 'sequence',
  'fields.tick.start' = '0',
  'fields.tick.end' = '7'
);

CREATE VIEW prices AS SELECT tick / 100 AS product, 3 AS price FROM clock WHERE tick = 0;
CREATE VIEW orders AS SELECT tick / 100 AS product, tick AS order_id FROM clock WHERE tick > 0;

SELECT /*+ STATE_TTL('4s', REFRESH_ON_READ) */ o.order_id, p.price
FROM orders o JOIN prices p ON o.product = p.product;
