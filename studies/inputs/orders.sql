-- In memory: fill two tables, index one, join them, and change a part.
-- The parameter :sales is the number of rows in the larger table.
CREATE TABLE customer(id INTEGER PRIMARY KEY, name TEXT);
CREATE TABLE sale(id INTEGER PRIMARY KEY, customer INTEGER, pence INTEGER, note TEXT);
INSERT INTO customer SELECT value, printf('%x', value * 2654435761) FROM generate_series(1, :sales / 6);
INSERT INTO sale SELECT value, value * 7919 % (:sales / 6) + 1, value * 104729 % 9973, hex(value * value) || printf('%.60c', '-')
    FROM generate_series(1, :sales);
CREATE INDEX by_customer ON sale(customer, pence);
SELECT name, sum(pence) AS total FROM customer JOIN sale ON sale.customer = customer.id
    GROUP BY name ORDER BY total DESC LIMIT 1;
UPDATE sale SET note = note || ' paid', pence = 0 WHERE id % 3 = 0;
DELETE FROM sale WHERE note LIKE '%39%' AND id % 2;
SELECT count(DISTINCT note) FROM sale;
