SELECT
/*+ `STATE_TTL`('s' = '0'), STATE_TTL('1h', EVENT_TIME, RETRACT_ON_EXPIRY) */
`s`.`city`, SUM(`o`.`amount`) AS `total`
FROM `default_catalog`.`default_database`.`orders` AS `o`
INNER JOIN `default_catalog`.`default_database`.`shops` AS `s` ON `o`.`shop` = `s`.`shop`
GROUP BY `s`.`city`
