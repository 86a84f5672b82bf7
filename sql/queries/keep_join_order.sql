-- DuckDB cannot size Arrow inputs, and would otherwise hash the large side of a join.
SET disabled_optimizers = 'join_order,build_side_probe_side'
