package logfile

import (
	"maps"
	"math"
	"math/big"

	"github.com/searchops-dev/searchops/core/logs"
)

// statistic counts events and measures a field in them, with a result that does
// not depend on their order.
type statistic struct {
	events, values int64
	low, high      float64
	// partials add up to the exact sum, and do not overlap (Shewchuk's method).
	partials []float64
	distinct map[string]struct{}
}

// largest keeps any number of values from overflowing a sum.
const largest = 1e280

func (s *statistic) add(metric logs.Metric, values [][]byte) {
	s.events++
	for _, value := range values {
		if metric == logs.ValueCount {
			s.values++
		} else if metric == logs.Cardinality {
			if s.distinct == nil {
				s.distinct = map[string]struct{}{}
			}
			if _, known := s.distinct[string(value)]; !known {
				s.distinct[string(value)] = struct{}{}
			}
		} else if number, ok := parseNumber(value); ok && math.Abs(number) < largest {
			s.extend(number, number, 1)
			s.sum(number)
		}
	}
}

func (s *statistic) extend(low, high float64, values int64) {
	if s.values == 0 {
		s.low, s.high = low, high
	}
	s.low, s.high, s.values = min(s.low, low), max(s.high, high), s.values+values
}

func (s *statistic) sum(x float64) {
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

func (s *statistic) merge(other *statistic) {
	if s.events += other.events; other.values > 0 {
		s.extend(other.low, other.high, other.values)
	}
	for _, partial := range other.partials {
		s.sum(partial)
	}
	if s.distinct == nil {
		s.distinct = other.distinct
	} else {
		maps.Copy(s.distinct, other.distinct)
	}
}

// value is nil when no event has a value.
func (s *statistic) value(metric logs.Metric) *float64 {
	if s.values == 0 && len(s.distinct) == 0 {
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
