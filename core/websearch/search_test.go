package websearch

import (
	"context"
	"errors"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/searchops-dev/searchops/core/fault"
	"github.com/searchops-dev/searchops/core/safehttp"
)

func TestTheRequestAndTheResult(t *testing.T) {
	m := newMock(t, "a", "project_id = 'p1'\nsearch_depth = 'fast'")
	result, err := m.pool().Search(t.Context(), Query{Text: " why password=hunter2 " + keyPrefix + "a", Topic: "news", MaxResults: 3})
	if err != nil {
		t.Fatal(err)
	}
	const want = `{"query":"why password=[redacted] [redacted]","search_depth":"fast","topic":"news","max_results":3,"include_answer":true}`
	if m.lastBody != want || m.last.Header.Get("X-Project-ID") != "p1" {
		t.Errorf("sent %s with %v", m.lastBody, m.last.Header)
	}
	if !result.OK || *result.Answer != "42" || *result.ResponseTime != 0.5 || result.Sources[0] != (Source{"T", "https://a.example", "C", 0.9, ""}) ||
		result.Warnings[0].Code != "query_redacted" || !strings.Contains(result.Notice, "untrusted") {
		t.Error(asJSON(result))
	}
}

func TestALongQueryIsCutToWhatTheServiceTakes(t *testing.T) {
	m := newMock(t, "a", "")
	for text, want := range map[string]string{
		strings.Repeat("größe ", 100): strings.TrimSpace(strings.Repeat("größe ", 66)),
		strings.Repeat("接", 401):      strings.Repeat("接", 400),
	} {
		result, err := m.pool().Search(t.Context(), Query{Text: text})
		if err != nil || !strings.HasPrefix(m.lastBody, `{"query":"`+want+`",`) || result.Query != want || result.Warnings[0].Code != "query_cut" {
			t.Errorf("sent %s and got %s, %v", m.lastBody, asJSON(result), err)
		}
	}
}

func TestNothingIsSentUnlessEnabled(t *testing.T) {
	m := newMock(t, "a", "")
	m.config.Web.Enabled = false
	_, searching := m.pool().Search(t.Context(), Query{Text: "q"})
	_, probing := m.pool().Test(t.Context(), "")
	if !fault.Is(searching, fault.ConfigurationInvalid) || !fault.Is(probing, fault.ConfigurationInvalid) || m.tried() != "" {
		t.Error(searching, probing)
	}
}

func TestKeysTakeTurnsAcrossRuns(t *testing.T) {
	m := newMock(t, "abc", "")
	for _, want := range []string{"a", "b", "c", "a"} {
		m.search(t, want)
	}
}

func TestEveryStatus(t *testing.T) {
	newYear := time.Date(2027, 1, 1, 0, 0, 0, 0, time.UTC)
	for status, c := range map[int]struct {
		tried string
		state State
		until time.Time
		code  fault.Code
	}{
		401: {tried: "a b", state: Revoked},
		429: {tried: "a b", state: RateLimited, until: time.Date(2026, 12, 30, 12, 0, 0, 600e6, time.UTC)},
		432: {tried: "a b", state: Exhausted, until: newYear},
		433: {tried: "a b", state: Exhausted, until: newYear},
		500: {tried: "a b", state: Active},
		503: {tried: "a b", state: Active},
		400: {tried: "a", state: Active, code: fault.QueryRejected},
		403: {tried: "a", state: Active, code: fault.PermissionDenied},
		302: {tried: "a", state: Active, code: fault.RedirectDenied},
	} {
		m := newMock(t, "ab", "")
		m.statuses["a"] = status
		result := m.search(t, c.tried)
		if key := m.key(t, "a"); key.State != c.state || !key.Until.Equal(c.until) || result.OK != (c.code == "") ||
			!result.OK && (result.Error.Code != c.code || result.Suggestion == "") {
			t.Errorf("%d: %+v, %s", status, key, asJSON(result))
		}
		if c.state == Active {
			continue
		}
		m.statuses["a"] = 0
		m.search(t, "b")
		m.now = newYear
		m.search(t, map[bool]string{true: "b", false: "a"}[c.state == Revoked])
	}
}

func TestCooldowns(t *testing.T) {
	m := newMock(t, "a", "")
	rests := func(want time.Duration) {
		t.Helper()
		m.statuses["a"] = 429
		m.search(t, "a -")
		if got := m.key(t, "a").Until.Sub(m.now); got != want {
			t.Errorf("rests %s, want %s", got, want)
		}
		m.now = m.now.Add(want)
	}
	const jitter = maxJitter / 5
	for _, seconds := range []float64{0.5, 1, 2, 4, 8, 16, 32, 60, 60} {
		rests(time.Duration(seconds*float64(time.Second)) + jitter)
	}
	m.statuses["a"] = 0
	m.search(t, "a")
	rests(firstCooldown + jitter)
	m.retryAfter = "90"
	rests(90 * time.Second)
	m.now = m.now.Truncate(time.Second).Add(time.Second)
	m.retryAfter = m.now.Add(time.Hour).Format("Mon, 02 Jan 2006 15:04:05 GMT")
	rests(time.Hour)
}

func TestKeylessIsTheLastResortAndSaysSo(t *testing.T) {
	if result := newMock(t, "", "").search(t, "-"); !result.OK || !result.KeylessFallbackUsed || !strings.HasPrefix(result.Warnings[0].Message, "No key is set") {
		t.Error(asJSON(result))
	}
	m := newMock(t, "abc", "")
	m.statuses = map[string]int{"a": 401, "b": 432, "c": 401, "-": 429}
	result := m.search(t, "a b c -")
	if result.OK || result.Error.Code != fault.RateLimited || !strings.Contains(result.Error.Message, "Daily cap") || result.ExitStatus() != 1 ||
		!strings.Contains(result.Suggestion, "3600 seconds") || !strings.Contains(result.Suggestion, "until 2027-01-01") || result.Attempts[1].Outcome != string(Exhausted) {
		t.Error(asJSON(result))
	}
	m.search(t, "-")
}

func TestDeadlines(t *testing.T) {
	m := newMock(t, "ab", "timeout = '500ms'")
	m.statuses["a"] = stall
	if result := m.search(t, "a b"); !result.OK || m.key(t, "a").State != Active {
		t.Error(asJSON(result))
	}
	m.config.Web.Timeout, m.config.Web.CallTimeout = time.Minute, 500*time.Millisecond
	if result, err := m.pool().Search(t.Context(), Query{Text: "q"}); err != nil || result.OK || result.Error.Code != fault.RequestTimeout || len(result.Attempts) != 1 {
		t.Error(asJSON(result), err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := m.pool().Search(ctx, Query{Text: "q"}); !errors.Is(err, context.Canceled) {
		t.Error(err)
	}
}

func TestHugeAndEchoingAnswersAreCutAndRedacted(t *testing.T) {
	m := newMock(t, "a", "")
	text := strings.Repeat("ECHO 語 ", 6000)
	page := `{"title":"` + text + `","url":"https://a.example/ECHO","content":"` + text + `"}`
	m.results = `{"answer":"` + text + `","results":[` + strings.Repeat(page+",", 6) + page + `]}`
	result := m.search(t, "a")
	if size := len(asJSON(result)); size > maxResultBytes || size < maxResultBytes/2 || len(result.Sources) != 5 || !result.ResultsTruncated {
		t.Errorf("%d bytes with %d sources", size, len(result.Sources))
	}
	m.results = `{"status":"fine"}`
	if result := m.search(t, "a"); result.OK || result.Error.Code != fault.InvalidJSON {
		t.Error(asJSON(result))
	}
}

func TestParallelSearchesShareTheKeysEvenly(t *testing.T) {
	m := newMock(t, "abc", "")
	var searches sync.WaitGroup
	for range 30 {
		searches.Go(func() {
			if result, err := m.pool().Search(t.Context(), Query{Text: "q"}); err != nil || !result.OK {
				t.Error(asJSON(result), err)
			}
		})
	}
	searches.Wait()
	if tried := m.tried(); strings.Count(tried, "a") != 10 || strings.Count(tried, "b") != 10 {
		t.Error(tried)
	}
}

func TestALateAnswerLiftsNoSuspension(t *testing.T) {
	p := newMock(t, "", "").pool()
	for _, s := range []standing{{State: Revoked}, {State: Exhausted, Until: p.Now().Add(time.Hour)}} {
		for _, status := range []int{200, 429, 500} {
			if got := p.after(s, &safehttp.Response{Status: status}); got != s {
				t.Errorf("%d turned %v into %v", status, s, got)
			}
		}
	}
}

func TestSearchingOutlivesItsStateFile(t *testing.T) {
	m := newMock(t, "ab", "")
	m.statuses["a"] = 401
	path := m.pool().ledgerPath()
	if err := os.WriteFile(path, []byte("{damaged"), 0o600); err != nil {
		t.Fatal(err)
	}
	m.search(t, "a b")
	if err := errors.Join(os.Remove(path), os.Mkdir(path, 0o700)); err != nil {
		t.Fatal(err)
	}
	if result := m.search(t, "a b"); !result.OK || result.Warnings[0].Code != "key_state_not_saved" {
		t.Error(asJSON(result))
	}
}

func TestPropose(t *testing.T) {
	for template, want := range map[string]string{
		"Connection refused to <ip>:<port>":                       "Connection refused to",
		"java.io.IOException: read <path> failed (HTTP 502, <*>)": "java.io.IOException read failed HTTP 502",
		"login with password=hunter2":                             "login with password",
		"":                                                        "",
	} {
		if got := Propose(template); got != want {
			t.Errorf("Propose(%q) = %q", template, got)
		}
	}
}
