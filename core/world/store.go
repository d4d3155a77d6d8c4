package world

import (
	"context"
	"crypto/rand"
	"database/sql"
	"encoding/json"
	"errors"
	"strings"
	"time"

	"github.com/searchops-dev/searchops/core/fault"
)

// Store keeps snapshots in SQLite. Each call opens the file and closes it
// again, and only Save creates it. Goroutines and processes may share it.
type Store struct {
	Path string
	// Retention, if set, makes Save delete the endpoint's snapshots that are older by more than this.
	Retention time.Duration
}

// Selection picks snapshots. What is left empty selects all.
type Selection struct {
	Source, Endpoint string
	// Params, unless nil, must be the snapshot's exactly.
	Params map[string]string
	// After is inclusive and Before exclusive.
	After, Before time.Time
}

// Entry describes a snapshot without its data.
type Entry struct {
	ID          string            `json:"id"`
	Source      string            `json:"source"`
	Endpoint    string            `json:"endpoint"`
	ObservedAt  time.Time         `json:"observedAt"`
	Params      map[string]string `json:"params"`
	ContentHash string            `json:"contentHash"`
	Truncated   bool              `json:"truncated"`
	// Previous is the snapshot before it of the same endpoint and parameters,
	// and Changed is set when its content differs from that one's.
	Previous string `json:"previous,omitempty"`
	Changed  bool   `json:"changed"`
}

// Save stores an observation from Read and gives it its ID. When it returns,
// the snapshot is on disk.
func (s Store) Save(ctx context.Context, o *Observation) error {
	saved := *o
	saved.ID = "snap_" + strings.ToLower(rand.Text()[:12])
	return s.use(ctx, true, func(db *sql.DB) error {
		tx, err := db.BeginTx(ctx, nil)
		if err != nil {
			return err
		}
		defer func() { _ = tx.Rollback() }() // does nothing after a commit
		const insert = `INSERT INTO snapshots (id, source, endpoint, params, observed_at, content_hash, truncated, observation) VALUES (?, ?, ?, ?, ?, ?, ?, ?)`
		_, err = tx.ExecContext(ctx, insert, saved.ID, o.Source, o.Endpoint, string(encode(o.Provenance.Params)),
			o.ObservedAt.UnixMicro(), o.ContentHash, o.Truncated, string(encode(saved)))
		if err == nil && s.Retention > 0 {
			where, args := Selection{Source: o.Source, Endpoint: o.Endpoint, Before: o.ObservedAt.Add(-s.Retention)}.sql()
			_, err = tx.ExecContext(ctx, "DELETE FROM snapshots WHERE "+where, args...)
		}
		if err != nil {
			return err
		}
		if err := tx.Commit(); err != nil {
			return err
		}
		o.ID = saved.ID
		return nil
	})
}

// Get returns a snapshot by its ID.
func (s Store) Get(ctx context.Context, id string) (*Observation, error) {
	o, err := s.newest(ctx, "id = ?", id)
	if o == nil && err == nil {
		return nil, fault.New(fault.SnapshotNotFound, "there is no snapshot %.40q", id).WithHint("The history (`searchops world history`) lists the ids.")
	}
	return o, err
}

// Latest returns the newest selected snapshot, or nil.
func (s Store) Latest(ctx context.Context, selection Selection) (*Observation, error) {
	where, args := selection.sql()
	return s.newest(ctx, where, args...)
}

const newestFirst = " ORDER BY observed_at DESC, seq DESC LIMIT "

func (s Store) newest(ctx context.Context, where string, args ...any) (o *Observation, err error) {
	err = s.use(ctx, false, func(db *sql.DB) error {
		var stored []byte
		err := db.QueryRowContext(ctx, "SELECT observation FROM snapshots WHERE "+where+newestFirst+"1", args...).Scan(&stored)
		if errors.Is(err, sql.ErrNoRows) {
			return nil
		} else if err != nil {
			return err
		}
		return json.Unmarshal(stored, &o)
	})
	return o, err
}

// History lists the newest selected snapshots, and counts them all.
func (s Store) History(ctx context.Context, selection Selection, limit int) (entries []Entry, total int, err error) {
	where, args := selection.sql()
	query := `
		WITH page AS (SELECT seq, id, source, endpoint, params, observed_at, content_hash, truncated FROM snapshots WHERE ` + where + newestFirst + `?)
		SELECT page.id, page.source, page.endpoint, page.params, page.observed_at, page.content_hash, page.truncated,
			coalesce(previous.id, ''), coalesce(previous.content_hash != page.content_hash, 0)
		FROM page LEFT JOIN snapshots previous ON previous.seq = (
			SELECT seq FROM snapshots
			WHERE source = page.source AND endpoint = page.endpoint AND params = page.params AND (observed_at, seq) < (page.observed_at, page.seq)` + newestFirst + `1)
		ORDER BY page.observed_at DESC, page.seq DESC`
	entries = []Entry{}
	err = s.use(ctx, false, func(db *sql.DB) error {
		rows, err := db.QueryContext(ctx, query, append(args, limit)...)
		if err != nil {
			return err
		}
		defer rows.Close()
		for rows.Next() {
			var e Entry
			var params []byte
			var micros int64
			err := rows.Scan(&e.ID, &e.Source, &e.Endpoint, &params, &micros, &e.ContentHash, &e.Truncated, &e.Previous, &e.Changed)
			if err := errors.Join(err, json.Unmarshal(params, &e.Params)); err != nil {
				return err
			}
			e.ObservedAt = time.UnixMicro(micros).UTC()
			entries = append(entries, e)
		}
		if err := rows.Err(); err != nil {
			return err
		}
		return db.QueryRowContext(ctx, "SELECT count(*) FROM snapshots WHERE "+where, args...).Scan(&total)
	})
	return entries, total, err
}

// Delete removes the selected snapshots and counts them.
func (s Store) Delete(ctx context.Context, selection Selection) (deleted int64, err error) {
	where, args := selection.sql()
	err = s.use(ctx, false, func(db *sql.DB) error {
		result, err := db.ExecContext(ctx, "DELETE FROM snapshots WHERE "+where, args...)
		if err == nil {
			deleted, err = result.RowsAffected()
		}
		return err
	})
	return deleted, err
}

// sql gives a condition made of constants, and the values for its placeholders.
func (s Selection) sql() (where string, args []any) {
	where = "1"
	add := func(wanted bool, condition string, value any) {
		if wanted {
			where, args = where+" AND "+condition, append(args, value)
		}
	}
	add(s.Source != "", "source = ?", s.Source)
	add(s.Endpoint != "", "endpoint = ?", s.Endpoint)
	add(s.Params != nil, "params = ?", string(encode(s.Params)))
	add(!s.After.IsZero(), "observed_at >= ?", s.After.UnixMicro())
	add(!s.Before.IsZero(), "observed_at < ?", s.Before.UnixMicro())
	return where, args
}
