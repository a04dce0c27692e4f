CREATE TABLE clicks (
  id BIGINT, visitor BIGINT, page BIGINT, lang STRING, ms INT,
  ts TIMESTAMP(3), pt AS PROCTIME(), WATERMARK FOR ts AS ts
) WITH ('connector' = 'datagen');
CREATE TABLE sales (
  click BIGINT, visitor BIGINT, cents INT, ts TIMESTAMP(3), WATERMARK FOR ts AS ts
) WITH ('connector' = 'datagen');
CREATE TABLE visitors (id BIGINT, country STRING, age INT) WITH ('connector' = 'datagen');
CREATE TABLE pages (id BIGINT, topic STRING, words INT, PRIMARY KEY (id) NOT ENFORCED)
  WITH ('connector' = 'filesystem', 'path' = 'pages', 'format' = 'debezium-json');
CREATE TABLE out1 (k BIGINT, v BIGINT) WITH ('connector' = 'blackhole');
CREATE TABLE out2 (k BIGINT, v BIGINT) WITH ('connector' = 'blackhole');
CREATE TABLE keyed (k BIGINT, v BIGINT, PRIMARY KEY (k) NOT ENFORCED) WITH ('connector' = 'blackhole');
