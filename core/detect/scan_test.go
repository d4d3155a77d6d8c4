package detect

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

const cells = 240

func poisson(random *rand.Rand, mean float64) (n float64) {
	if mean > 30 {
		return max(0, math.Round(mean+random.NormFloat64()*math.Sqrt(mean)))
	}
	for at := random.ExpFloat64(); at < mean; at += random.ExpFloat64() {
		n++
	}
	return n
}

// drawn has a baseline and a window of 120 cells each, with the rate that a function gives.
func drawn(seed int, rate func(cell int) float64) Series {
	random := rand.New(rand.NewPCG(uint64(seed), 1))
	series := Series{Counts: make([]float64, cells), Exposure: slices.Repeat([]float64{1}, cells), Earliest: cells / 2, Reach: cells / 2}
	for cell := range series.Counts {
		series.Counts[cell] = poisson(random, rate(cell))
	}
	return series
}

func step(usual, changed float64, from, to int) func(int) float64 {
	return func(cell int) float64 {
		if cell >= from && cell < to {
			return changed
		}
		return usual
	}
}

func TestAChangeIsFoundWithItsEdges(t *testing.T) {
	for name, c := range map[string]struct {
		usual, changed float64
		way            Direction
		to             int
	}{
		"new and going on":  {0, 3, Up, cells},
		"a flood that ends": {2, 40, Up, 200},
		"a silence":         {5, 0, Down, cells},
		"a dip":             {50, 10, Down, 210},
	} {
		for seed := range 20 {
			got, found := Scan(drawn(seed, step(c.usual, c.changed, 170, c.to)), c.way, Threshold(100))
			if !found || got.From < 168 || got.From > 172 || math.Abs(float64(got.To-c.to)) > 4 || got.Over != (c.to < cells) {
				t.Errorf("%s, seed %d: %+v", name, seed, got)
			}
		}
	}
}

func TestCalmSeriesStayUnderTheThreshold(t *testing.T) {
	const runs = 2000
	alarms := 0
	for seed := range runs {
		rate := math.Pow(10, float64(seed%9)/2-2)
		for _, way := range []Direction{Up, Down} {
			if _, found := Scan(drawn(seed, step(rate, rate, 0, 0)), way, Threshold(1)); found {
				alarms++
			}
		}
	}
	if alarms*100 > runs {
		t.Errorf("%d alarms in %d series", alarms, runs)
	}
}

func TestALoadExplainsARise(t *testing.T) {
	series := drawn(1, step(5, 25, 170, cells))
	if _, found := Scan(series, Up, Threshold(1)); !found {
		t.Fatal("against time alone, it rose")
	}
	series.Loads = [][]float64{drawn(2, step(100, 500, 170, cells)).Counts}
	if got, found := Scan(series, Up, Threshold(1)); found {
		t.Errorf("it follows the traffic: %+v", got)
	}
}

func TestAJobIsNoChangeUntilItOutdoesItself(t *testing.T) {
	job := func(last float64) Series {
		return drawn(1, func(cell int) float64 {
			switch {
			case cell == 220:
				return last
			case cell%50 == 20:
				return 100
			}
			return 0
		})
	}
	if got, found := Scan(job(100), Up, Threshold(1)); found {
		t.Errorf("one more run: %+v", got)
	}
	if got, found := Scan(job(10_000), Up, Threshold(1)); !found || got.To != 221 {
		t.Errorf("a run a hundred times as large: %+v", got)
	}
}

func TestALargeBurstAmongSmallOnesIsNoChange(t *testing.T) {
	bursts := map[int]float64{10: 12, 45: 30, 70: 8, 100: 22, 130: 15, 160: 35, 200: 150}
	if got, found := Scan(drawn(1, func(cell int) float64 { return 1 + bursts[cell] }), Up, Threshold(1)); found {
		t.Errorf("%+v", got)
	}
}

// anyRise draws a rise of any size, from none to a flood, on any usual rate.
func anyRise(seed int) (Series, *rand.Rand) {
	random := rand.New(rand.NewPCG(uint64(seed), 2))
	usual, from := math.Pow(10, 3*random.Float64()-2), cells/2+random.IntN(100)
	return drawn(seed, step(usual, usual+math.Pow(10, 3*random.Float64()-2), from, from+1+random.IntN(100))), random
}

func TestMoreEvidenceNeverRemovesARise(t *testing.T) {
	tried := 0
	for seed := range 600 {
		series, random := anyRise(seed)
		before, found := Scan(series, Up, Threshold(10))
		if !found {
			continue
		}
		tried++
		for range 1 + random.IntN(20) {
			series.Counts[before.From+random.IntN(before.To-before.From)] += math.Floor(math.Pow(10, 3*random.Float64()))
			if _, still := Scan(series, Up, Threshold(10)); !still {
				t.Fatalf("seed %d: more events removed %+v", seed, before)
			}
		}
	}
	if tried < 100 {
		t.Errorf("only %d series rose", tried)
	}
}

// Any threshold has cases that lie right at it, so the verdict must hold for those that are not within a fifth of it.
func TestMovingAnEdgeKeepsTheVerdict(t *testing.T) {
	threshold, tried := Threshold(10), 0
	for seed := range 600 {
		series, random := anyRise(seed)
		whole, _ := Scan(series, Up, Sure)
		if math.Abs(whole.Surprise-threshold) < threshold/5 || whole.To > cells-3 && whole.From > cells-30 {
			continue
		}
		tried++
		from, to, split := random.IntN(3), cells-random.IntN(3), cells/2-random.IntN(3)
		moved := Series{Counts: series.Counts[from:to], Exposure: series.Exposure[from:to], Earliest: split - from, Reach: split - from}
		if got, found := Scan(moved, Up, threshold); found != (whole.Surprise >= threshold) {
			t.Errorf("seed %d: %+v became %+v", seed, whole, got)
		}
	}
	if tried < 400 {
		t.Errorf("only %d series were tried", tried)
	}
}

func TestOneSlowRequestInTwenty(t *testing.T) {
	timings := func(slowShare float64) (all []Timing) {
		random := rand.New(rand.NewPCG(3, 4))
		for i := range 20 * cells {
			timing := Timing{Cell: i / 20, Duration: 20 * math.Exp(0.4*random.NormFloat64())}
			if timing.Cell >= 180 && random.Float64() < slowShare {
				timing.Duration *= 30
			}
			all = append(all, timing)
		}
		return all
	}
	shape := drawn(0, step(0, 0, 0, 0))
	if got, found := Slow(timings(0), shape, Threshold(1)); found {
		t.Errorf("nothing is slow: %+v", got)
	}
	got, found := Slow(timings(0.05), shape, Threshold(100))
	if !found || got.From < 178 || got.From > 184 || got.Observed < 450 || got.Observed > 750 || math.Abs(got.Median-20) > 1 || math.Abs(got.Count/got.Total-0.05) > 0.02 {
		t.Errorf("got %+v", got)
	}
}

func TestOneNewErrorIsNewsOnlyInAQuietLog(t *testing.T) {
	series := drawn(0, step(0, 0, 0, 0))
	series.Counts[200] = 1
	for _, c := range []struct {
		others []int
		news   bool
	}{{nil, true}, {[]int{1, 1, 2}, false}, {[]int{90}, false}} {
		if _, margin := Novel(series, 200, 201, Missed(c.others)); margin > 0 != c.news {
			t.Errorf("beside %v: %.1f", c.others, margin)
		}
	}
}

func TestTurnSkipsAStrayEvent(t *testing.T) {
	if at := Turn([]float64{1, 50, 50.1, 50.3, 50.4, 50.6}, 51, 0.02, 6); at != 1 {
		t.Errorf("got %d", at)
	}
}

func TestContrastPutsWhatBestTellsApartFirst(t *testing.T) {
	inside := Group{100, map[string]map[string]int64{"host": {"b": 100}, "zone": {"eu": 70, "us": 30}, "tier": {"free": 52, "paid": 48}}}
	outside := Group{400, map[string]map[string]int64{"host": {"a": 380, "b": 20}, "zone": {"eu": 120, "us": 280}, "tier": {"free": 200, "paid": 200}}}
	var got []string
	for _, d := range Contrast(inside, outside) {
		got = append(got, d.Field+"="+d.Value)
	}
	if !slices.Equal(got, []string{"host=b", "zone=eu"}) {
		t.Errorf("got %v", got)
	}
}
