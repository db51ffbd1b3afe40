// Package engine keeps tables in SQLite and runs query trees on them with HANA's results.
package engine

import (
	"context"
	"database/sql"
	"errors"
	"net/url"
)

// Without _dqs=0 a mistyped "COLUMN" would be a string, and LIKE would ignore case without its pragma.
const settings = "_dqs=0&_pragma=busy_timeout(600000)&_pragma=case_sensitive_like(1)&_pragma=synchronous(0)" +
	"&_pragma=temp_store(2)&_pragma=cache_size(-131072)"

// DB is one connection. It is not safe for concurrent use.
type DB struct {
	pool *sql.DB
	conn *sql.Conn
}

// Open opens a database file, or a database in memory for "".
func Open(file string) (*DB, error) {
	if file == "" {
		file = ":memory:"
	}
	registerFunctions()
	pool, err := sql.Open("sqlite", "file:"+url.PathEscape(file)+"?"+settings)
	if err != nil {
		return nil, err
	}
	conn, err := pool.Conn(context.Background())
	if err != nil {
		return nil, errors.Join(err, pool.Close())
	}
	return &DB{pool: pool, conn: conn}, nil
}

// Close closes the connection.
func (db *DB) Close() error { return errors.Join(db.conn.Close(), db.pool.Close()) }

// Exec runs statements in SQLite's own dialect.
func (db *DB) Exec(statement string, args ...any) error {
	_, err := db.conn.ExecContext(context.Background(), statement, args...)
	return err
}

// Get scans the first row of a statement, and leaves the destinations alone where there is none.
func (db *DB) Get(statement string, args []any, into ...any) error {
	err := db.conn.QueryRowContext(context.Background(), statement, args...).Scan(into...)
	if errors.Is(err, sql.ErrNoRows) {
		return nil
	}
	return err
}

// Each calls visit for every row of a statement.
func (db *DB) Each(ctx context.Context, statement string, args []any, visit func(*sql.Rows) error) error {
	rows, err := db.conn.QueryContext(ctx, statement, args...)
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		if err := visit(rows); err != nil {
			return err
		}
	}
	return rows.Err()
}

// Mode says what a transaction may do.
type Mode uint8

// The modes. Write and Try keep other processes out until they end.
const (
	Read  Mode = iota
	Write      // its changes are kept, unless it fails
	Try        // its changes are never kept
)

// Transact runs the work as one transaction.
func (db *DB) Transact(mode Mode, work func() error) error {
	begin := "BEGIN IMMEDIATE"
	if mode == Read {
		begin = "BEGIN"
	}
	if err := db.Exec(begin); err != nil {
		return err
	}
	err := work()
	if err == nil && mode != Try {
		if err = db.Exec("COMMIT"); err == nil {
			return nil
		}
	}
	_ = db.Exec("ROLLBACK") // an interrupted statement has rolled back already
	return err
}
