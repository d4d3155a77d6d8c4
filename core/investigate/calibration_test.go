package investigate

import (
	"flag"
	"slices"
	"testing"

	"github.com/searchops-dev/searchops/core/logs"
)

var windows = flag.Int("windows", 252, "simulated windows for each calibration test")

func TestCalmWindowsRaiseNoAlarm(t *testing.T) {
	t.Parallel()
	alarms := 0
	for seed := range *windows {
		s := calmSystem(seed)
		a := s.analyse()
		if a.onset.IsZero() {
			continue
		}
		alarms++
		switch {
		case a.opener != nil:
			t.Logf("%s: %s rose: %+v", s.shape, a.opener.Level, a.opener.rise)
		case len(a.quiet) > 0:
			t.Logf("%s: fell: %+v", s.shape, a.quiet[0].fall)
		default:
			t.Logf("%s: the rare problems rose", s.shape)
		}
	}
	t.Logf("%d of %d calm windows have an onset", alarms, *windows)
	if alarms*100 > *windows*2 {
		t.Error("more than 2 in 100")
	}
}

// Each change is injected into the calm systems, between 30% and 70% of the window.
func TestInjectedChangesAreFound(t *testing.T) {
	for _, change := range []struct {
		name string
		// inject adds the change and returns the test for having seen it.
		inject func(s *system, at int) func(*analysis) bool
	}{
		{"a new error", func(s *system, at int) func(*analysis) bool {
			name := s.add(0, logs.Error, switching(at, s.steady(0), s.steady(1)))
			return func(a *analysis) bool { return a.rowOf(name).trend == New && a.ranked()[0] == a.rowOf(name) }
		}},
		{"an error at ten times its rate", func(s *system, at int) func(*analysis) bool {
			name := s.add(0, logs.Error, switching(at, s.steady(0.4), s.steady(4)))
			return func(a *analysis) bool { return a.rowOf(name).trend == Rising }
		}},
		{"a flood that is over", func(s *system, at int) func(*analysis) bool {
			name := s.add(0, logs.Error, switching(at, s.steady(0.2), switching(at+20, s.steady(20), s.steady(0.2))))
			return func(a *analysis) bool { return a.rowOf(name).trend == Rising }
		}},
		{"a success line that stops", func(s *system, at int) func(*analysis) bool {
			name := s.add(0, logs.Info, switching(at, s.steady(2), s.steady(0)))
			return func(a *analysis) bool { return len(a.quiet) > 0 && a.quiet[0].template.String() == name }
		}},
		{"a service that falls silent", func(s *system, at int) func(*analysis) bool {
			s.add(9, logs.Info, switching(at, s.steady(2), s.steady(0)))
			return func(a *analysis) bool {
				return slices.ContainsFunc(a.quiet, func(l *lull) bool { return l.template == nil && l.tally.Service == "service-"+letters(9) })
			}
		}},
	} {
		t.Run(change.name, func(t *testing.T) {
			t.Parallel()
			runs, found := *windows/4, 0
			for run := range runs {
				s := calmSystem(100_000 + 5*run)
				at := ticks*3/10 + s.IntN(ticks*4/10)
				for s.load(at) == 0 || s.load(at+20) == 0 {
					at = ticks*3/10 + s.IntN(ticks*4/10)
				}
				seen, a := change.inject(s, at), s.analyse()
				off := a.onset.Sub(s.window.From).Seconds()/s.tick().Seconds() - float64(at)
				if seen(a) && off > -15 && off < 15 {
					found++
				} else {
					t.Logf("%s: seen %t, onset off by %.0f ticks", s.shape, seen(a), off)
				}
			}
			t.Logf("%s: found, with its onset, in %d of %d windows", change.name, found, runs)
			if found*100 < runs*90 {
				t.Error("fewer than 90 in 100")
			}
		})
	}
}

func switching(at int, before, after func(int) int) func(int) int {
	return func(tick int) int {
		if tick < at {
			return before(tick)
		}
		return after(tick)
	}
}
