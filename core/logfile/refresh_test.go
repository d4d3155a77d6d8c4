package logfile

import (
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/searchops-dev/searchops/core/count"
	"github.com/searchops-dev/searchops/core/logs"
)

// censusOf gives all that a census says, in a form that can be compared.
func censusOf(t *testing.T, p *Provider) (all []any) {
	census := must(p.Census(t.Context(), logs.CensusRequest{Level: logs.Warn, Background: true, Sample: true}))
	all = append(all, census.Coverage, census.Scanned, census.Traffic, must(census.Describe(t.Context(), census.Patterns, true)), census.Sample.Shares)
	for _, found := range slices.Concat(census.Patterns, census.Background) {
		all = append(all, found.Template.String(), found.Services)
	}
	var sampled []any
	for _, line := range census.Sample.Lines {
		sampled = append(sampled, line.Time, line.Pattern.Template.String())
	}
	for _, request := range census.Sample.Requests {
		sampled = append(sampled, request.TraceID, len(request.Lines), len(request.Spans))
	}
	return append(all, fmt.Sprint(sampled))
}

func smallSample(p *Provider) *Provider {
	p.chunkBytes, p.budget.Sample = 20_000, count.SampleBudget{WholeLines: 400, Lines: 200, WholeRequests: 400, Requests: 200}
	return p
}

// The files grow by whole lines, which may be in the middle of a stack trace, and one appears late.
func TestARefreshGivesWhatAFirstCallWould(t *testing.T) {
	documents, _, _ := traced(200)
	rest := map[string][]string{}
	for name, text := range map[string]string{"a.log": incident(900, false), "b.log": incident(600, true), "c.ndjson": documents, "z.log": incident(50, false)} {
		rest[name] = strings.SplitAfter(text, "\n")
	}
	inFolder(t, "a.log", "")
	live, random := smallSample(open(t, Options{Paths: []string{"."}, Impatient: true})), rand.New(rand.NewPCG(5, 6))
	for round := range 8 {
		for _, name := range []string{"a.log", "b.log", "c.ndjson", "z.log"}[:3+round/5] {
			n := random.IntN(1 + len(rest[name])/2)
			appendTo(t, name, strings.Join(rest[name][:n], ""))
			rest[name] = rest[name][n:]
		}
		equal(t, censusOf(t, smallSample(open(t, paths(".")))), censusOf(t, live))
	}
}

// What was counted is changed in place, where only another pass over it could notice.
func TestARefreshReadsOnlyTheNewLines(t *testing.T) {
	filler := strings.Repeat(line(0, "info", "filler"), 5000)
	inFolder(t, "app.log", filler, "small.log", line(0, "info", "filler"))
	p := smallSample(open(t, Options{Paths: []string{"."}, Impatient: true}))
	p.budget.TallyBytes = 20_000
	fillers := func() (events int64) {
		for _, found := range must(p.Census(t.Context(), logs.CensusRequest{Query: logs.Query{Filter: logs.Text{Phrase: "filler"}}})).Patterns {
			events += found.Total().Window.Count
		}
		return events
	}
	equal(t, int64(5001), fillers())
	file := must(os.OpenFile("app.log", os.O_WRONLY, 0))
	defer file.Close()
	must(file.WriteAt([]byte(line(0, "info", "hidden")), int64(len(filler)/2)))
	appendTo(t, "app.log", line(1, "info", "filler")+line(2, "info", "filler")[:30])
	appendTo(t, "small.log", line(1, "info", "filler"))
	equal(t, int64(5003), fillers())
	appendTo(t, "app.log", line(2, "info", "filler")[30:])
	equal(t, int64(5004), fillers())
	for i := range int64(50) { // refreshes do not use up the budget
		appendTo(t, "app.log", strings.Repeat(line(3, "info", "filler"), 2))
		equal(t, 5006+2*i, fillers())
	}
}
