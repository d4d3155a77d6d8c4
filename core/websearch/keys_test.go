package websearch

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/searchops-dev/searchops/core/fault"
)

func TestAKeysLifeIsAudited(t *testing.T) {
	m := newMock(t, "a", "")
	p, ctx := m.pool(), t.Context()
	done := func(_ Key, err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	refused := func(_ Key, err error) {
		t.Helper()
		if !fault.Is(err, fault.InvalidParameter) || strings.Contains(err.Error(), keyPrefix) {
			t.Errorf("got %v", err)
		}
	}
	done(p.Add(ctx, keyPrefix+"b\r\n"))
	refused(p.Add(ctx, keyPrefix+"a"))
	refused(p.Add(ctx, "export KEY="+keyPrefix+"c"))
	m.statuses["b"] = 401
	m.search(t, "a")
	m.search(t, "b a")
	refused(p.Replace(ctx, "000b", keyPrefix+"c", false))
	done(p.Replace(ctx, "…000b", keyPrefix+"c", true))
	m.search(t, "c")
	refused(p.Remove(ctx, "TEST_KEY_a", true))
	refused(p.Remove(ctx, keyPrefix+"c", true))
	refused(p.Remove(ctx, AddedPrefix+"1", false))
	done(p.Remove(ctx, AddedPrefix+"1", true))

	log, _ := os.ReadFile(p.AuditPath())
	got := strings.NewReplacer(`{"time":"2026-12-30T12:00:00Z","action":`, "", `:"invalid_parameter"`, "", `"`, "", "}", "", AddedPrefix, "#").Replace(string(log))
	const want = `add,ref:#1,key:…000b
add,ref:#2,key:…000a,refused
add,ref:#2,refused
mark revoked,ref:#1,key:…000b
replace,ref:#1,key:…000b,refused
replace,ref:#1,key:…000c
remove,ref:TEST_KEY_a,key:…000a,refused
remove,refused
remove,ref:#1,key:…000c,refused
remove,ref:#1,key:…000c
`
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
	files, _ := filepath.Glob(m.config.DataDir + "/*")
	for _, path := range files {
		content, _ := os.ReadFile(path)
		if info, _ := os.Stat(path); info.Mode().Perm() != 0o600 || strings.Contains(string(content), keyPrefix) {
			t.Errorf("%s, mode %v, holds %s", path, info.Mode(), content)
		}
	}
}

func TestTheAuditLogIsNeverALink(t *testing.T) {
	m := newMock(t, "", "")
	target := filepath.Join(t.TempDir(), "target")
	if err := os.Symlink(target, m.pool().AuditPath()); err != nil {
		t.Fatal(err)
	}
	for _, exists := range []bool{false, true} {
		_, refusal := m.pool().Add(t.Context(), keyPrefix+"a")
		content, err := os.ReadFile(target)
		if stored, _ := m.config.Credentials().List(); !fault.Is(refusal, fault.StorageFailed) || len(content)+len(stored) > 0 || errors.Is(err, os.ErrNotExist) == exists {
			t.Error(refusal, content, stored, err)
		}
		if err := os.WriteFile(target, nil, 0o600); err != nil {
			t.Fatal(err)
		}
	}
}

func TestParallelAddsGetTheirOwnReferences(t *testing.T) {
	m := newMock(t, "", "")
	var adds sync.WaitGroup
	for _, letter := range "abcdefghijkl" {
		adds.Go(func() {
			if _, err := m.pool().Add(t.Context(), keyPrefix+string(letter)); err != nil {
				t.Error(err)
			}
		})
	}
	adds.Wait()
	if keys, _ := m.pool().List(); len(keys) != 13 || keys[0].State != Missing || keys[12].Ref != AddedPrefix+"12" {
		t.Error(keys)
	}
}

func TestATestSettlesAKeysState(t *testing.T) {
	m := newMock(t, "a", "")
	expect := func(status int, requests string, state State) {
		t.Helper()
		m.statuses["a"] = status
		verdicts, err := m.pool().Test(t.Context(), "")
		if tried := m.tried(); err != nil || tried != requests || verdicts[0].State != state ||
			verdicts[0].Works != (status == 200) || strings.Contains(asJSON(verdicts), keyPrefix) {
			t.Errorf("%d: %s, %v after %q", status, asJSON(verdicts), err, tried)
		}
	}
	expect(200, "a/usage", Active)
	expect(401, "a/usage", Revoked)
	expect(200, "a/usage", Active)
	m.usage = `{"key":{"usage":5},"account":{"plan_usage":1000,"plan_limit":1000}}`
	expect(432, "a/usage a", Exhausted)
	expect(500, "a", Exhausted)
	expect(200, "a", Active)
}
