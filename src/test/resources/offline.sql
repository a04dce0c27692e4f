SET 'table.exec.state.ttl' = '1d';
CREATE TABLE ev (id BIGINT, k STRING, v INT, ts TIMESTAMP(3), pt AS PROCTIME(), WATERMARK FOR ts AS ts)
  WITH ('connector' = 'kafka', 'format' = 'avro-confluent');
CREATE TABLE cdc (id BIGINT PRIMARY KEY NOT ENFORCED, k STRING, v INT) WITH ('connector' = 'mysql-cdc');
CREATE TABLE ups (id BIGINT PRIMARY KEY NOT ENFORCED, k STRING, v INT) WITH ('connector' = 'upsert-kafka');
CREATE TABLE dim (k STRING PRIMARY KEY NOT ENFORCED, v INT) WITH ('connector' = 'jdbc');
CREATE TABLE log (k STRING, v INT) WITH ('connector' = 'kafka', 'format' = 'debezium-json');
