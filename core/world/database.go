package world

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"

	_ "modernc.org/sqlite" // registers the driver

	"github.com/searchops-dev/searchops/core/fault"
	"github.com/searchops-dev/searchops/core/privatefile"
)

// applicationID marks a SQLite file as a snapshot store: "SOPS".
const applicationID = 0x534f5053

// migrations only ever grows: the database's user_version counts those it has had.
var migrations = []string{
	`CREATE TABLE snapshots (
		seq          INTEGER PRIMARY KEY,
		id           TEXT NOT NULL UNIQUE,
		source       TEXT NOT NULL,
		endpoint     TEXT NOT NULL,
		params       TEXT NOT NULL,
		observed_at  INTEGER NOT NULL, -- microseconds since 1970
		content_hash TEXT NOT NULL,
		truncated    INTEGER NOT NULL,
		observation  TEXT NOT NULL
	) STRICT;
	CREATE INDEX snapshots_by_series ON snapshots (source, endpoint, params, observed_at);
	CREATE INDEX snapshots_by_endpoint ON snapshots (source, endpoint, observed_at);
	CREATE INDEX snapshots_by_time ON snapshots (observed_at);`,
}

// use runs work on the database. Without create, it does nothing when there is none.
func (s Store) use(ctx context.Context, create bool, work func(*sql.DB) error) error {
	if _, err := os.Stat(s.Path); !create && errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	db, err := s.open(ctx)
	if err == nil {
		err = work(db)
		_ = db.Close() // what was committed is already on disk
	}
	switch {
	case err == nil:
		return nil
	case ctx.Err() != nil:
		return ctx.Err()
	}
	return fault.New(fault.StorageFailed, "cannot use the snapshot database %s: %v", s.Path, err).
		WithHint("Check the file and its folder, or set db_path under [world] to another.")
}

func (s Store) open(ctx context.Context) (*sql.DB, error) {
	// SQLite does not wait for others when it turns WAL on, so first uses take turns.
	unlock, err := privatefile.Lock(ctx, s.Path)
	if err != nil {
		return nil, err
	}
	defer unlock()
	// SQLite would make it readable to all, and gives its side files the same mode. A file
	// that exists is not opened here: closing it would drop this process's SQLite locks.
	if file, err := os.OpenFile(s.Path, os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o600); err == nil {
		_ = file.Close() // nothing was written
	} else if !errors.Is(err, fs.ErrExist) {
		return nil, err
	}
	address := url.URL{Scheme: "file", OmitHost: true, Path: filepath.ToSlash(s.Path), RawQuery: url.Values{
		"_txlock": {"immediate"},
		"_pragma": {fmt.Sprintf("busy_timeout(%d)", busyTimeout.Milliseconds()), "synchronous(FULL)", "secure_delete(ON)"},
	}.Encode()}
	db, err := sql.Open("sqlite", address.String())
	if err != nil {
		return nil, err
	}
	db.SetMaxOpenConns(1)
	if err := s.prepare(ctx, db); err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return db, nil
}

func (s Store) prepare(ctx context.Context, db *sql.DB) error {
	var application, version, tables int
	const about = `SELECT application_id, user_version, (SELECT count(*) FROM sqlite_schema) FROM pragma_application_id, pragma_user_version`
	switch err := db.QueryRowContext(ctx, about).Scan(&application, &version, &tables); {
	case err != nil:
		return err
	case application != applicationID && tables+version != 0:
		return errors.New("it belongs to another program")
	case version > len(migrations):
		return fmt.Errorf("it has version %d, from a newer searchops", version)
	}
	for _, path := range []string{s.Path, s.Path + "-wal", s.Path + "-shm"} {
		if info, err := os.Stat(path); err == nil && info.Mode().Perm()&0o077 != 0 {
			if err := os.Chmod(path, 0o600); err != nil {
				return err
			}
		}
	}
	if _, err := db.ExecContext(ctx, "PRAGMA journal_mode = WAL"); err != nil {
		return err
	}
	for ; version < len(migrations); version++ {
		// Closing the database rolls a failed step back.
		step := fmt.Sprintf("BEGIN IMMEDIATE; %s; PRAGMA application_id = %d; PRAGMA user_version = %d; COMMIT", migrations[version], applicationID, version+1)
		if _, err := db.ExecContext(ctx, step); err != nil {
			return err
		}
	}
	return nil
}
