package investigate

import (
	"slices"
	"testing"
	"time"

	"github.com/searchops-dev/searchops/core/logs"
)

func outage() *logbook {
	b := busyLogbook()
	b.log(at(71), "jobs", "error", "Stray failure long before")
	for _, minute := range []float64{89.6, 89.61, 89.7} {
		b.log(at(minute), "cache", "warn", "Quorum lost")
	}
	b.flow(90, 120, 40, "api", "error", "Connection refused")
	b.flow(0, 120, 0.5, "jobs", "warn", "Job is overdue")
	b.flow(91, 120, 5, "jobs", "warn", "Job is overdue")
	b.log(at(100), "jobs", "error", "Journal does not balance")
	return b
}

func TestOnsetIsTheOpeningEvent(t *testing.T) {
	for origin, request := range map[BaselineOrigin]Request{Previous: secondHour(), BeforeOnset: wholeFile()} {
		t.Run(string(origin), func(t *testing.T) {
			p := outage().investigate(t, request)
			wantOnset(t, p, at(89.6), 0)
			wantTrends(t, p, map[string]Trend{"Quorum": New, "refused": New, "Journal": New, "overdue": Rising, "hung up": Steady})
			if p.Summary.Baseline.Origin != origin || p.Summary.Baseline.To.After(at(89.6)) {
				t.Errorf("baseline %+v", p.Summary.Baseline)
			}
			opener, flood := p.find(t, "Quorum"), p.find(t, "refused")
			if flood.Rank != 1 || opener.Rank != 2 || !opener.Opens || flood.Order != opener.Order+1 {
				t.Errorf("flood %+v\nopener %+v", flood, opener)
			}
			if factor := p.find(t, "overdue").Factor; factor < 6 || factor > 18 {
				t.Errorf("the rate rose elevenfold, not by %v", factor)
			}
		})
	}
}

func TestOpenerIsKeptWithRoomForOnePattern(t *testing.T) {
	request := secondHour()
	request.MaxEvidence = 1
	if p := outage().investigate(t, request); len(p.Evidence) != 1 || !p.Evidence[0].Opens || p.BudgetNote == "" {
		t.Errorf("got %+v, %q", p.Evidence, p.BudgetNote)
	}
}

func TestBaselineBeforeTheOnsetCountsExactly(t *testing.T) {
	b := busyLogbook()
	chronic := b.flow(0, 120, 2, "jobs", "warn", "Job is overdue")
	b.flow(77.77, 120, 30, "api", "error", "Connection refused")
	p := b.investigate(t, wholeFile())
	before := slices.IndexFunc(chronic, func(t time.Time) bool { return !p.Summary.Baseline.Contains(t) })
	if e := p.find(t, "overdue"); e.BaselineCount != int64(before) || e.Count != int64(len(chronic)) {
		t.Errorf("%d of %d in the baseline, want %d of %d", e.BaselineCount, e.Count, before, len(chronic))
	}
}

func TestOnsetWithinAPatternThatWasThereBefore(t *testing.T) {
	for name, c := range map[string]struct{ usual, flood, until float64 }{
		"after a stray event": {0, 60, 120},
		"chronic":             {0.5, 200, 100},
		"too many to read":    {2, 6000, 94},
	} {
		t.Run(name, func(t *testing.T) {
			b := busyLogbook()
			b.log(at(70), "api", "error", "Connection refused")
			if c.usual > 0 {
				b.flow(0, 120, c.usual, "api", "error", "Connection refused")
			}
			b.flow(92.123, c.until, c.flood, "api", "error", "Connection refused")
			wantOnset(t, b.investigate(t, secondHour()), at(92.123), 0)
		})
	}
}

func TestOnsetOfASlowRamp(t *testing.T) {
	b := busyLogbook()
	for i, rate := range []float64{2, 10, 50, 300} {
		b.flow(80+10*float64(i), 90+10*float64(i), rate, "api", "error", "Connection refused")
	}
	wantOnset(t, b.investigate(t, secondHour()), at(80), 0)
}

func TestOnsetOfAFloodThatComesInBursts(t *testing.T) {
	b := busyLogbook()
	for minute := 100.0; minute < 120; minute += 4 {
		b.flow(minute, minute+0.2, 500, "api", "error", "Crashed on start")
	}
	for _, request := range []Request{secondHour(), wholeFile()} {
		wantOnset(t, b.investigate(t, request), at(100), 0)
	}
}

func TestOnsetInAShortLog(t *testing.T) {
	b := newLogbook()
	for minute := range 30 {
		b.log(at(float64(minute)), "api", "info", "Served a page")
	}
	for i := range 6 {
		b.log(at(27+0.5*float64(i)), "api", "error", "Connection refused")
	}
	wantOnset(t, b.investigate(t, wholeFile()), at(27), 0)
}

func TestNewChatterDoesNotExplainARise(t *testing.T) {
	b := busyLogbook()
	b.flow(90, 120, 30, "api", "error", "Client hung up")
	b.flow(90, 120, 300, "api", "info", "Trying again")
	wantTrends(t, b.investigate(t, secondHour()), map[string]Trend{"hung up": Rising})
}

func TestAnEarlierBlipIsNotTheOnset(t *testing.T) {
	b := busyLogbook()
	b.flow(65, 66, 60, "jobs", "warn", "Queue is slow")
	b.flow(100, 120, 60, "api", "error", "Connection refused")
	p := b.investigate(t, secondHour())
	wantOnset(t, p, at(100), 0)
	wantTrends(t, p, map[string]Trend{"Queue": New})
}

func TestOnsetBeforeTheWindow(t *testing.T) {
	b := busyLogbook()
	b.flow(35, 120, 30, "api", "error", "Connection refused")
	p := b.investigate(t, secondHour())
	wantOnset(t, p, at(35), 0)
	wantTrends(t, p, map[string]Trend{"refused": Rising, "hung up": Steady})
	if p.warning("onset_before_window") == "" || p.Suggestions[0].Tool != string(StepInvestigate) {
		t.Errorf("warnings %v, first suggestion %v", p.Warnings, p.Suggestions[0].Title)
	}
}

func TestOnsetOfManyRareErrors(t *testing.T) {
	b := newLogbook()
	b.flow(0, 120, 30, "api", "info", "Served a page")
	for i, when := range b.times(95, 120, 8) {
		b.log(when, "api", "error", prose(i))
	}
	wantOnset(t, b.investigate(t, secondHour()), at(95), 0)
}

// prose gives a message that no other number does, with nothing in it that looks like a value.
func prose(n int) string {
	words := []string{
		"disk", "queue", "lock", "socket", "index", "cache", "worker", "lease", "token", "shard",
		"schema", "buffer", "mirror", "ledger", "parser", "router", "signal", "thread", "volume", "window",
	}
	a, b, c := words[n%20], words[(n+n/20)%20], words[(n+n/20+n/400)%20]
	return a + b + " " + b + c + " broke " + c + a + "s " + a + b + c
}

func TestCalmLogsRaiseNoAlarm(t *testing.T) {
	for name, write := range map[string]func(*logbook){
		"plain": func(*logbook) {},
		"traffic triples": func(b *logbook) {
			b.flow(80, 120, 40, "api", "info", "Served a page")
			b.flow(80, 120, 20, "api", "info", "Checked a session")
			b.flow(80, 120, 6, "api", "error", "Client hung up")
		},
		"a job every ten minutes": func(b *logbook) {
			for minute := 7.0; minute < 120; minute += 10 {
				b.flow(minute, minute+0.3, 300, "jobs", "warn", "Skipped a row")
			}
		},
		"rare errors, one of them not in the baseline": func(b *logbook) {
			b.log(at(11), "jobs", "error", "Mailbox is full")
			b.log(at(83), "jobs", "error", "Certificate expires soon")
			b.log(at(109), "jobs", "error", "Certificate expires soon")
		},
		"start-up chatter": func(b *logbook) {
			b.flow(0, 1, 900, "api", "info", "Loaded a plugin")
			b.flow(0, 1, 100, "api", "warn", "Deprecated option")
		},
	} {
		t.Run(name, func(t *testing.T) {
			b := busyLogbook()
			write(b)
			wantCalm(t, b.investigate(t, secondHour()))
			p := b.investigate(t, wholeFile())
			wantCalm(t, p)
			if wantTrends(t, p, map[string]Trend{"hung up": Unknown}); p.Summary.Baseline != nil {
				t.Errorf("baseline %+v", p.Summary.Baseline)
			}
		})
	}
}

func TestChronicErrorsThatBeginWithTheTrafficAreNoOnset(t *testing.T) {
	b := newLogbook()
	b.flow(0, 6, 100, "api", "info", "Loaded a plugin")
	b.flow(6, 60, 60, "api", "info", "Served a page")
	b.flow(6, 60, 10, "api", "error", "Client hung up")
	wantCalm(t, b.investigate(t, wholeFile()))
}

func TestGapsAndUnequalPeriods(t *testing.T) {
	b := newLogbook()
	for _, from := range []float64{-1440, -1300, -1100, 60} {
		b.flow(from, from+10, 60, "api", "info", "Served a page")
		b.flow(from, from+10, 10, "api", "error", "Client hung up")
	}
	request := secondHour()
	request.Baseline = new(minutes(-1440, -1000))
	p := b.investigate(t, request)
	wantCalm(t, p)
	wantTrends(t, p, map[string]Trend{"hung up": Steady})
	if p.Summary.Baseline.Origin != Given || p.warning("data_gap") == "" {
		t.Errorf("baseline %+v, warnings %v", p.Summary.Baseline, p.Warnings)
	}
}

func TestAnEmptyGivenBaselineIsNotUsed(t *testing.T) {
	request := secondHour()
	request.Baseline = new(minutes(-500, -400))
	if p := outage().investigate(t, request); p.warning("empty_baseline") == "" || p.Summary.Baseline.Origin != BeforeOnset {
		t.Errorf("baseline %+v, warnings %v", p.Summary.Baseline, p.Warnings)
	}
}

func TestAWindowWithOnlyAStartHasABaseline(t *testing.T) {
	request := wholeFile()
	request.Range.From = at(80)
	p := outage().investigate(t, request)
	if b := p.Summary.Baseline; b.Origin != Previous || b.Length() != p.Summary.Window().Length() {
		t.Errorf("baseline %+v for %+v", b, p.Summary.Window())
	}
}

func TestFallingAndFirstTimeErrors(t *testing.T) {
	b := busyLogbook()
	b.flow(0, 60, 20, "api", "warn", "Cache is cold")
	b.flow(60, 120, 2, "api", "warn", "Cache is cold")
	b.log(at(90), "jobs", "fatal", "Out of memory")
	request := secondHour()
	p := b.investigate(t, request)
	wantTrends(t, p, map[string]Trend{"cold": Falling, "memory": New})
	if p.Evidence[0].Level != logs.Fatal {
		t.Errorf("first is %+v", p.Evidence[0])
	}
}

func TestAStrayTimeFarAwayDoesNotBlurTheRest(t *testing.T) {
	b := outage()
	b.log(time.Unix(1, 0), "jobs", "warn", "Clock is not set")
	p := b.investigate(t, wholeFile())
	wantOnset(t, p, at(89.6), 0)
	if e := p.find(t, "Clock"); e.Count != 1 || e.Trend != Steady || e.FirstSeen.Unix() != 1 || p.warning("busy_part") == "" {
		t.Errorf("got %+v, %v", e, p.Warnings)
	}
}

func TestOnsetSoonAfterTheStartOfALog(t *testing.T) {
	b := busyLogbook()
	b.flow(3, 120, 60, "api", "error", "Database gone")
	b.flow(4, 120, 0.3, "jobs", "warn", "Job was slow")
	p := b.investigate(t, wholeFile())
	wantOnset(t, p, at(3), 0)
	if wantTrends(t, p, map[string]Trend{"Database": New}); len(p.Leads) != 1 || len(p.Leads[0].PatternIDs) != 1 {
		t.Errorf("a chronic warning that the first minutes lack is no change: %+v", p.Leads)
	}
}

func TestTheOpenerLeadsAmongEquals(t *testing.T) {
	b := busyLogbook()
	b.flow(90, 120, 10, "jobs", "error", "Query failed")
	b.flow(90.01, 120, 13, "api", "error", "Job service answered badly")
	if p := b.investigate(t, secondHour()); p.Evidence[0].Pattern != "Query failed" {
		t.Errorf("first is %q", p.Evidence[0].Pattern)
	}
}

func TestARareErrorThatTheBaselineLacksPrecedesChronicOnes(t *testing.T) {
	b := busyLogbook()
	b.log(at(10), "api", "error", "Lost a packet")
	for _, minute := range []float64{65, 85, 110} {
		b.log(at(minute), "jobs", "error", "Price is missing")
	}
	p := b.investigate(t, secondHour())
	if wantCalm(t, p); p.Evidence[0].Pattern != "Price is missing" {
		t.Errorf("first is %q", p.Evidence[0].Pattern)
	}
}
