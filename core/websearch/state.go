package websearch

import (
	"context"
	"encoding/json"
	"net/http"
	"os"
	"path/filepath"
	"time"

	"github.com/searchops-dev/searchops/core/privatefile"
	"github.com/searchops-dev/searchops/core/safehttp"
)

// State says whether a key takes its turn.
type State string

// The states. A key is Missing when its reference is not set.
const (
	Active      State = "active"
	RateLimited State = "rate_limited"
	Exhausted   State = "quota_exhausted"
	Revoked     State = "revoked"
	Missing     State = "missing"
)

// The statuses by which Tavily says that a key is out of credit.
const (
	statusPlanLimit     = 432
	statusSpendingLimit = 433
)

// standing is what is known against a key.
type standing struct {
	State State     `json:"state"`
	Until time.Time `json:"until,omitzero"`
	// Strikes counts the 429s since the key last worked.
	Strikes int `json:"strikes,omitempty"`
}

// at applies expiry, so no timer is needed.
func (s standing) at(now time.Time) standing {
	if s.State == "" || s.State != Revoked && !now.Before(s.Until) {
		return standing{State: Active, Strikes: s.Strikes}
	}
	return s
}

// after is the standing once an answer is in. Answers to parallel requests
// arrive in any order, so none of them lifts or shortens a suspension.
func (p *Pool) after(s standing, response *safehttp.Response) standing {
	now := p.Now().UTC()
	s = s.at(now)
	next := s
	switch response.Status {
	case http.StatusOK:
		next.Strikes = 0
		return next
	case http.StatusUnauthorized:
		return standing{State: Revoked}
	case statusPlanLimit, statusSpendingLimit:
		next = standing{State: Exhausted, Until: time.Date(now.Year(), now.Month()+1, 1, 0, 0, 0, 0, time.UTC)}
	case http.StatusTooManyRequests:
		wait, asked := response.RetryAfter(now)
		if !asked {
			wait = min(firstCooldown<<min(s.Strikes, 16), maxCooldown) + p.Jitter(maxJitter)
		}
		next = standing{State: RateLimited, Until: now.Add(min(wait, maxRetryAfter)), Strikes: s.Strikes + 1}
	}
	if s.State == Revoked || s.Until.After(next.Until) {
		return s
	}
	return next
}

// ledger is the file that processes share. It holds fingerprints, never keys.
type ledger struct {
	// Last is the key that had the latest turn.
	Last string              `json:"last"`
	Keys map[string]standing `json:"keys"`
}

func (p *Pool) ledgerPath() string { return filepath.Join(p.dataDir, "web-keys.json") }

// decodeLedger starts afresh from a damaged file: each key then costs one request to learn again.
func decodeLedger(content []byte) *ledger {
	var l ledger
	if json.Unmarshal(content, &l) != nil || l.Keys == nil {
		return &ledger{Keys: map[string]standing{}}
	}
	return &l
}

func (p *Pool) readLedger() *ledger {
	content, _ := os.ReadFile(p.ledgerPath()) // as for a damaged file
	return decodeLedger(content)
}

// updateLedger calls change once, even when the result cannot be kept.
func (p *Pool) updateLedger(ctx context.Context, change func(*ledger)) error {
	called := false
	err := privatefile.Update(ctx, p.ledgerPath(), func(old []byte) ([]byte, error) {
		l := decodeLedger(old)
		change(l)
		called = true
		return json.Marshal(l)
	})
	if !called {
		change(p.readLedger())
	}
	return err
}

// takeTurn returns the first active key after the one that had the last turn, leaving out those tried.
func (l *ledger) takeTurn(keys []key, tried map[string]bool, now time.Time) (key, bool) {
	start := 0
	for i, k := range keys {
		if k.fingerprint() == l.Last {
			start = i + 1
		}
	}
	for i := range keys {
		k := keys[(start+i)%len(keys)]
		if !tried[k.value] && l.Keys[k.fingerprint()].at(now).State == Active {
			l.Last = k.fingerprint()
			return k, true
		}
	}
	return key{}, false
}

// record notes what an answer says about a key, and returns its state. A probe
// that works clears whatever stood against it.
func (p *Pool) record(ctx context.Context, k key, response *safehttp.Response, probe bool) (State, error) {
	var before, after standing
	// What was learnt is kept even if the caller has just given up.
	err := p.updateLedger(context.WithoutCancel(ctx), func(l *ledger) {
		before = l.Keys[k.fingerprint()].at(p.Now())
		if after = p.after(before, response); probe && response.OK() {
			after = standing{State: Active}
		}
		if l.Keys[k.fingerprint()] = after; after == (standing{State: Active}) {
			delete(l.Keys, k.fingerprint())
		}
	})
	if err == nil && after.State != before.State && after.State != RateLimited {
		err = p.audited(context.WithoutCancel(ctx), "mark "+string(after.State), func() (key, error) { return k, nil })
	}
	return after.State, err
}
