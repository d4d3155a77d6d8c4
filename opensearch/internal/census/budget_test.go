package census

import (
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/core/safehttp"
	"github.com/searchops-dev/searchops/opensearch/internal/compile"
	"github.com/searchops-dev/searchops/opensearch/internal/layout"
	"github.com/searchops-dev/searchops/opensearch/internal/rest"
	"github.com/searchops-dev/searchops/opensearch/opensearchtest"
)

var window = logs.Range{From: time.Unix(1773136800, 0), To: time.Unix(1773140400, 0)}

func word(random *rand.Rand) string {
	letters := make([]byte, 7)
	for i := range letters {
		letters[i] = 'g' + byte(random.IntN(20))
	}
	return string(letters)
}

func takeWithin(t *testing.T, index string, readLimit int64, frugal bool) (*logs.Census, logs.Coverage) {
	t.Helper()
	client, err := safehttp.New(safehttp.Options{BaseURL: opensearchtest.URL(t)})
	if err != nil {
		t.Fatal(err)
	}
	defer client.Close()
	call := rest.New(client).Begin()
	call.Frugal = frugal
	layouts, err := new(layout.Resolver).Resolve(t.Context(), call, index, nil)
	if err != nil {
		t.Fatal(err)
	}
	scope, err := compile.New(t.Context(), call, layouts[0], nil, window)
	if err != nil {
		t.Fatal(err)
	}
	census, err := take(t.Context(), call, []*compile.Scope{scope}, logs.CensusRequest{Query: logs.Query{Range: window}, Level: logs.Error}, readLimit)
	if err != nil {
		t.Fatal(err)
	}
	return census, call.Coverage(nil)
}

// One pattern has 40,000 events, enough for a comb, and 2,000 others have 7 each.
func TestALongTail(t *testing.T) {
	const flood, rare, each = 40_000, 2000, 7
	random := rand.New(rand.NewPCG(1, 1))
	var lines []byte
	write := func(text string, count int) {
		for range count {
			lines = fmt.Appendf(lines, `{"@timestamp":%d,"level":"error","message":"%s %d"}`+"\n", window.From.UnixMilli()+random.Int64N(3600_000), text, 10000+random.IntN(90000))
		}
	}
	write("Lost order", flood)
	for range rare {
		write(word(random)+" "+word(random)+" "+word(random), each)
	}
	index := opensearchtest.Load(t, `{"properties":{"@timestamp":{"type":"date"},"level":{"type":"keyword"},"message":{"type":"match_only_text"}}}`, lines)

	for name, c := range map[string]struct {
		readLimit int64
		frugal    bool
		accuracy  logs.Accuracy
		warning   string
	}{
		"is read":                                {readLimit, false, logs.Matched, ""},
		"past the budget is estimated":           {12_000, false, logs.Estimated, "budget"},
		"is read when regexps are refused":       {readLimit, true, logs.Exact, ""},
		"leaves words unprobed without a regexp": {20_000, true, logs.Estimated, "look_alikes"},
	} {
		t.Run(name, func(t *testing.T) {
			census, coverage := takeWithin(t, index, c.readLimit, c.frugal)
			warning, spent := "", c.warning == "budget"
			for _, w := range coverage.Warnings {
				warning += w.Code
			}
			if warning != c.warning || coverage.Partial != spent || !spent && len(census.Patterns) != rare+1 {
				t.Errorf("got %d patterns and %+v", len(census.Patterns), coverage)
			}
			total := census.Unassigned.Window.Count
			for _, p := range census.Patterns {
				count, want := p.Total().Window.Count, int64(each)
				if total += count; p.Template.String() == "Lost order <num>" {
					want = flood
				}
				if want == flood && (count != want || p.Accuracy != c.accuracy) || count != want && p.Accuracy != logs.Estimated {
					t.Errorf("%q has %d events, %s", p.Template, count, p.Accuracy)
				}
			}
			if total != flood+rare*each {
				t.Errorf("the counts add up to %d", total)
			}
		})
	}
}
