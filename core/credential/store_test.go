package credential

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/searchops-dev/searchops/core/fault"
	"github.com/searchops-dev/searchops/core/redact"
)

func TestTheEnvironmentWinsOverTheStore(t *testing.T) {
	store := NewStore(filepath.Join(t.TempDir(), "data"))
	secret := &Secret{Store: store, Ref: "TEST_REF"}
	if _, err := secret.Value(t.Context()); !fault.Is(err, fault.CredentialUnavailable) || !strings.Contains(fault.From(err).Hint, "set TEST_REF") {
		t.Fatal(err)
	}
	if err := store.Set(t.Context(), "TEST_REF", "\uFEFFstored value\r\n"); err != nil {
		t.Fatal(err)
	}
	if value, _ := secret.Value(t.Context()); value != "stored value" || secret.Origin() != FromStore {
		t.Errorf("from the store: %q", value)
	}
	t.Setenv("TEST_REF", "exported-value")
	if value, _ := secret.Value(t.Context()); value != "exported-value" || redact.Text(value) != redact.Mask {
		t.Errorf("from the environment: %q", value)
	}
	if err := store.Remove(t.Context(), "TEST_REF"); err != nil {
		t.Fatal(err)
	}
	if err := store.Remove(t.Context(), "TEST_REF"); !fault.Is(err, fault.InvalidParameter) {
		t.Errorf("second removal: %v", err)
	}
}

func TestConcurrentWritersLoseNothingAndStayPrivate(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "data")
	var want []string
	var writers sync.WaitGroup
	for i := range 20 {
		ref := fmt.Sprintf("REF_%02d", i)
		want = append(want, ref)
		writers.Go(func() {
			if err := NewStore(dir).Set(t.Context(), ref, "some-value"); err != nil {
				t.Error(err)
			}
		})
	}
	writers.Wait()
	if got, err := NewStore(dir).List(); !slices.Equal(got, want) {
		t.Error(got, err)
	}
	files, _ := filepath.Glob(dir + "/*")
	for _, path := range append(files, dir) {
		if info, _ := os.Stat(path); info.Mode().Perm()&0o077 != 0 {
			t.Errorf("%s has mode %v", path, info.Mode())
		}
	}
}

func TestBadInputIsRefusedWithoutEchoOrLoss(t *testing.T) {
	store := NewStore(t.TempDir())
	const damaged = `{"A": canary`
	if err := os.WriteFile(store.Path(), []byte(damaged), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		ref, value string
		code       fault.Code
	}{
		{"tvly-canary", "v", fault.InvalidParameter},
		{"A", "\n", fault.InvalidParameter},
		{"A", "canary\nmore", fault.InvalidParameter},
		{"A", "value", fault.StorageFailed},
	} {
		if err := store.Set(t.Context(), c.ref, c.value); !fault.Is(err, c.code) || strings.Contains(err.Error(), "canary") {
			t.Errorf("%+v: %v", c, err)
		}
	}
	if content, _ := os.ReadFile(store.Path()); string(content) != damaged {
		t.Errorf("the store became %q", content)
	}
	if err := os.Chmod(store.Path(), 0o644); err != nil {
		t.Fatal(err)
	}
	if _, _, err := store.Lookup("A"); !fault.Is(err, fault.CredentialUnavailable) {
		t.Errorf("a store that others can read: %v", err)
	}
}

func TestACommandRunsOnceUntilItsOutputIsRefused(t *testing.T) {
	runs := filepath.Join(t.TempDir(), "runs")
	secret := &Secret{Command: []string{"sh", "-c", `printf x >> "$0"; echo "printed-$(cat "$0")"; echo notes`, runs}}
	for i, want := range []string{"printed-x", "printed-x", "printed-xx"} {
		if i == 2 {
			secret.Forget()
		}
		if got, err := secret.Value(t.Context()); got != want {
			t.Errorf("use %d: %q, %v", i, got, err)
		}
	}
	for _, command := range [][]string{{"sh", "-c", "echo canary; echo canary >&2; exit 1"}, {"true"}, {runs + ".missing"}} {
		if _, err := (&Secret{Command: command}).Value(t.Context()); !fault.Is(err, fault.CredentialUnavailable) || strings.Contains(err.Error(), "canary") {
			t.Errorf("%v: %v", command, err)
		}
	}
}
