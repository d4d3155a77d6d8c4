package investigate

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/core/pattern"
)

// ticks is the number of moments in each period of a simulated system.
const ticks = 360

// statement is a logging statement of a simulated system.
type statement struct {
	name    string
	service string
	level   logs.Level
	// events gives what it logs at a tick; those of the baseline are negative.
	events func(tick int) int
}

// system is a random system whose census needs no events to be written and read.
type system struct {
	*rand.Rand
	shape      string
	statements []statement
	window     logs.Range
	baseline   *Baseline
	// load is the traffic at a tick, about 1; it is 0 where data is missing.
	load func(tick int) float64
}

var (
	trafficShapes  = []string{"flat", "doubling", "halving", "wave", "gaps", "surge"}
	noiseShapes    = []string{"poisson", "clumps", "drift", "periodic", "rare", "many", "storms"}
	baselineShapes = []string{"previous", "none", "far"}
)

// calmSystem gives a system in which nothing goes wrong. Consecutive seeds go
// through every combination of shapes.
func calmSystem(seed int) *system {
	traffic, noise := trafficShapes[seed%6], noiseShapes[seed%7]
	baseline := baselineShapes[seed/42%3]
	s := &system{Rand: rand.New(rand.NewPCG(uint64(seed), 7)), shape: fmt.Sprint(seed, " ", traffic, "/", noise, "/", baseline)}
	length := []time.Duration{15 * time.Minute, time.Hour, 6 * time.Hour}[s.IntN(3)]
	from := time.Date(2026, 2, 3, 12, 0, s.IntN(3600), 0, time.UTC)
	s.window = logs.Range{From: from, To: from.Add(length)}
	switch baseline {
	case "previous":
		s.baseline = &Baseline{Range: logs.Range{From: from.Add(-length), To: from}, Origin: Previous}
	case "far":
		start := from.AddDate(0, 0, -7)
		s.baseline = &Baseline{Range: logs.Range{From: start, To: start.Add(length * time.Duration(1+s.IntN(4)))}, Origin: Given}
	}
	s.load = s.trafficOf(traffic)
	volume := s.logUniform(0.5, 200)
	for service := range 1 + s.IntN(5) {
		for range 2 + s.IntN(4) {
			s.add(service, logs.Info, s.steady(volume*s.logUniform(0.05, 1)))
		}
		for range 1 + s.IntN(3) {
			s.add(service, logs.Error, s.steady(volume*s.logUniform(0.002, 0.2)))
		}
		s.addNoise(noise, service, volume)
	}
	return s
}

func (s *system) trafficOf(shape string) func(int) float64 {
	at, phase := s.IntN(ticks), s.Float64()*2*math.Pi
	return func(tick int) float64 {
		switch {
		case shape == "doubling":
			return math.Exp2(1.5 * float64(tick) / ticks)
		case shape == "halving":
			return math.Exp2(-1.5 * float64(tick) / ticks)
		case shape == "wave":
			return 1 + 0.7*math.Sin(phase+float64(tick)/80)
		case shape == "gaps" && (tick+2*ticks+at)%300 < 110:
			return 0
		case shape == "surge" && tick >= at:
			return 5
		}
		return 1
	}
}

func (s *system) addNoise(shape string, service int, volume float64) {
	switch shape {
	case "clumps":
		for range 3 {
			s.add(service, logs.Warn, s.clumped(s.logUniform(0.02, 0.3), s.logUniform(2, 30)))
			s.add(service, logs.Info, s.clumped(s.logUniform(0.02, 0.3), s.logUniform(2, 30)))
		}
	case "drift":
		s.add(service, logs.Error, s.drifting(volume*s.logUniform(0.05, 1)))
		s.add(service, logs.Info, s.drifting(volume*s.logUniform(0.05, 1)))
	case "periodic":
		s.add(service, logs.Warn, s.periodic(10+s.IntN(80), 1+s.IntN(6), s.logUniform(1, 100)))
		s.add(service, logs.Info, s.periodic(10+s.IntN(80), 1+s.IntN(6), s.logUniform(1, 100)))
	case "rare":
		for range 12 {
			s.add(service, logs.Error, s.clumped(s.logUniform(0.2, 3)/ticks, 1.5))
		}
	case "many":
		for range 60 {
			s.add(service, logs.Warn, s.steady(s.logUniform(0.3, 300)/ticks))
		}
	case "storms":
		steady, storms := s.steady(volume*0.05), s.clumped(s.logUniform(6, 20)/ticks, 5+volume)
		s.add(service, logs.Error, func(tick int) int { return steady(tick) + storms(tick) })
	}
}

func (s *system) add(service int, level logs.Level, events func(int) int) string {
	name := "statement " + letters(len(s.statements))
	s.statements = append(s.statements, statement{name, "service-" + letters(service), level, events})
	return name
}

// letters spells a number, so that no miner takes it for a value.
func letters(n int) string {
	return string([]byte{'g' + byte(n/400%20), 'g' + byte(n/20%20), 'g' + byte(n%20)})
}

func (s *system) logUniform(low, high float64) float64 { return low * math.Pow(high/low, s.Float64()) }

func (s *system) poisson(mean float64) (n int) {
	if mean > 30 {
		return max(0, int(math.Round(mean+s.NormFloat64()*math.Sqrt(mean))))
	}
	for at := s.ExpFloat64(); at < mean; at += s.ExpFloat64() {
		n++
	}
	return n
}

func (s *system) steady(rate float64) func(int) int {
	return func(tick int) int { return s.poisson(rate * s.load(tick)) }
}

// clumped logs mishaps that each take a geometric number of lines.
func (s *system) clumped(rate, size float64) func(int) int {
	return func(tick int) (n int) {
		for range s.poisson(rate * s.load(tick)) {
			n += 1 + int(s.ExpFloat64()*(size-0.5))
		}
		return n
	}
}

// drifting has a rate that wanders by about a third and takes some 15 ticks to return.
func (s *system) drifting(rate float64) func(int) int {
	var level float64
	return func(tick int) int {
		level = 0.93*level + 0.11*s.NormFloat64()
		return s.poisson(rate * math.Exp(level) * s.load(tick))
	}
}

func (s *system) periodic(every, lasts int, rate float64) func(int) int {
	phase := 10*ticks + s.IntN(every)
	return func(tick int) int {
		if (tick+phase)%every >= lasts || s.load(tick) == 0 {
			return 0
		}
		return s.poisson(rate)
	}
}

func (s *system) tick() time.Duration { return s.window.Length() / ticks }

func (s *system) census() *logs.Census {
	census := &logs.Census{Describe: func(_ context.Context, patterns []*logs.Pattern, _ bool) ([]logs.Description, error) {
		return make([]logs.Description, len(patterns)), nil
	}}
	for _, st := range s.statements {
		tally := logs.ServiceTally{Service: st.service, Level: st.level}
		if s.baseline != nil {
			n := int(s.baseline.Length() / s.tick())
			s.fill(&tally.Baseline, s.baseline.Range, func(i int) int { return st.events(i%ticks - ticks) }, n)
		}
		s.fill(&tally.Window, s.window, st.events, ticks)
		if tally.Window.Count+tally.Baseline.Count == 0 {
			continue
		}
		template, _ := pattern.Parse(st.name)
		p := &logs.Pattern{Template: template, Level: st.level, Accuracy: logs.Exact, Services: []logs.ServiceTally{tally}}
		if isProblem(st.level) {
			census.Patterns = append(census.Patterns, p)
		} else {
			census.Background = append(census.Background, p)
		}
		at := slices.IndexFunc(census.Traffic, func(t logs.ServiceTally) bool { return t.Service == st.service })
		if at < 0 {
			at, census.Traffic = len(census.Traffic), append(census.Traffic, logs.ServiceTally{Service: st.service})
		}
		census.Traffic[at].Merge(&tally.Periods)
	}
	return census
}

// fill spreads the events of each tick over a few moments within it.
func (s *system) fill(tally *logs.Tally, r logs.Range, events func(int) int, n int) {
	const moments = 6
	tally.Series.Step = logs.StepFor(r)
	for i := range n {
		left := events(i)
		for parts := min(left, moments); parts > 0; parts-- {
			offset := s.Int64N(int64(s.tick()))
			if left > 2*parts {
				offset = int64(s.tick()) / moments * int64(parts-1)
			}
			at, share := r.From.UnixNano()+int64(i)*int64(s.tick())+offset, left/parts
			tally.Add(at)
			tally.Count += int64(share - 1)
			tally.Series.Add(at, uint32(share-1))
			left -= share
		}
	}
}

// censusOnly is a provider that has counts and no events, so an onset is only as exact as a cell.
type censusOnly struct {
	logs.Provider
	census *logs.Census
}

func (p censusOnly) Traits() logs.Traits { return logs.Traits{} }

func (p censusOnly) Census(context.Context, logs.CensusRequest) (*logs.Census, error) {
	return p.census, nil
}

func (p censusOnly) Search(context.Context, logs.Search) (*logs.Page, error) {
	return &logs.Page{}, nil
}

func (p censusOnly) Aggregate(context.Context, logs.Aggregation) (*logs.Aggregated, error) {
	return &logs.Aggregated{}, nil
}

func (s *system) investigate(t testing.TB, census *logs.Census) *Package {
	request := Request{Query: logs.Query{Range: s.window}, Level: logs.Warn, LevelIsDefault: true, MaxEvidence: MaxEvidence}
	if s.baseline != nil && s.baseline.Origin == Given {
		request.Baseline = &s.baseline.Range
	}
	p, err := Run(t.Context(), censusOnly{census: census}, request)
	if err != nil {
		t.Fatal(err)
	}
	return p
}
