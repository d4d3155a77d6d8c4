package investigate

import (
	"flag"
	"math"
	"strings"
	"testing"

	"github.com/searchops-dev/searchops/core/logs"
)

var windows = flag.Int("windows", 252, "simulated windows for each calibration test")

func TestCalmWindowsRaiseNoAlarm(t *testing.T) {
	t.Parallel()
	alarms := 0
	for seed := range *windows {
		s := calmSystem(seed)
		if p := s.investigate(t, s.census()); len(p.Leads) > 0 {
			alarms++
			t.Logf("%s: %s %s %s", s.shape, p.Leads[0].Kind, p.Leads[0].Level, p.Leads[0].Title)
		}
	}
	t.Logf("%d of %d calm windows have a lead", alarms, *windows)
	if alarms*100 > *windows*2 {
		t.Error("more than 2 in 100")
	}
}

// Each change is injected into the calm systems, between 30% and 70% of the window.
func TestInjectedChangesAreFound(t *testing.T) {
	for _, change := range []struct {
		name string
		// inject adds the change and returns the test for having seen it.
		inject func(s *system, at int) func(*Package) bool
	}{
		{"a new error", func(s *system, at int) func(*Package) bool {
			name := s.add(0, logs.Error, switching(at, s.steady(0), s.steady(1)))
			return func(p *Package) bool {
				return leadsWith(p, KindError, name) && p.Evidence[0].Pattern == name && p.Evidence[0].Trend == New
			}
		}},
		{"an error at ten times its rate", func(s *system, at int) func(*Package) bool {
			name := s.add(0, logs.Error, switching(at, s.steady(0.4), s.steady(4)))
			return func(p *Package) bool { return leadsWith(p, KindError, name) && p.Evidence[0].Trend == Rising }
		}},
		{"a flood that is over", func(s *system, at int) func(*Package) bool {
			name := s.add(0, logs.Error, switching(at, s.steady(0.2), switching(at+20, s.steady(20), s.steady(0.2))))
			return func(p *Package) bool { return leadsWith(p, KindError, name) && p.Leads[0].Until != nil }
		}},
		{"a success line that stops", func(s *system, at int) func(*Package) bool {
			name := s.add(0, logs.Info, switching(at, s.steady(2), s.steady(0)))
			return func(p *Package) bool { return leadsWith(p, KindQuiet, name) }
		}},
		{"a service that falls silent", func(s *system, at int) func(*Package) bool {
			s.add(9, logs.Info, switching(at, s.steady(2), s.steady(0)))
			return func(p *Package) bool {
				return leadsWith(p, KindQuiet, "service-"+letters(9)) && p.Quiet[0].WholeService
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
				seen := change.inject(s, at)
				p, off := s.investigate(t, s.census()), math.Inf(1)
				if p.Summary.Onset != nil {
					off = p.Summary.Onset.Sub(s.window.From).Seconds()/s.tick().Seconds() - float64(at)
				}
				if seen(p) && off > -15 && off < 15 {
					found++
				} else {
					t.Logf("%s: seen %t, onset off by %.0f ticks", s.shape, seen(p), off)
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

func leadsWith(p *Package, kind Kind, words string) bool {
	return len(p.Leads) > 0 && p.Leads[0].Kind == kind && strings.Contains(p.Leads[0].Title, words)
}
