SELECT
/*+ STATE_TTL('1h') */
`o`.`id`, `s`.`city`
FROM (SELECT *
FROM (SELECT *, ROW_NUMBER() OVER (PARTITION BY `orders`.`id` ORDER BY `orders`.`ts` DESC) AS `rn`
FROM `default_catalog`.`default_database`.`orders`)
WHERE `rn` = 1) AS `o`
LEFT JOIN `default_catalog`.`default_database`.`shops` AS `s` ON `o`.`shop` = `s`.`shop`
