// Package websearch searches the web through Tavily with a pool of keys. Keys
// take turns, and one that is refused, rate-limited or out of credit is set
// aside, also for later runs and other processes.
package websearch

import (
	"crypto/sha256"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"github.com/searchops-dev/searchops/core/config"
	"github.com/searchops-dev/searchops/core/credential"
	"github.com/searchops-dev/searchops/core/redact"
)

// AddedPrefix starts the references under which Add stores keys.
const AddedPrefix = "SEARCHOPS_WEB_KEY_"

// Pool is the configured keys and the added ones. It keeps everything on disk,
// so it is safe for concurrent use and costs nothing to make.
type Pool struct {
	Now func() time.Time
	// Jitter returns a duration from 0 up to its argument.
	Jitter func(time.Duration) time.Duration

	web     config.Web
	store   *credential.Store
	dataDir string
}

// NewPool returns the pool of a configuration.
func NewPool(c *config.Config) *Pool {
	return &Pool{Now: time.Now, Jitter: rand.N[time.Duration], web: c.Web, store: c.Credentials(), dataDir: c.DataDir}
}

// key is a reference and what it resolves to. The value is empty when it is not set.
type key struct {
	ref, value string
	origin     credential.Origin
}

// fingerprint stands for the value on disk, so a replaced key starts afresh.
func (k key) fingerprint() string {
	sum := sha256.Sum256([]byte("searchops web key\x00" + k.value))
	return fmt.Sprintf("%x", sum[:12])
}

// label is all that is ever shown of the value.
func (k key) label() string {
	switch {
	case k.value == "":
		return ""
	case len(k.value) < shortestKey:
		return "…"
	}
	return "…" + k.value[len(k.value)-4:]
}

// keys resolves the references now, and registers every value for redaction.
func (p *Pool) keys() ([]key, error) {
	added, err := p.store.List()
	if err != nil {
		return nil, err
	}
	added = slices.DeleteFunc(added, func(ref string) bool { return !strings.HasPrefix(ref, AddedPrefix) })
	slices.SortStableFunc(added, func(a, b string) int { return len(a) - len(b) }) // 2 before 10
	var keys []key
	for _, ref := range slices.Concat(p.web.KeyRefs, added) {
		if slices.ContainsFunc(keys, func(k key) bool { return k.ref == ref }) {
			continue
		}
		value, origin, err := p.store.Lookup(ref)
		if err != nil {
			return nil, err
		}
		value = strings.TrimSpace(value)
		redact.Register(value)
		keys = append(keys, key{ref, value, origin})
	}
	return keys, nil
}
