package websearch

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/searchops-dev/searchops/core/config"
)

const (
	keyPrefix = "canary-key-000"
	// stall is the status of a key whose requests are never answered.
	stall = -1
)

// mock plays Tavily. Keys are known by their last letter, and keyless requests as "-".
type mock struct {
	config *config.Config

	mu         sync.Mutex
	now        time.Time
	statuses   map[string]int
	retryAfter string
	results    string
	usage      string
	calls      []string
	last       *http.Request
	lastBody   string
}

// newMock exports a key for each letter; settings go under [web].
func newMock(t *testing.T, letters, settings string) *mock {
	t.Helper()
	m := &mock{
		now: time.Date(2026, 12, 30, 12, 0, 0, 0, time.UTC), statuses: map[string]int{}, usage: `{"key":{"usage":1,"limit":null}}`,
		results: `{"answer":"42","response_time":"0.5","results":[{"title":"T","url":"https://a.example","content":"C","score":0.9}]}`,
	}
	server := httptest.NewServer(m)
	t.Cleanup(server.Close)
	refs := []string{"TEST_KEY_unset"}
	for _, letter := range strings.Split(letters, "") {
		refs = append(refs, "TEST_KEY_"+letter)
		t.Setenv("TEST_KEY_"+letter, keyPrefix+letter)
	}
	text := fmt.Sprintf("[web]\nenabled = true\nbase_url = %q\nkey_refs = %s\n%s", server.URL, asJSON(refs), settings)
	var err error
	if m.config, err = config.Parse([]byte(text), "config.toml", t.TempDir()); err != nil {
		t.Fatal(err)
	}
	return m
}

func (m *mock) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	sent := strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")
	name := strings.TrimPrefix(sent, keyPrefix)
	if r.Header.Get("X-Tavily-Access-Mode") == "keyless" {
		name += "-"
	}
	m.mu.Lock()
	m.calls, m.last, m.lastBody = append(m.calls, name+strings.TrimPrefix(r.URL.Path, "/search")), r, string(body)
	status, answer := cmp.Or(m.statuses[name], http.StatusOK), m.results
	w.Header().Set("Retry-After", m.retryAfter)
	switch {
	case r.URL.Path == "/usage" && status != http.StatusUnauthorized:
		status, answer = http.StatusOK, m.usage
	case status != http.StatusOK && name == "-":
		answer = `{"error":{"code":"daily_cap_reached","message":"Daily cap reached","retry_after_seconds":3600}}`
	case status != http.StatusOK:
		answer = `{"detail":{"error":"Refused ECHO"}}`
	}
	m.mu.Unlock()
	if status == stall {
		<-r.Context().Done()
		return
	}
	w.WriteHeader(status)
	fmt.Fprint(w, strings.ReplaceAll(answer, "ECHO", sent))
}

// pool shares nothing with earlier ones but the disk, like a new process.
func (m *mock) pool() *Pool {
	p := NewPool(m.config)
	p.Now, p.Jitter = func() time.Time { return m.now }, func(most time.Duration) time.Duration { return most / 5 }
	return p
}

// tried gives the requests since it was last called.
func (m *mock) tried() string {
	m.mu.Lock()
	defer m.mu.Unlock()
	calls := strings.Join(m.calls, " ")
	m.calls = nil
	return calls
}

// search checks which keys were tried, and that none shows in the result.
func (m *mock) search(t *testing.T, want string) *Result {
	t.Helper()
	result, err := m.pool().Search(t.Context(), Query{Text: "q"})
	if err != nil {
		t.Fatal(err)
	}
	if got := m.tried(); got != want || strings.Contains(asJSON(result), keyPrefix) {
		t.Errorf("tried %q, want %q: %.600s", got, want, asJSON(result))
	}
	return result
}

func (m *mock) key(t *testing.T, letter string) Key {
	t.Helper()
	keys, err := m.pool().List()
	for _, key := range keys {
		if key.Label == "…000"+letter {
			return key
		}
	}
	t.Fatalf("no key %s in %v, %v", letter, keys, err)
	return Key{}
}

func asJSON(value any) string {
	encoded, _ := json.Marshal(value)
	return string(encoded)
}
