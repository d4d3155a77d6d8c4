package world

import (
	"bufio"
	"context"
	"database/sql"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/searchops-dev/searchops/core/fault"
)

// TestMain turns the test binary into a writer that prints each acknowledged id until it is killed.
func TestMain(m *testing.M) {
	path := os.Getenv("WORLD_TEST_WRITER")
	for path != "" {
		o := sample("current", 0, strings.Repeat("x", 50_000))
		if err := (Store{Path: path}).Save(context.Background(), o); err != nil {
			panic(err)
		}
		fmt.Println(o.ID)
	}
	m.Run()
}

func sample(endpoint string, minute int, version string) *Observation {
	values := map[string]any{"version": version}
	return &Observation{
		Source: "deploys", Endpoint: endpoint, ObservedAt: noon.Add(time.Duration(minute) * time.Minute), Data: encode(values), ContentHash: hash(values),
		Provenance: Provenance{Params: map[string]string{}, Fields: []string{"version"}},
	}
}

func newStore(t *testing.T) Store {
	return Store{Path: filepath.Join(t.TempDir(), "a b?#%", "world.db")}
}

func save(t *testing.T, store Store, o *Observation) *Observation {
	t.Helper()
	if err := store.Save(t.Context(), o); err != nil {
		t.Error(err)
	}
	return o
}

// history writes each entry as its minute, with * for a change, and then the total.
func history(t *testing.T, store Store, selection Selection, limit int) string {
	t.Helper()
	entries, total, err := store.History(t.Context(), selection, limit)
	if err != nil {
		t.Fatal(err)
	}
	var text strings.Builder
	for _, entry := range entries {
		fmt.Fprint(&text, entry.ObservedAt.Minute(), map[bool]string{true: "* ", false: " "}[entry.Changed])
	}
	return fmt.Sprint(text.String(), "of ", total)
}

func ask(t *testing.T, path, query string) (answer string) {
	t.Helper()
	err := Store{Path: path}.use(t.Context(), false, func(db *sql.DB) error { return db.QueryRowContext(t.Context(), query).Scan(&answer) })
	if err != nil {
		t.Fatal(err)
	}
	return answer
}

func TestOnlySavingCreatesTheDatabase(t *testing.T) {
	store := newStore(t)
	if _, err := store.Get(t.Context(), "' OR 1=1 --"); !fault.Is(err, fault.SnapshotNotFound) || history(t, store, Selection{}, 5) != "of 0" {
		t.Error(err)
	}
	if _, err := os.Stat(filepath.Dir(store.Path)); err == nil {
		t.Error("reading made the folder")
	}
	saved := save(t, store, newAPI(t, `fields.v = "/v"`).read(t, `{"v":[9007199254740993,"'); DROP TABLE snapshots; <--"]}`))
	got, err := store.Get(t.Context(), saved.ID)
	if diff := cmp.Diff(saved, got); err != nil || diff != "" {
		t.Error(err, diff)
	}
	if mode := ask(t, store.Path, "PRAGMA journal_mode"); mode != "wal" {
		t.Errorf("journal mode %s", mode)
	}
	err = store.use(t.Context(), false, func(*sql.DB) error {
		files, err := os.ReadDir(filepath.Dir(store.Path))
		for _, file := range files {
			if info, _ := file.Info(); info.Mode().Perm() != 0o600 || len(files) != 4 {
				t.Errorf("%s, one of %d, has mode %v", file.Name(), len(files), info.Mode())
			}
		}
		return err
	})
	if err != nil {
		t.Error(err)
	}
}

func TestHistoryAndDeletion(t *testing.T) {
	store := newStore(t)
	for minute, version := range []string{"1", "1", "2", "2"} {
		save(t, store, sample("current", minute, version))
	}
	save(t, store, sample("other", 4, "9"))
	staging := sample("current", 5, "9")
	staging.Provenance.Params["env"] = "staging"
	save(t, store, staging)
	for want, selection := range map[string]Selection{
		"5 4 3 of 6":  {},
		"5 3 2* of 5": {Source: "deploys", Endpoint: "current"},
		"3 2* 1 of 4": {Endpoint: "current", Params: map[string]string{}},
		"2* 1 of 2":   {After: noon.Add(time.Minute), Before: noon.Add(3 * time.Minute)},
		"of 0":        {Source: "' OR ''='"},
	} {
		if got := history(t, store, selection, 3); got != want {
			t.Errorf("%+v: %s, want %s", selection, got, want)
		}
	}
	if deleted, err := store.Delete(t.Context(), Selection{Before: noon.Add(time.Minute)}); deleted != 1 {
		t.Error(deleted, err)
	}
	store.Retention = 10 * time.Minute
	save(t, store, sample("current", 15, "2"))
	if got := history(t, store, Selection{}, 9); got != "15 5 4 of 3" {
		t.Errorf("after retention: %s", got)
	}
}

func TestFiftyWritersOnANewDatabaseLoseNothing(t *testing.T) {
	store := newStore(t)
	var writers sync.WaitGroup
	for i := range 50 {
		writers.Go(func() { save(t, store, sample("current", i, "1")) })
	}
	writers.Wait()
	if got := ask(t, store.Path, "SELECT count(DISTINCT observed_at) FROM snapshots"); got != "50" {
		t.Errorf("%s snapshots", got)
	}
}

func TestKilledWritersLoseNoAcknowledgedSnapshot(t *testing.T) {
	store := newStore(t)
	var writers sync.WaitGroup
	for i := range 6 {
		writer := exec.CommandContext(t.Context(), os.Args[0])
		writer.Env = append(os.Environ(), "WORLD_TEST_WRITER="+store.Path)
		output, _ := writer.StdoutPipe()
		if err := writer.Start(); err != nil {
			t.Fatal(err)
		}
		writers.Go(func() {
			var ids []string
			for lines := bufio.NewScanner(output); lines.Scan(); {
				if ids = append(ids, lines.Text()); len(ids) == 3 {
					// Each is killed at another point of its next write.
					time.AfterFunc(time.Duration(i)*700*time.Microsecond, func() { _ = writer.Process.Kill() })
				}
			}
			if err := writer.Wait(); len(ids) < 3 {
				t.Errorf("a writer ended by itself: %v", err)
			}
			for _, id := range ids {
				if _, err := store.Get(t.Context(), id); err != nil {
					t.Error(err)
				}
			}
		})
	}
	writers.Wait()
	if verdict := ask(t, store.Path, "PRAGMA integrity_check"); verdict != "ok" {
		t.Error(verdict)
	}
}

// fixture is a copy of a database that the first release wrote. Never regenerate it.
func fixture(t *testing.T) Store {
	t.Helper()
	dir := t.TempDir()
	if err := os.CopyFS(dir, os.DirFS("testdata")); err != nil {
		t.Fatal(err)
	}
	return Store{Path: filepath.Join(dir, "version1.db")}
}

func TestAVersion1DatabaseIsRead(t *testing.T) {
	store := fixture(t)
	entries, total, err := store.History(t.Context(), Selection{}, 9)
	if err != nil || total != 2 {
		t.Fatal(total, err)
	}
	before, _ := store.Get(t.Context(), entries[0].Previous)
	after, _ := store.Get(t.Context(), entries[0].ID)
	_, lines := compare(t, before, after)
	if diff := cmp.Diff([]string{"changed build: 9007199254740993 → 9007199254740995", "changed version: 2.13.5 → 2.14.0"}, lines); diff != "" {
		t.Error(diff)
	}
	if info, _ := os.Stat(store.Path); info.Mode().Perm() != 0o600 {
		t.Errorf("the copy keeps mode %v", info.Mode())
	}
}

func TestMigrationsAreAllOrNothing(t *testing.T) {
	store, released := fixture(t), migrations
	t.Cleanup(func() { migrations = released })
	next := func(step string) error {
		migrations = slices.Concat(released, []string{step})
		_, _, err := store.History(t.Context(), Selection{}, 1)
		migrations = released
		return err
	}
	if err := next("DELETE FROM snapshots; NOT SQL"); !fault.Is(err, fault.StorageFailed) || ask(t, store.Path, "SELECT count(*) FROM snapshots") != "2" {
		t.Errorf("a failed step: %v", err)
	}
	if err := next("ALTER TABLE snapshots ADD note TEXT"); err != nil {
		t.Error(err)
	}
	if err := store.Save(t.Context(), sample("current", 0, "1")); err == nil || !strings.Contains(err.Error(), "newer searchops") {
		t.Errorf("a later version: %v", err)
	}
}

func TestOtherFilesAreLeftAlone(t *testing.T) {
	foreign := fixture(t).Path
	ask(t, foreign, "PRAGMA application_id = 7; SELECT 1")
	text := filepath.Join(t.TempDir(), "notes.txt")
	if err := os.WriteFile(text, []byte("some notes that are no database"), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, path := range []string{foreign, text} {
		before, _ := os.ReadFile(path)
		err := Store{Path: path}.Save(t.Context(), sample("current", 0, "1"))
		if after, _ := os.ReadFile(path); !fault.Is(err, fault.StorageFailed) || string(after) != string(before) {
			t.Errorf("%s: %v", path, err)
		}
	}
}
