SELECT
/*+ `STATE_TTL`('s' = '30d'), STATE_TTL('2h', REFRESH_ON_READ) */
`s`.`city`, `o`.`amount`
FROM (SELECT
/*+ STATE_TTL('90min') */
*
FROM (SELECT *, ROW_NUMBER() OVER (PARTITION BY `orders`.`id` ORDER BY `orders`.`pt`) AS `rn`
FROM `default_catalog`.`default_database`.`orders`)
WHERE `rn` = 1) AS `o`
INNER JOIN `default_catalog`.`default_database`.`shops` AS `s` ON `o`.`shop` = `s`.`shop`
