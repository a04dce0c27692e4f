SELECT
/*+ STATE_TTL('1h') */
`o`.`id`, `s`.`city`
FROM (SELECT `EXPR$0`.`id`, `EXPR$0`.`shop`, `EXPR$0`.`amount`, `EXPR$0`.`ts`, `EXPR$0`.`rn`
FROM (SELECT `orders`.`id`, `orders`.`shop`, `orders`.`amount`, `orders`.`ts`, ROW_NUMBER() OVER (PARTITION BY `orders`.`id` ORDER BY `orders`.`ts` DESC) AS `rn`
FROM `default_catalog`.`default_database`.`orders` AS `orders`) AS `EXPR$0`
WHERE `EXPR$0`.`rn` = 1) AS `o`
LEFT JOIN `default_catalog`.`default_database`.`shops` AS `s` ON `o`.`shop` = `s`.`shop`
