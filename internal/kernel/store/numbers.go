package store

import (
	"context"
	"slices"
	"strconv"
	"strings"
)

// Numbers reads the ids that a query selects, in rising order. They come as one text,
// since thousands of rows cost SQLite's driver several times what finding them does.
func (db *DB) Numbers(ctx context.Context, query SQL) ([]int64, error) {
	texts, err := All[string](ctx, db, "SELECT COALESCE(string_agg(CAST(id AS TEXT), ' '), '') FROM (?) numbers", query)
	if err != nil {
		return nil, err
	}
	var numbers []int64
	for field := range strings.FieldsSeq(texts[0]) {
		number, err := strconv.ParseInt(field, 10, 64)
		if err != nil {
			return nil, err
		}
		numbers = append(numbers, number)
	}
	slices.Sort(numbers)
	return numbers, nil
}

// OneOf is the condition that a column holds one of any number of numbers. Unlike a [List], they are one argument.
func (db *DB) OneOf(column string, numbers []int64) SQL {
	if db.IsPostgres() {
		return Expr(column+" = ANY(?)", numbers)
	}
	return Expr(column+" IN (SELECT value FROM json_each(?))", AsJSON(numbers))
}
