-- Both countries count from 1, so the French IDs have a prefix by now.
SELECT empid, name, 'FR' AS country, ROUND(salary / 12, 2) AS monthly_salary
FROM employees_france_unique
UNION ALL
SELECT empid, name, 'DE', ROUND(salary / 12, 2)
FROM employees_germany
