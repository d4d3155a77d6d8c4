package investigate

import (
	"context"
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/core/pattern"
)

// call is one request through a proxy to one of two instances of an API.
type call struct {
	minute             float64
	id, instance, path string
	tenant             string
	ms                 float64
	status             int
	cause              string
}

// served logs two hours of requests, each of which a function may change before it is logged.
func served(alter func(*call)) *logbook {
	b := newLogbook()
	for i, when := range b.times(0, 120, 25) {
		b.serve(call{
			minute: when.Sub(at(0)).Minutes(), id: fmt.Sprintf("r%07d", i), instance: "api-" + strconv.Itoa(1+b.IntN(2)), tenant: "t" + strconv.Itoa(b.IntN(20)),
			path: []string{"/orders/", "/carts/"}[b.IntN(2)] + strconv.Itoa(b.IntN(9000)), ms: 20 * math.Exp(0.4*b.NormFloat64()), status: 200,
		}, alter)
	}
	return b
}

func (b *logbook) serve(c call, alter func(*call)) {
	alter(&c)
	if c.instance == "" {
		return
	}
	end := at(c.minute).Add(time.Duration(c.ms * float64(time.Millisecond)))
	request := []string{"request_id", c.id, "method", "GET", "path", c.path, "status", strconv.Itoa(c.status)}
	level := "info"
	if c.cause != "" {
		level = "error"
		b.log(end, "api", level, "could not load", "request_id", c.id, "host", c.instance, "error", c.cause)
	}
	b.log(end, "api", "info", "request completed", append(request, "host", c.instance, "tenant", c.tenant, "duration_ms", fmt.Sprintf("%.1f", c.ms))...)
	b.log(end.Add(time.Millisecond), "front", level, "forwarded", append(request, "duration_ms", fmt.Sprintf("%.1f", c.ms+2))...)
}

func onlyLead(t *testing.T, p *Package, kind Kind, service, words string) *Lead {
	t.Helper()
	if len(p.Leads) != 1 || p.Leads[0].Kind != kind || p.Leads[0].Service != service || !strings.Contains(p.Leads[0].Title, words) {
		t.Fatalf("want one %s lead in %s with %q, got\n%s", kind, service, words, p.Document().Markdown())
	}
	return &p.Leads[0]
}

func (l *Lead) shares(value string) bool {
	return slices.ContainsFunc(l.SharedFields, func(s SharedField) bool { return s.Value == value })
}

func TestTheServiceBehindTheProxyLeadsWithItsCause(t *testing.T) {
	var failed int64
	b := served(func(c *call) {
		if c.minute >= 90 && c.minute < 105 && strings.HasPrefix(c.path, "/carts") {
			c.status, c.cause = 503, "dial tcp 10.0.0.7:6379: connection refused"
			failed++
		}
	})
	for _, request := range []Request{secondHour(), wholeFile()} {
		lead := onlyLead(t, b.investigate(t, request), KindError, "api", "10.0.0.7:6379: connection refused")
		if diff := cmp.Diff(&Impact{Requests: failed, Share: lead.Impact.Share, Routes: []string{"GET /carts/<num>"}}, lead.Impact); diff != "" || math.Abs(lead.Impact.Share-0.5) > 0.1 {
			t.Error(diff, lead.Impact)
		}
		if lead.Until == nil || lead.Until.Sub(at(105)).Abs() > 30*time.Second || lead.Since.Sub(at(90)).Abs() > 30*time.Second || !slices.Equal(lead.SeenIn, []string{"front"}) {
			t.Errorf("got %+v", lead)
		}
	}
}

func TestASlowInstanceAndASlowTenant(t *testing.T) {
	for value, isSlow := range map[string]func(*call) bool{
		"api-2": func(c *call) bool { return c.instance == "api-2" },
		"t7":    func(c *call) bool { return c.tenant == "t7" },
	} {
		p := served(func(c *call) {
			if c.minute >= 80 && isSlow(c) {
				c.ms *= 40
			}
		}).investigate(t, secondHour())
		lead := onlyLead(t, p, KindSlow, "api", "usually 20 ms")
		if !lead.shares(value) || lead.Until != nil || lead.Observed < 600 || lead.Observed > 1000 || lead.Chart.Unit != UnitMs || lead.Chart.Lines[0].Name != "p50" {
			t.Errorf("%s: %+v", value, lead)
		}
		var next Step
		if err := json.Unmarshal(lead.Next.Args, &next); err != nil || !strings.HasPrefix(strings.Join(next.Where, " "), "durationMs>=") {
			t.Errorf("%s: the next step is %+v", value, next)
		}
	}
}

func TestALeadSelectsItsEventsThoughFieldsHaveTheNamesOfRoles(t *testing.T) {
	b := newLogbook()
	for _, when := range b.times(0, 120, 20) {
		ms := 10 + b.IntN(10)
		if when.After(at(100)) {
			ms *= 50
		}
		b.log(when, "api", "info", "request completed", "method", "POST", "route", "/pay", "status", "ok", "duration_ms", strconv.Itoa(ms))
	}
	provider := b.provider(t)
	lead := onlyLead(t, mustRun(t, provider, secondHour()), KindSlow, "api", "POST /pay")
	of := selection{service: "api", route: "POST /pay", slowerThan: 100 * time.Millisecond}
	page, err := provider.Search(t.Context(), logs.Search{Query: logs.Query{Filter: of.filter()}, Limit: 1})
	if err != nil || page.Total != lead.Impact.Requests {
		t.Errorf("%+v, %v; the lead has %+v", page, err, lead.Impact)
	}
}

func TestMoreOfASlowRouteIsNotSlowness(t *testing.T) {
	p := served(func(c *call) {
		if c.tenant == "t1" || c.minute > 90 && c.tenant < "t3" {
			c.path, c.ms = "/reports/7", c.ms*40
		}
	}).investigate(t, secondHour())
	if slices.ContainsFunc(p.Leads, func(l Lead) bool { return l.Kind == KindSlow }) {
		t.Errorf("got\n%s", p.Document().Markdown())
	}
}

func TestAFloodOfRefusalsNamesWhoSendsIt(t *testing.T) {
	b := served(func(*call) {})
	for i, when := range b.times(100, 110, 100) {
		b.serve(call{minute: when.Sub(at(0)).Minutes(), id: fmt.Sprintf("f%07d", i), instance: "api-1", tenant: "t13", path: "/login", ms: 5, status: 401}, func(*call) {})
	}
	if lead := onlyLead(t, b.investigate(t, secondHour()), KindSurge, "api", "401"); !lead.shares("t13") || lead.Impact.Routes[0] != "GET /login" {
		t.Errorf("got %+v", lead)
	}
}

func TestAnInstanceThatStopsUnlessItIsReplaced(t *testing.T) {
	moved := func(to string) *Package {
		return served(func(c *call) {
			if c.minute >= 90 && c.instance == "api-2" {
				c.instance = to
			}
		}).investigate(t, secondHour())
	}
	onlyLead(t, moved("api-1"), KindQuiet, "api", "api-2 stopped")
	wantCalm(t, moved("api-3"))
}

func TestRestartsAndReleases(t *testing.T) {
	starting := func(b *logbook, minute float64, version string) {
		b.log(at(minute), "api", "info", "Starting server", "host", "api-2", "version", version)
		b.log(at(minute+0.05), "api", "info", "Listening on port 8080", "host", "api-2")
	}
	t.Run("a harmless release is only a mark", func(t *testing.T) {
		b := served(func(*call) {})
		starting(b, 0, "1.4.0")
		starting(b, 88, "1.5.0")
		p := b.investigate(t, secondHour())
		wantCalm(t, p)
		if diff := cmp.Diff([]Mark{{Kind: MarkRelease, At: at(88), Service: "api", Instance: "api-2", From: "1.4.0", To: "1.5.0"}}, p.Marks); diff != "" {
			t.Error(diff)
		}
	})
	t.Run("a lead follows a release", func(t *testing.T) {
		b := served(func(c *call) {
			if c.minute >= 90 && c.instance == "api-2" {
				c.status, c.cause = 500, "no such column"
			}
		})
		starting(b, 0, "1.4.0")
		starting(b, 88, "1.5.0")
		if lead := onlyLead(t, b.investigate(t, secondHour()), KindError, "api", "no such column"); lead.After == nil || lead.After.To != "1.5.0" || !lead.shares("api-2") {
			t.Errorf("got %+v", lead)
		}
	})
	t.Run("a crash loop", func(t *testing.T) {
		b := served(func(*call) {})
		for minute := 100.0; minute < 120; minute += 2 {
			b.log(at(minute), "api", "fatal", "out of memory", "host", "api-2")
			starting(b, minute+0.1, "1.4.0")
		}
		p := b.investigate(t, secondHour())
		onlyLead(t, p, KindRestart, "api", "api-2 started 10 times, after: out of memory")
		wantOnset(t, p, at(100), 0)
	})
}

func TestAProblemInAnotherServiceOrAtAnotherLevelIsNew(t *testing.T) {
	for service, level := range map[string]string{"jobs": "error", "api": "fatal"} {
		b := busyLogbook()
		b.flow(100, 120, 2, service, level, "Client hung up")
		p := b.investigate(t, secondHour())
		if lead := onlyLead(t, p, KindError, service, "Client hung up"); string(lead.Level) != level || p.find(t, "hung up").Trend != Rising {
			t.Errorf("got %+v", lead)
		}
	}
}

func TestAWindowAfterTheFixSaysWhatRecovered(t *testing.T) {
	for _, began := range []float64{0, 30} {
		b := busyLogbook()
		b.flow(began, 55, 40, "api", "error", "Connection refused")
		b.flow(began, 55, 40, "api", "info", "Trying again")
		p := b.investigate(t, secondHour())
		wantCalm(t, p)
		if len(p.Recovered) != 1 || p.Recovered[0].Title != "Connection refused" || p.Recovered[0].Since.Sub(at(55)).Abs() > 30*time.Second {
			t.Errorf("from minute %v: %+v", began, p.Recovered)
		}
	}
}

func TestADailyJobIsNoNews(t *testing.T) {
	for _, yesterday := range []bool{true, false} {
		b := busyLogbook()
		b.flow(-1440, -1320, 20, "api", "info", "Served a page")
		b.flow(100, 110, 30, "jobs", "warn", "Skipped a row")
		if yesterday {
			b.flow(101-1440, 110-1440, 28, "jobs", "warn", "Skipped a row")
		}
		if p := b.investigate(t, secondHour()); len(p.Leads) == 0 != yesterday || strings.Contains(p.warning("daily"), "Skipped a row") != yesterday {
			t.Errorf("also yesterday: %t\n%s", yesterday, p.Document().Markdown())
		}
	}
}

func TestAThinBaselineIsWidened(t *testing.T) {
	b := newLogbook()
	for _, from := range []float64{-120, 60} {
		b.flow(from, from+60, 20, "api", "info", "Served a page")
		b.flow(from, from+60, 5, "api", "error", "Client hung up")
	}
	b.log(at(30), "api", "info", "Served a page")
	p := b.investigate(t, secondHour())
	if wantCalm(t, p); p.Summary.Baseline.Length() != widening*time.Hour || p.find(t, "hung up").Trend != Steady {
		t.Errorf("got\n%s", p.Document().Markdown())
	}
}

func TestAnIndexYoungerThanTheWindowKeepsItsOnset(t *testing.T) {
	b := newLogbook()
	b.flow(95, 120, 60, "api", "info", "Served a page")
	b.flow(105, 120, 300, "api", "error", "Connection refused")
	wantOnset(t, b.investigate(t, secondHour()), at(105), 0)
}

func TestABaselineThatHoldsTheIncidentIsSetAside(t *testing.T) {
	b := busyLogbook()
	b.flow(30, 120, 10, "jobs", "error", "Relay refused")
	request := secondHour()
	request.Range, request.Baseline = minutes(0, 60), new(minutes(60, 120))
	p := b.investigate(t, request)
	if wantOnset(t, p, at(30), 0); p.warning("change_in_baseline") == "" {
		t.Errorf("warnings: %v", p.Warnings)
	}
}

func TestOneNewExceptionLeadsOnlyInAQuietLog(t *testing.T) {
	quiet := newLogbook()
	quiet.flow(0, 120, 20, "api", "info", "Served a page")
	for b, leads := range map[*logbook]int{quiet: 1, busyLogbook(): 0} {
		b.log(at(100), "api", "error", "Volume is missing")
		if p := b.investigate(t, secondHour()); len(p.Leads) != leads || p.Evidence[0].Trend != New {
			t.Errorf("want %d leads, got\n%s", leads, p.Document().Markdown())
		}
	}
}

func TestRareChronicErrorsDoNotOpenAnIncident(t *testing.T) {
	b := newLogbook()
	b.flow(0, 4, 400, "api", "info", "Served a page")
	for i, first := range []float64{0.8, 0.9, 1.3} {
		for minute := first; minute < 4; minute += 0.7 {
			b.log(at(minute), "api", "error", prose(i))
		}
	}
	wantCalm(t, b.investigate(t, wholeFile()))
	b.flow(2.5, 4, 60, "api", "error", "Disk is full")
	p := b.investigate(t, wholeFile())
	onlyLead(t, p, KindError, "api", "Disk is full")
	wantOnset(t, p, at(2.5), 0)
}

func TestAServiceThatWasDownHeadsTheErrorsOfThatTime(t *testing.T) {
	b := busyLogbook()
	b.log(at(90), "db", "info", "Normal shutdown")
	b.flow(90.01, 100, 30, "api", "error", "Connection refused")
	b.log(at(100), "db", "info", "Ready for connections")
	onlyLead(t, b.investigate(t, secondHour()), KindRestart, "db", "db shut down, and started again")
}

func TestTheVerdictSurvivesMovingTheWindow(t *testing.T) {
	b := busyLogbook()
	b.flow(100, 104, 10, "api", "error", "Volume is missing")
	broken, calm := b.provider(t), busyLogbook().provider(t)
	for seconds := -30.0; seconds <= 30; seconds += 10 {
		request := secondHour()
		request.Range = minutes(60+seconds/60, 119-seconds/60)
		wantOnset(t, mustRun(t, broken, request), at(100), 0)
		wantCalm(t, mustRun(t, calm, request))
	}
}

func TestAMutedPatternReturnsAsALead(t *testing.T) {
	b := busyLogbook()
	request := secondHour()
	row := b.investigate(t, request).find(t, "hung up")
	request.Muted = func(t *pattern.Template) bool { return t.ID() == row.ID }
	if p := b.investigate(t, request); len(p.Evidence) > 0 || *p.Muted != (Muted{Patterns: 1, Events: row.Count}) {
		t.Errorf("evidence %+v, muted %+v", p.Evidence, p.Muted)
	}
	b.flow(100, 120, 50, "api", "error", "Client hung up")
	if p := b.investigate(t, request); p.Muted != nil || p.find(t, "hung up").Trend != Rising {
		t.Errorf("muted %+v", p.Muted)
	}
}

func TestExaminedSaysWhatTheLogsLack(t *testing.T) {
	bare, timed := busyLogbook().investigate(t, secondHour()).Summary.Examined, served(func(*call) {}).investigate(t, secondHour()).Summary.Examined
	if lacks := strings.Join(bare.Missing, " "); !bare.Counts || !strings.Contains(lacks, "duration") || !strings.Contains(lacks, "request") {
		t.Errorf("without durations and ids: %+v", bare)
	}
	if !slices.Contains(timed.Durations, "lines") || timed.Requests == 0 || len(timed.Missing) != 1 {
		t.Errorf("with them: %+v", timed)
	}
}

// thinned is a provider whose sample keeps a few of the lines, and may be unfair to the baseline.
type thinned struct {
	logs.Provider
	keep func(i int, line *logs.Line) bool
}

func (p thinned) Census(ctx context.Context, request logs.CensusRequest) (*logs.Census, error) {
	census, err := p.Provider.Census(ctx, request)
	if err != nil {
		return nil, err
	}
	all := census.Sample.Lines
	census.Sample.Lines, census.Sample.Requests, census.Sample.Shares = nil, nil, map[string]float64{"api": 0.1, "front": 0.1}
	for i := range all {
		if p.keep(i, &all[i]) {
			census.Sample.Lines = append(census.Sample.Lines, all[i])
		}
	}
	return census, nil
}

func TestASampleOnlyNominates(t *testing.T) {
	var refused int
	flood := served(func(c *call) {
		if c.minute >= 70 && c.minute < 119 && c.instance == "api-1" {
			c.status = 429
			refused++
		}
	})
	p := mustRun(t, thinned{flood.provider(t), func(i int, _ *logs.Line) bool { return i%7 == 0 }}, secondHour())
	if len(p.Leads) != 1 || p.Leads[0].Observed != float64(refused) || p.Leads[0].Accuracy != logs.Exact {
		t.Errorf("want the true count, %d, got\n%s", refused, p.Document().Markdown())
	}
	steady := served(func(c *call) {
		if c.tenant < "t2" {
			c.status = 429
		}
	})
	unlucky := func(i int, line *logs.Line) bool {
		return i%7 == 0 && (line.Status != 429 || line.Time > at(70).UnixNano())
	}
	wantCalm(t, mustRun(t, thinned{steady.provider(t), unlucky}, secondHour()))
}

// server is a provider that can count by a mapped duration.
type server struct{ logs.Provider }

func (server) Traits() logs.Traits { return logs.Traits{Remote: true} }

func (s server) Census(ctx context.Context, request logs.CensusRequest) (*logs.Census, error) {
	census, err := s.Provider.Census(ctx, request)
	if err == nil {
		census.Fields[logs.RoleDuration] = logs.Binding{Name: "duration_ms"}
	}
	return census, err
}

func TestAServerSettlesWhatASmallSampleOnlyHintsAt(t *testing.T) {
	b := served(func(c *call) {
		if c.minute >= 90 && c.tenant < "t11" {
			c.ms *= 40
		}
	})
	// Only a few of the slow lines are sampled, and none of the first.
	var slow int
	sample := thinned{b.provider(t), func(i int, line *logs.Line) bool {
		if line.Duration < 200*time.Millisecond {
			return i%5 == 0
		}
		if line.Service != "api" || line.Time < at(98).UnixNano() {
			return false
		}
		slow++
		return slow%7 == 0
	}}
	wantCalm(t, mustRun(t, sample, secondHour()))
	slow = 0
	if lead := onlyLead(t, mustRun(t, server{sample}, secondHour()), KindSlow, "api", ""); lead.Since.Sub(at(90)).Abs() > time.Minute {
		t.Errorf("since %s", lead.Since)
	}
}
