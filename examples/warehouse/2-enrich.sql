-- Layer 2: each order that is not cancelled, with the category of its product.

-- An order can be changed or cancelled for three days.
-- scoped-ttl: update-horizon 3d
CREATE TABLE orders (
  order_id BIGINT PRIMARY KEY NOT ENFORCED, product_id BIGINT, amount BIGINT, status STRING, ordered_at TIMESTAMP(3)
) WITH (
  'connector' = 'upsert-kafka', 'topic' = 'orders', 'properties.bootstrap.servers' = 'localhost:9092',
  'key.format' = 'json', 'value.format' = 'json'
);

CREATE TABLE products (
  product_id BIGINT PRIMARY KEY NOT ENFORCED, category STRING, price BIGINT
) WITH (
  'connector' = 'upsert-kafka', 'topic' = 'products', 'properties.bootstrap.servers' = 'localhost:9092',
  'key.format' = 'json', 'value.format' = 'json'
);

CREATE TABLE sales (
  order_id BIGINT PRIMARY KEY NOT ENFORCED, category STRING, amount BIGINT, ordered_at TIMESTAMP(3)
) WITH (
  'connector' = 'upsert-kafka', 'topic' = 'sales', 'properties.bootstrap.servers' = 'localhost:9092',
  'key.format' = 'json', 'value.format' = 'json'
);

INSERT INTO sales
SELECT o.order_id, p.category, o.amount, o.ordered_at
FROM orders o
JOIN products p ON o.product_id = p.product_id
WHERE o.status <> 'cancelled'
ON CONFLICT DO DEDUPLICATE;
