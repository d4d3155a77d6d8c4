package investigate

import (
	"strconv"
	"testing"
	"time"

	"github.com/searchops-dev/searchops/core/logs"
)

// checkouts logs requests with two lines each, of which the second is lost with
// some chance from minute 90 on. It returns the last time before the first loss.
func checkouts(b *logbook, loss float64) (lastWhole time.Time) {
	lost := false
	for i, when := range b.times(0, 120, 12) {
		trace := "t" + strconv.Itoa(i)
		b.log(when, "api", "info", "Payment requested", "trace_id", trace)
		if when.After(at(90)) && b.Float64() < loss {
			lost = true
			continue
		}
		b.log(when.Add(40*time.Millisecond), "api", "info", "Payment captured", "trace_id", trace)
		if !lost {
			lastWhole = when.Add(40 * time.Millisecond)
		}
	}
	return lastWhole
}

func TestASuccessLineStops(t *testing.T) {
	for _, request := range []Request{secondHour(), wholeFile()} {
		b := busyLogbook()
		last := checkouts(b, 1)
		p := b.investigate(t, request)
		if len(p.Quiet) != 1 {
			t.Fatalf("quiet: %+v", p.Quiet)
		}
		q := p.Quiet[0]
		if q.Pattern != "Payment captured" || q.Service != "api" || q.Count > 5 || q.Expected < 300 || q.Since.Sub(at(90)).Abs() > time.Minute {
			t.Errorf("got %+v", q)
		}
		if wantOnset(t, p, last, 10*time.Second); len(p.Leads) != 1 || p.Leads[0].Service != "api" {
			t.Errorf("leads: %+v", p.Leads)
		}
		wantTrends(t, p, map[string]Trend{"hung up": Steady})
		if len(p.Correlations) != 1 || p.Correlations[0].Events != 1 {
			t.Errorf("want a request that lacks the line, got %+v", p.Correlations)
		}
	}
}

func TestALineFallsBehindItsCompanion(t *testing.T) {
	b := busyLogbook()
	checkouts(b, 0.35)
	p := b.investigate(t, secondHour())
	if len(p.Quiet) != 1 || p.Quiet[0].Pattern != "Payment captured" || p.Quiet[0].Companion != "Payment requested" {
		t.Errorf("quiet: %+v", p.Quiet)
	}
}

func TestTwoHeartbeatsAreNoCompanions(t *testing.T) {
	b := busyLogbook()
	for minute := 0.0; minute < 120; minute += 0.25 {
		b.log(at(minute), "jobs", "info", "Sent a heartbeat")
		b.log(at(minute), "jobs", "info", "Polled the queue")
		if minute > 80 {
			b.log(at(minute+0.1), "jobs", "info", "Polled the queue")
		}
	}
	wantCalm(t, b.investigate(t, secondHour()))
}

func TestAServiceFallsSilent(t *testing.T) {
	b := busyLogbook()
	b.flow(0, 85, 8, "mailer", "info", "Opened a connection")
	b.flow(0, 85, 8, "mailer", "debug", "Sent a message")
	p := b.investigate(t, secondHour())
	if len(p.Quiet) != 1 || !p.Quiet[0].WholeService || p.Quiet[0].Service != "mailer" || p.Quiet[0].Count != 0 {
		t.Errorf("quiet: %+v", p.Quiet)
	}
	wantOnset(t, p, at(85), 15*time.Second)

	request := secondHour()
	request.Level, request.LevelIsDefault = logs.Error, false
	wantCalm(t, b.investigate(t, request))
}

func TestAFloodDoesNotMakeOtherLinesQuiet(t *testing.T) {
	b := busyLogbook()
	b.flow(80, 120, 300, "api", "error", "Connection refused")
	if p := b.investigate(t, secondHour()); len(p.Quiet) > 0 {
		t.Errorf("quiet: %+v", p.Quiet)
	}
}

func TestLinesThatStopWithAllOthersAreAGap(t *testing.T) {
	b := busyLogbook()
	request := secondHour()
	request.Range = minutes(90, 180)
	p := b.investigate(t, request)
	if wantCalm(t, p); p.warning("data_gap") == "" {
		t.Errorf("warnings: %v", p.Warnings)
	}
}

func TestALullThatLastsComesFirst(t *testing.T) {
	b := busyLogbook()
	b.flow(0, 70, 60, "api", "info", "Warmed the cache")
	b.flow(78, 120, 60, "api", "info", "Warmed the cache")
	b.flow(0, 100, 6, "jobs", "info", "Sent an invoice")
	p := b.investigate(t, secondHour())
	if len(p.Quiet) != 2 || p.Quiet[0].Pattern != "Sent an invoice" || p.Quiet[1].Until.Sub(at(78)).Abs() > 30*time.Second {
		t.Errorf("quiet: %+v", p.Quiet)
	}
}

func TestOneServiceDoesNotFillTheQuietRows(t *testing.T) {
	b := busyLogbook()
	for _, step := range []string{"Opened", "Checked", "Priced", "Reserved", "Charged", "Saved", "Shipped"} {
		b.flow(0, 80, 20, "api", "info", step+" an order")
	}
	b.flow(0, 80, 3, "jobs", "info", "Sent an invoice")
	p := b.investigate(t, secondHour())
	if len(p.Quiet) != fewestQuiet || p.Quiet[0].Service != "api" || p.Quiet[fewestQuiet-1].Pattern != "Sent an invoice" {
		t.Errorf("quiet: %+v", p.Quiet)
	}
}

func TestAPairBreaksUnderAnEvenLoad(t *testing.T) {
	b := busyLogbook()
	for n := range 480 {
		b.log(at(float64(n)/4), "jobs", "info", "Export requested")
		if n < 240 || n%5 < 3 {
			b.log(at(float64(n)/4+0.001), "jobs", "info", "Export written")
		}
	}
	if p := b.investigate(t, secondHour()); len(p.Quiet) != 1 || p.Quiet[0].Companion != "Export requested" {
		t.Errorf("quiet: %+v", p.Quiet)
	}
}
