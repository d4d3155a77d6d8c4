package logfile

import (
	"math"
	"math/big"

	"github.com/searchops-dev/searchops/core/logs"
)

// statistic counts events and measures a field in them, with a result that does
// not depend on their order.
type statistic struct {
	events int64
	// measure is nil until an event has a value.
	*measure
}

type measure struct {
	values    int64
	low, high float64
	// partials add up to the exact sum, and do not overlap (Shewchuk's method).
	partials []float64
	distinct map[string]struct{}
}

// largest keeps any number of values from overflowing a sum.
const largest = 1e280

// add gives the weight that a table must add for it.
func (s *statistic) add(metric logs.Metric, values [][]byte) (grown int) {
	if s.events++; len(values) > 0 && s.measure == nil {
		s.measure = &measure{}
	}
	for _, value := range values {
		if metric == logs.ValueCount {
			s.values++
		} else if metric == logs.Cardinality {
			if _, known := s.distinct[string(value)]; !known {
				grown += s.meet(string(value))
			}
		} else if number, ok := parseNumber(value); ok && math.Abs(number) < largest {
			s.extend(number, number, 1)
			s.sum(number)
		}
	}
	return grown
}

// meet adds a value that is not among the distinct ones, and gives its weight.
func (s *measure) meet(value string) (weight int) {
	if s.distinct == nil {
		s.distinct, weight = map[string]struct{}{}, 3*keyBytes
	}
	s.distinct[value] = struct{}{}
	return weight + keyBytes + len(value)
}

func (s *measure) extend(low, high float64, values int64) {
	if s.values == 0 {
		s.low, s.high = low, high
	}
	s.low, s.high, s.values = min(s.low, low), max(s.high, high), s.values+values
}

func (s *measure) sum(x float64) {
	kept := s.partials[:0]
	for _, y := range s.partials {
		if math.Abs(x) < math.Abs(y) {
			x, y = y, x
		}
		rounded := x + y
		if lost := y - (rounded - x); lost != 0 {
			kept = append(kept, lost)
		}
		x = rounded
	}
	s.partials = append(kept, x) //nolint:gocritic // kept is s.partials, compacted
}

func (s *statistic) merge(other *statistic) (grown int) {
	if s.events += other.events; other.measure == nil {
		return 0
	} else if s.measure == nil {
		s.measure, grown = &measure{}, keyBytes
	}
	if other.values > 0 {
		s.extend(other.low, other.high, other.values)
	}
	for _, partial := range other.partials {
		s.sum(partial)
	}
	for value := range other.distinct {
		if _, known := s.distinct[value]; !known {
			grown += s.meet(value)
		}
	}
	return grown
}

// value is nil when no event has a value.
func (s *measure) value(metric logs.Metric) *float64 {
	if s == nil || s.values == 0 && len(s.distinct) == 0 {
		return nil
	}
	switch metric {
	case logs.ValueCount:
		return new(float64(s.values))
	case logs.Cardinality:
		return new(float64(len(s.distinct)))
	case logs.Min:
		return &s.low
	case logs.Max:
		return &s.high
	}
	const everyFloatBit = 2100
	exact := new(big.Float).SetPrec(everyFloatBit)
	for _, partial := range s.partials {
		exact.Add(exact, big.NewFloat(partial))
	}
	sum, _ := exact.Float64()
	if metric == logs.Avg {
		sum /= float64(s.values)
	}
	return &sum
}
