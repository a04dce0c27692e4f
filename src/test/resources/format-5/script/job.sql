CREATE VIEW sales AS ${view};

SELECT * FROM sales;
