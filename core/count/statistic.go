package count

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"github.com/searchops-dev/searchops/core/logs"
)

// statistic counts events and measures a field in them.
type statistic struct {
	events int64
	// measure is nil until an event has a value.
	*measure
}

// measure holds what one metric needs of some values.
type measure struct {
	// values is a float, since a quantile of another source stands for a share of its count.
	values, low, high float64
	// lost is what rounding took from sum, which would otherwise depend on the order of the values.
	sum, lost float64
	distinct  map[string]struct{}
	// bins is a histogram on a log scale, with 64 bins to a doubling. Each keeps
	// its largest value, so a percentile is a real value within 1.6% of the true one.
	bins map[uint32]logs.Weighted
	// given is a value that another source worked out, and stands as it is.
	given *float64
}

// largest keeps any number of values from overflowing a sum.
const largest = 1e280

// percentOf gives the percent of a percentile, and 0 for any other metric.
func percentOf(metric logs.Metric) float64 {
	switch metric {
	case logs.P50:
		return 50
	case logs.P90:
		return 90
	case logs.P95:
		return 95
	case logs.P99:
		return 99
	}
	return 0
}

// add counts an event, and gives the weight that a table must add for it.
func (s *statistic) add(metric logs.Metric, values [][]byte) (grown int) {
	if s.events++; len(values) > 0 && s.measure == nil {
		s.measure = &measure{}
	}
	for _, value := range values {
		if metric == logs.ValueCount {
			s.values++
		} else if metric == logs.Cardinality {
			if _, known := s.distinct[string(value)]; !known {
				grown += s.addDistinct(string(value))
			}
		} else if number, ok := Number(value); ok && math.Abs(number) < largest {
			grown += s.addNumber(metric, logs.Weighted{Value: number, Count: 1})
		}
	}
	return grown
}

func (m *measure) addDistinct(value string) (grown int) {
	if m.distinct == nil {
		m.distinct, grown = map[string]struct{}{}, 3*keyBytes
	} else if _, known := m.distinct[value]; known {
		return 0
	}
	m.distinct[value] = struct{}{}
	return grown + keyBytes + len(value)
}

func (m *measure) addNumber(metric logs.Metric, number logs.Weighted) (grown int) { //nolint:unparam // it is used, with +=
	m.extend(number.Value, number.Value, number.Count)
	if percentOf(metric) > 0 {
		return m.addToBin(number)
	}
	m.addToSum(number.Value * number.Count)
	return 0
}

func (m *measure) addToBin(number logs.Weighted) (grown int) {
	if m.bins == nil {
		m.bins, grown = map[uint32]logs.Weighted{}, 3*keyBytes
	}
	key := uint32(math.Float64bits(number.Value) >> 46) // the sign, the exponent and six binary digits
	if bin, known := m.bins[key]; known {
		number = logs.Weighted{Value: max(bin.Value, number.Value), Count: bin.Count + number.Count}
	} else {
		grown += keyBytes / 2
	}
	m.bins[key] = number
	return grown
}

func (m *measure) extend(low, high, values float64) {
	if m.values == 0 {
		m.low, m.high = low, high
	}
	m.low, m.high, m.values = min(m.low, low), max(m.high, high), m.values+values
}

// addToSum uses Knuth's two-sum, which gives the exact error of an addition.
func (m *measure) addToSum(x float64) {
	rounded := m.sum + x
	taken := rounded - m.sum
	m.sum, m.lost = rounded, m.lost+((m.sum-(rounded-taken))+(x-taken))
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
	s.addToSum(other.sum)
	s.lost += other.lost
	for value := range other.distinct {
		grown += s.addDistinct(value)
	}
	for _, bin := range other.bins {
		grown += s.addToBin(bin)
	}
	return grown
}

func (m *measure) sortedBins() []logs.Weighted {
	return slices.SortedFunc(maps.Values(m.bins), func(a, b logs.Weighted) int { return cmp.Compare(a.Value, b.Value) })
}

// value is nil when no event has a value.
func (m *measure) value(metric logs.Metric) *float64 {
	if m == nil {
		return nil
	} else if m.values == 0 && len(m.distinct) == 0 {
		return m.given
	}
	switch metric {
	case logs.ValueCount:
		return new(m.values)
	case logs.Cardinality:
		return new(float64(len(m.distinct)))
	case logs.Min:
		return new(m.low)
	case logs.Max:
		return new(m.high)
	case logs.Sum:
		return new(m.sum + m.lost)
	case logs.Avg:
		return new((m.sum + m.lost) / m.values)
	}
	// A percentile is the least value that so many of the values do not exceed.
	below := 0.0
	for _, bin := range m.sortedBins() {
		if below += bin.Count; 100*below >= percentOf(metric)*m.values {
			return new(bin.Value)
		}
	}
	return new(m.high)
}

// result gives the value, and its parts if the request asks for them.
func (m *measure) result(request *logs.Aggregation) (*float64, *logs.Parts) {
	value := m.value(request.Metric)
	switch {
	case value == nil || m.given != nil || !request.WithParts:
		return value, nil
	case request.Metric == logs.Avg:
		return value, &logs.Parts{Numbers: []logs.Weighted{{Value: *value, Count: m.values}}}
	}
	return value, &logs.Parts{Numbers: m.sortedBins(), Distinct: slices.Sorted(maps.Keys(m.distinct))}
}
