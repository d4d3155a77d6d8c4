package world

import (
	"crypto/sha256"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/searchops-dev/searchops/core/config"
	"github.com/searchops-dev/searchops/core/fault"
)

var noon = time.Date(2026, 3, 10, 12, 0, 0, 0, time.UTC)

// api is a status API with one endpoint.
type api struct {
	endpoint *config.Endpoint

	mu       sync.Mutex
	statuses []int
	body     string
	requests []string
}

// newAPI takes the endpoint's keys, other than its path.
func newAPI(t *testing.T, keys string) *api {
	t.Helper()
	a := &api{}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		a.mu.Lock()
		defer a.mu.Unlock()
		a.requests = append(a.requests, r.Method+" "+r.RequestURI)
		if len(a.statuses) > 0 {
			w.WriteHeader(a.statuses[0])
			a.statuses = a.statuses[1:]
		}
		fmt.Fprint(w, strings.ReplaceAll(a.body, "ECHO", r.Header.Get("X-API-Key")))
	}))
	t.Cleanup(server.Close)
	t.Setenv("WORLDSENSE_APIKEY_deploys", "own-canary-value")
	text := fmt.Sprintf("[world.sources.deploys]\nbase_url = '%s/api/'\nauth = 'api-key-header'\n"+
		"[world.sources.deploys.endpoints.current]\npath = '/v1/a%%2Fb/'\n%s", server.URL, keys)
	c, err := config.Parse([]byte(text), "config.toml", t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	a.endpoint, _ = c.World.Endpoint("deploys", "current")
	return a
}

func (a *api) try(t *testing.T, body string, request Request) (*Observation, error) {
	a.mu.Lock()
	a.body, request.Endpoint = body, a.endpoint
	a.mu.Unlock()
	return Read(t.Context(), request, func() time.Time { return noon })
}

func (a *api) read(t *testing.T, body string, fields ...string) *Observation {
	t.Helper()
	o, err := a.try(t, body, Request{Fields: fields})
	if err != nil {
		t.Fatal(err)
	}
	return o
}

func TestAnObservationIsExactAndCanonical(t *testing.T) {
	a := newAPI(t, `fields = { id = "/n/0", odd = "/a~1b/~01", nested = "/o", nothing = "/z", gone = "/n/01" }`)
	o := a.read(t, "\uFEFF"+`{"n":[9007199254740993],"a/b":{"~1":"日本語 🎉 <b>"},"o":{"z":1.10, "a":[]},"z":null,"unasked":1}`)
	const want = `{"id":9007199254740993,"nested":{"a":[],"z":1.10},"nothing":null,"odd":"日本語 🎉 <b>"}`
	if string(o.Data) != want || o.ContentHash != fmt.Sprintf("sha256:%x", sha256.Sum256([]byte(want))) || o.Truncated {
		t.Errorf("got %s", encode(o))
	}
	if len(o.Warnings) != 1 || !strings.Contains(o.Warnings[0].Message, "gone") || !slices.Equal(a.requests, []string{"GET /api/v1/a%2Fb/"}) {
		t.Error(o.Warnings, a.requests)
	}
	if diff := cmp.Diff([][2]string{{"id", "9007199254740993"}, {"nested.a", "[]"}, {"nested.z", "1.10"}, {"nothing", "null"}, {"odd", "日本語 🎉 <b>"}}, o.Rows()); diff != "" {
		t.Error(diff)
	}
}

func TestParametersAreValuesAndNothingMore(t *testing.T) {
	a := newAPI(t, `fields.v = "/v"
		query.env = { values = ["prod", "test"], default = "prod" }
		query.n = { type = "integer", min = 1, max = 5 }
		query.x = { type = "number" }
		query.on = { type = "boolean" }
		query.short = { max_length = 3 }
		query.q = { required = true }`)
	for _, params := range []map[string]string{
		{}, {"q": ""}, {"q": "a\r\nHost: b"}, {"q": " a"}, {"q": strings.Repeat("é", 200)}, {"q": "a", "url": "http://b"}, {"q": "a", "env": "PROD"},
		{"q": "a", "n": "6"}, {"q": "a", "n": "1.5"}, {"q": "a", "x": "NaN"}, {"q": "a", "on": "yes"}, {"q": "a", "short": "abcd"},
	} {
		if _, err := a.try(t, "{}", Request{Params: params}); !fault.Is(err, fault.InvalidParameter) {
			t.Errorf("%q: %v", params, err)
		}
	}
	if _, err := a.try(t, "{}", Request{Params: map[string]string{"q": "a"}, Fields: []string{"/v"}}); !fault.Is(err, fault.InvalidParameter) {
		t.Errorf("a pointer as a field: %v", err)
	}
	if _, err := a.try(t, "{}", Request{Params: map[string]string{"q": "../x?a=b&env=test#@c", "n": "05"}}); err != nil {
		t.Error(err)
	}
	if want := []string{"GET /api/v1/a%2Fb/?env=prod&n=5&q=..%2Fx%3Fa%3Db%26env%3Dtest%23%40c"}; !slices.Equal(a.requests, want) {
		t.Errorf("sent %q", a.requests)
	}
}

func TestSecretsAreHiddenWhereverAPointerLeads(t *testing.T) {
	a := newAPI(t, `query.page_token = {}
		fields = { all = "/db", renamed = "/db/db_password", inside = "/credentials/user", env = "/env/0/value", api_key = "/plain", note = "/note", echo = "/echo" }`)
	o, err := a.try(t, `{"db":{"db_password":"canary","x-api-key":"canary"},"credentials":{"user":"canary"},"plain":"canary",
		"env":[{"value":"canary","name":"DB_PASSWORD"}],"note":"postgres://u:canary@db","echo":"ECHO"}`, Request{Params: map[string]string{"page_token": "canary"}})
	if err != nil || strings.Contains(string(encode(o)), "canary") || len(o.values()) != 7 {
		t.Errorf("%s, %v", encode(o), err)
	}
}

func TestFailures(t *testing.T) {
	for name, c := range map[string]struct {
		statuses []int
		body     string
		code     fault.Code
		requests int
	}{
		"not JSON":       {nil, `{"v":1} canary`, fault.InvalidJSON, 1},
		"empty":          {[]int{204}, "", fault.InvalidJSON, 1},
		"required field": {nil, `[]`, fault.FieldNotFound, 1},
		"too large":      {nil, strings.Repeat(" ", 1<<20+1), fault.ResponseTooLarge, 1},
		"refused":        {[]int{401}, "bad key ECHO", fault.AuthenticationFailed, 1},
		"rate limit":     {[]int{429}, "", fault.RateLimited, 1},
		"redirect":       {[]int{302}, "", fault.RedirectDenied, 1},
		"down":           {[]int{503, 502, 200}, "", fault.HTTPError, 2},
	} {
		a := newAPI(t, `fields.v = { pointer = "/v", required = true }`)
		a.statuses = c.statuses
		if _, err := a.try(t, c.body, Request{}); !fault.Is(err, c.code) || strings.Contains(err.Error(), "canary") || len(a.requests) != c.requests {
			t.Errorf("%s: %v after %d requests", name, err, len(a.requests))
		}
	}
}

func list(n int, item string) string { return "[" + strings.Repeat(item+",", n-1) + item + "]" }

func TestLimitsSayWhatTheyCut(t *testing.T) {
	a := newAPI(t, `fields = { a = "/a", z = "/z" }`)
	text := func(n int) string { return `"` + strings.Repeat("é", n) + `"` }
	nested := func(n int) string { return strings.Repeat("[", n) + "1" + strings.Repeat("]", n) }
	for value, reason := range map[string]string{
		text(maxTextRunes): "", list(maxItems, "1"): "", nested(maxDepth): "",
		text(maxTextRunes + 1): valueLimit, list(maxItems+1, "1"): valueLimit, nested(maxDepth + 1): valueLimit,
		list(20, text(4000)): byteLimit,
	} {
		o := a.read(t, `{"z":"kept","a":`+value+`}`)
		whole := string(encode(o.values()["a"])) == value
		if strings.Join(o.TruncationReasons, ",") != reason || o.Truncated == whole || o.values()["z"] != "kept" || len(o.Data) > maxDataBytes {
			t.Errorf("%.30s: %v, %.80s", value, o.TruncationReasons, o.Data)
		}
	}
	o := a.read(t, `{"z":"kept","a":`+text(4000)+`}`)
	if o.Fit(2000); len(encode(o)) > 2000 || string(o.Data) != `{"z":"kept"}` || !o.Truncated {
		t.Errorf("fitted: %.200s", encode(o))
	}
}

func TestManyFields(t *testing.T) {
	var keys strings.Builder
	for i := range 64 {
		fmt.Fprintf(&keys, "fields.f%02d = '/%d'\n", i, i)
	}
	o := newAPI(t, keys.String()).read(t, list(40, "1"))
	if len(o.values()) != maxFields || !slices.Equal(o.TruncationReasons, []string{countLimit}) || len(o.Warnings) != maxWarnings || !strings.Contains(o.Warnings[7].Message, "f63") {
		t.Errorf("got %s", encode(o))
	}
}
