SET 'table.exec.state.ttl' = '1d';
CREATE TABLE orders (id BIGINT, shop STRING, amount INT, ts TIMESTAMP(3), pt AS PROCTIME(), WATERMARK FOR ts AS ts)
  WITH ('connector' = 'kafka', 'format' = 'json');
CREATE TABLE shops (shop STRING PRIMARY KEY NOT ENFORCED, city STRING) WITH ('connector' = 'upsert-kafka');
CREATE TABLE results (name STRING PRIMARY KEY NOT ENFORCED, total BIGINT) WITH ('connector' = 'in-house');
