-- Layer 3: the visitors of each day, and the three categories with the most revenue in each hour.

CREATE TABLE page_views (
  view_id BIGINT, visitor_id BIGINT, viewed_at TIMESTAMP(3)
) WITH (
  'connector' = 'kafka', 'topic' = 'page-views', 'properties.bootstrap.servers' = 'localhost:9092',
  'format' = 'json', 'scan.startup.mode' = 'earliest-offset'
);

CREATE TABLE sales (
  order_id BIGINT PRIMARY KEY NOT ENFORCED, category STRING, amount BIGINT, ordered_at TIMESTAMP(3)
) WITH (
  'connector' = 'upsert-kafka', 'topic' = 'sales', 'properties.bootstrap.servers' = 'localhost:9092',
  'key.format' = 'json', 'value.format' = 'json'
);

CREATE TABLE daily_visitors (
  view_date DATE PRIMARY KEY NOT ENFORCED, visitors BIGINT, page_views BIGINT
) WITH (
  'connector' = 'upsert-kafka', 'topic' = 'daily-visitors', 'properties.bootstrap.servers' = 'localhost:9092',
  'key.format' = 'json', 'value.format' = 'json'
);

CREATE TABLE hourly_top_categories (
  order_hour TIMESTAMP(3), ranking BIGINT, category STRING, revenue BIGINT,
  PRIMARY KEY (order_hour, ranking) NOT ENFORCED
) WITH (
  'connector' = 'upsert-kafka', 'topic' = 'hourly-top-categories', 'properties.bootstrap.servers' = 'localhost:9092',
  'key.format' = 'json', 'value.format' = 'json'
);

EXECUTE STATEMENT SET BEGIN

INSERT INTO daily_visitors
SELECT CAST(viewed_at AS DATE), COUNT(DISTINCT visitor_id), COUNT(*)
FROM page_views
GROUP BY CAST(viewed_at AS DATE);

INSERT INTO hourly_top_categories
SELECT order_hour, ranking, category, revenue
FROM (
  SELECT *, ROW_NUMBER() OVER (PARTITION BY order_hour ORDER BY revenue DESC, category) AS ranking
  FROM (
    SELECT FLOOR(ordered_at TO HOUR) AS order_hour, category, SUM(amount) AS revenue
    FROM sales
    GROUP BY FLOOR(ordered_at TO HOUR), category))
WHERE ranking <= 3;

END;
