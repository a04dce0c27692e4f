-- A warehouse in three layers over Kafka, without a TTL. To add the hints to all three scripts:
--
--   scoped-ttl check --fix examples/warehouse
--
-- Layer 1: the first copy of each page view, and the latest version of each order. The producers retry, so an event can arrive twice.

CREATE TABLE raw_page_views (
  view_id BIGINT, visitor_id BIGINT, viewed_at TIMESTAMP(3), arrival AS PROCTIME()
) WITH (
  'connector' = 'kafka', 'topic' = 'raw-page-views', 'properties.bootstrap.servers' = 'localhost:9092',
  'format' = 'json', 'scan.startup.mode' = 'earliest-offset'
);

-- Each event has the whole order, as of changed_at.
CREATE TABLE raw_order_events (
  order_id BIGINT, product_id BIGINT, amount BIGINT, status STRING, ordered_at TIMESTAMP(3), changed_at TIMESTAMP(3),
  WATERMARK FOR changed_at AS changed_at - INTERVAL '1' MINUTE
) WITH (
  'connector' = 'kafka', 'topic' = 'raw-order-events', 'properties.bootstrap.servers' = 'localhost:9092',
  'format' = 'json', 'scan.startup.mode' = 'earliest-offset'
);

CREATE TABLE page_views (
  view_id BIGINT, visitor_id BIGINT, viewed_at TIMESTAMP(3)
) WITH (
  'connector' = 'kafka', 'topic' = 'page-views', 'properties.bootstrap.servers' = 'localhost:9092',
  'format' = 'json', 'scan.startup.mode' = 'earliest-offset'
);

CREATE TABLE orders (
  order_id BIGINT PRIMARY KEY NOT ENFORCED, product_id BIGINT, amount BIGINT, status STRING, ordered_at TIMESTAMP(3)
) WITH (
  'connector' = 'upsert-kafka', 'topic' = 'orders', 'properties.bootstrap.servers' = 'localhost:9092',
  'key.format' = 'json', 'value.format' = 'json'
);

EXECUTE STATEMENT SET BEGIN

INSERT INTO page_views
SELECT view_id, visitor_id, viewed_at
FROM (
  SELECT *, ROW_NUMBER() OVER (PARTITION BY view_id ORDER BY arrival) AS rn
  FROM raw_page_views)
WHERE rn = 1;

INSERT INTO orders
SELECT order_id, product_id, amount, status, ordered_at
FROM (
  SELECT *, ROW_NUMBER() OVER (PARTITION BY order_id ORDER BY changed_at DESC) AS rn
  FROM raw_order_events)
WHERE rn = 1;

END;
