CREATE TABLE orders (id BIGINT, shop STRING, amount INT, ts TIMESTAMP(3), WATERMARK FOR ts AS ts)
  WITH ('connector' = 'kafka', 'format' = 'json');
CREATE TABLE shops (shop STRING PRIMARY KEY NOT ENFORCED, city STRING)
  WITH ('connector' = 'upsert-kafka');
