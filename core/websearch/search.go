package websearch

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/searchops-dev/searchops/core/fault"
	"github.com/searchops-dev/searchops/core/redact"
)

// Search tries each usable key at most once, and then keyless mode. That the
// service could not answer is a Result with a suggestion; an error means a
// mistake in the call or the set-up, or an interrupt.
func (p *Pool) Search(ctx context.Context, query Query) (*Result, error) {
	service, keys, err := p.connect()
	if err != nil {
		return nil, err
	}
	defer service.Close()
	typed := strings.TrimSpace(query.Text)
	if typed == "" {
		return nil, fault.New(fault.InvalidParameter, "the query is empty").WithHint("Give some words to search for.")
	}
	redacted := redact.Text(typed)
	query.Text = leadingWords(redacted)
	query.Depth, query.MaxResults = cmp.Or(query.Depth, p.web.SearchDepth), cmp.Or(query.MaxResults, p.web.MaxResults)
	query.IncludeAnswer = cmp.Or(query.IncludeAnswer, p.web.IncludeAnswer)
	c := call{pool: p, service: service, query: query, result: newResult(query.Text)}
	if query.Text != redacted {
		c.result.warn("query_cut", "The service takes %d characters, so only the start of the query was sent.", maxQueryRunes)
	}
	if redacted != typed {
		c.result.warn("query_redacted", "The query held a secret, which was hidden before it was sent.")
	}

	limited, cancel := context.WithTimeout(ctx, p.web.CallTimeout)
	defer cancel()
	failure := c.run(limited, slices.DeleteFunc(keys, func(k key) bool { return k.value == "" }))
	if errors.Is(ctx.Err(), context.Canceled) {
		return nil, ctx.Err()
	}
	if failure != nil && limited.Err() != nil {
		failure = fault.New(fault.RequestTimeout, "the search did not finish within %s", p.web.CallTimeout).
			WithHint("Try again later or with a faster search depth, or raise call_timeout under [web].")
	}
	if failure != nil {
		c.result.Error, c.result.Suggestion = failure, failure.Hint
	}
	c.result.Fit(maxResultBytes)
	return c.result, nil
}

// leadingWords cuts a query to the service's limit, between words if it has any.
func leadingWords(text string) string {
	runes := []rune(text)
	if len(runes) <= maxQueryRunes {
		return text
	}
	if end := strings.LastIndexFunc(string(runes[:maxQueryRunes+1]), unicode.IsSpace); end > 0 {
		return strings.TrimSpace(string(runes)[:end])
	}
	return string(runes[:maxQueryRunes])
}

// call is one search with all its attempts.
type call struct {
	pool    *Pool
	service tavily
	query   Query
	result  *Result
}

func (c *call) run(ctx context.Context, keys []key) *fault.Error {
	for tried := map[string]bool{}; len(keys) > 0; {
		var k key
		var found bool
		c.kept(c.pool.updateLedger(ctx, func(l *ledger) { k, found = l.takeTurn(keys, tried, c.pool.Now()) }))
		if !found {
			break
		}
		tried[k.value] = true
		if failure, rotate := c.attempt(ctx, k); !rotate || ctx.Err() != nil {
			return failure
		}
	}
	why, advice := c.whyKeyless(keys)
	c.result.KeylessFallbackUsed = true
	c.result.warn("keyless", "%s, so the search ran in keyless mode, which has tight limits. %s", why, advice)
	failure, _ := c.attempt(ctx, key{})
	if failure != nil && failure.Code == fault.RateLimited {
		return failure.WithHint("%s %s. %s", failure.Hint, why, advice)
	}
	return failure
}

// attempt also reports whether another key could do better.
func (c *call) attempt(ctx context.Context, k key) (failure *fault.Error, rotate bool) {
	attempt := Attempt{Key: cmp.Or(k.label(), "keyless"), Outcome: "ok"}
	defer func() {
		if failure != nil && attempt.Outcome == "ok" {
			attempt.Outcome = string(failure.Code)
		}
		c.result.Attempts = append(c.result.Attempts, attempt)
	}()
	response, err := c.service.search(ctx, k, c.query)
	if err != nil {
		return fault.From(err), fault.Is(err, fault.RequestTimeout) || fault.Is(err, fault.ConnectionFailed)
	}
	attempt.Status = response.Status
	if k.value != "" {
		state, err := c.pool.record(ctx, k, response, false)
		if c.kept(err); state != Active && !response.OK() {
			attempt.Outcome = string(state)
		}
	}
	if !response.OK() {
		aboutTheKey := []int{http.StatusUnauthorized, http.StatusTooManyRequests, statusPlanLimit, statusSpendingLimit}
		return c.service.refusal(response), response.Status >= http.StatusInternalServerError || slices.Contains(aboutTheKey, response.Status)
	}
	found, failure := decodeAnswer(response)
	if failure == nil {
		c.result.take(found, c.query)
	}
	return failure, false
}

// kept turns a failure to save key states into a warning: the search can do without.
func (c *call) kept(err error) {
	if fault.Is(err, fault.Internal) || fault.Is(err, fault.StorageFailed) {
		c.result.warn("key_state_not_saved", "What was learnt about the keys could not be recorded: %v.", err)
	}
}

func (c *call) whyKeyless(keys []key) (why, advice string) {
	const add = "Add a key with `searchops web keys add`."
	if len(keys) == 0 {
		return "No key is set", add
	}
	l := c.pool.readLedger()
	var back time.Time
	for _, k := range keys {
		switch s := l.Keys[k.fingerprint()].at(c.pool.Now()); {
		case s.State == Active:
			return "No key got an answer", "Try again shortly."
		case s.State != Revoked && (back.IsZero() || s.Until.Before(back)):
			back = s.Until
		}
	}
	if back.IsZero() {
		return "Every key is revoked", add
	}
	return "No key is usable until " + back.Format(time.RFC3339), add
}
