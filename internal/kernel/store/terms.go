package store

import (
	"context"
	"database/sql"
	"slices"
	"strings"

	"github.com/pressly/goose/v3"
)

// termsMigration differs by database, so it cannot be a SQL file. Each database tidies its
// index in some unlucky write, and the sizes here keep those steps short.
func (db *DB) termsMigration() *goose.Migration {
	statement := `CREATE VIRTUAL TABLE term_sets
		USING fts5 (terms, tokenize = 'ascii', detail = none, content = '', contentless_delete = 1);
		INSERT INTO term_sets (term_sets, rank) VALUES ('pgsz', 1000)`
	if db.IsPostgres() {
		statement = `CREATE TABLE term_sets (rowid BIGSERIAL PRIMARY KEY, terms TSVECTOR NOT NULL);
			CREATE INDEX term_sets_by_term ON term_sets USING gin (terms) WITH (gin_pending_list_limit = 512)`
	}
	return goose.NewGoMigration(15, &goose.GoFunc{RunTx: func(ctx context.Context, tx *sql.Tx) error {
		_, err := tx.ExecContext(ctx, statement)
		return err
	}}, nil)
}

// AddTerms puts a set of terms in the text index, and returns an id that is
// higher than any there. Terms are lower case, with no ASCII but letters and digits.
func (db *DB) AddTerms(ctx context.Context, terms []string) (id int64, err error) {
	text := strings.Join(terms, " ")
	err = db.Write(ctx, func(ctx context.Context) error {
		if db.IsPostgres() {
			id, err = Get[int64](ctx, db, "INSERT INTO term_sets (terms) VALUES (array_to_tsvector(string_to_array(?, ' '))) RETURNING rowid", text)
			return err
		}
		result, err := current(ctx).ExecContext(ctx, "INSERT INTO term_sets (terms) VALUES (?)", text)
		if err == nil {
			id, err = result.LastInsertId()
		}
		return err
	})
	return id, err
}

// RestoreTerms is [DB.AddTerms] for a set that had its id in another database. Ids must come in rising order.
func (db *DB) RestoreTerms(ctx context.Context, id int64, terms []string) error {
	text := strings.Join(terms, " ")
	if db.IsPostgres() {
		return db.Exec(ctx, `INSERT INTO term_sets (rowid, terms)
			VALUES (setval(pg_get_serial_sequence('term_sets', 'rowid'), ?), array_to_tsvector(string_to_array(?, ' ')))`, id, text)
	}
	return db.Exec(ctx, "INSERT INTO term_sets (rowid, terms) VALUES (?, ?)", id, text)
}

// RemoveTerms takes a set of terms out of the text index.
func (db *DB) RemoveTerms(ctx context.Context, id int64) error {
	return db.Exec(ctx, "DELETE FROM term_sets WHERE rowid = ?", id)
}

// Term is met by its Word or, unless Prefix is empty, by any term that starts with Prefix.
type Term struct{ Word, Prefix string }

// WithTerms selects, as id, the sets that meet all of some terms.
func (db *DB) WithTerms(terms ...Term) SQL {
	quote, and, or, star, matches := `"`, " AND ", " OR ", "*", "term_sets MATCH ?"
	if db.IsPostgres() {
		quote, and, or, star, matches = "'", " & ", " | ", ":*", "terms @@ CAST(CAST(? AS TEXT) AS TSQUERY)"
	}
	all := make([]string, len(terms))
	for i, term := range terms {
		if all[i] = quote + term.Word + quote; term.Prefix != "" {
			all[i] = "(" + all[i] + or + quote + term.Prefix + quote + star + ")"
		}
	}
	return Expr("SELECT rowid AS id FROM term_sets WHERE "+matches, strings.Join(all, and))
}

// Meeting lists those of some sets that meet all of some terms. Both lists are in rising order.
func (db *DB) Meeting(ctx context.Context, sets []int64, terms ...Term) ([]int64, error) {
	if len(sets) == 0 {
		return nil, nil
	}
	if db.IsPostgres() {
		return db.Numbers(ctx, Expr("? AND ?", db.WithTerms(terms...), db.OneOf("rowid", sets)))
	}
	// SQLite goes through a term's sets far faster than it looks any one up.
	all, err := db.Numbers(ctx, Expr("? AND rowid BETWEEN ? AND ?", db.WithTerms(terms...), sets[0], sets[len(sets)-1]))
	return slices.DeleteFunc(slices.Clone(sets), func(id int64) bool {
		_, met := slices.BinarySearch(all, id)
		return !met
	}), err
}
