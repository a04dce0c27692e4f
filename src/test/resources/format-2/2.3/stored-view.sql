SELECT
/*+ `STATE_TTL`('s' = '30d'), STATE_TTL('2h', REFRESH_ON_READ) */
`s`.`city`, `o`.`amount`
FROM (SELECT
/*+ STATE_TTL('90min') */
`EXPR$0`.`id`, `EXPR$0`.`shop`, `EXPR$0`.`amount`, `EXPR$0`.`ts`, `EXPR$0`.`pt`, `EXPR$0`.`rn`
FROM (SELECT `orders`.`id`, `orders`.`shop`, `orders`.`amount`, `orders`.`ts`, `orders`.`pt`, ROW_NUMBER() OVER (PARTITION BY `orders`.`id` ORDER BY `orders`.`pt`) AS `rn`
FROM `default_catalog`.`default_database`.`orders` AS `orders`) AS `EXPR$0`
WHERE `EXPR$0`.`rn` = 1) AS `o`
INNER JOIN `default_catalog`.`default_database`.`shops` AS `s` ON `o`.`shop` = `s`.`shop`
