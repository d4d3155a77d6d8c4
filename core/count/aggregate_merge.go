package count

import (
	"github.com/searchops-dev/searchops/core/fault"
	"github.com/searchops-dev/searchops/core/logs"
)

// MergeAggregated adds up the answers that separate sets of events gave to one
// request, asked WithParts. A group that an answer left to Other is short of those
// events, so ask with a Limit that leaves none. Coverage is left to the caller, but
// for a metric that could not be merged for lack of its parts.
func MergeAggregated(request logs.Aggregation, answers ...*logs.Aggregated) *logs.Aggregated {
	m := merger{metric: request.Metric, cells: cells{}, unparted: map[string]*float64{}, valued: map[string]int{}}
	var other int64
	otherWithin := map[string]int64{}
	for _, answer := range answers {
		m.add(cellKey(totalCell, "", ""), answer.Total, answer.Value, answer.Parts)
		m.add(cellKey(missingCell, "", ""), answer.Missing, nil, nil)
		m.addWithin("", groupCell, answer.Groups, bucketCell, answer.Histogram)
		other += answer.Other
		for _, group := range answer.Groups {
			m.addWithin(group.Key, subgroupCell, group.Groups, groupBucketCell, group.Histogram)
			otherWithin[group.Key] += group.Other
		}
	}
	lacking := m.settle()
	merged := m.cells.aggregated(&request)
	merged.Other += other
	for i := range merged.Groups {
		merged.Groups[i].Other += otherWithin[merged.Groups[i].Key]
	}
	if lacking {
		merged.Partial, merged.Warnings = true, []fault.Warning{fault.Warn("metric_not_merged",
			"The %s of %s is left out where several sources have values, because there are too many to merge; ask each source by itself.", request.Metric, request.MetricField)}
	}
	return merged
}

type merger struct {
	metric logs.Metric
	cells  cells
	// valued counts the answers with a value for a cell, and unparted holds a value that came without its parts.
	valued   map[string]int
	unparted map[string]*float64
}

func (m *merger) addWithin(within string, groupKind byte, groups []logs.Group, bucketKind byte, buckets []logs.Bucket) {
	for _, group := range groups {
		m.add(cellKey(groupKind, within, group.Key), group.Count, group.Value, group.Parts)
	}
	for _, bucket := range buckets {
		m.add(cellKey(bucketKind, within, string(appendBucketName(nil, bucket.Time.UnixNano()))), bucket.Count, bucket.Value, bucket.Parts)
	}
}

func (m *merger) add(key string, events int64, value *float64, parts *logs.Parts) {
	s := m.cells[key]
	if s.events += events; value != nil && s.measure == nil {
		s.measure = &measure{}
	}
	if m.cells[key] = s; value == nil {
		return
	}
	switch m.valued[key]++; {
	case m.metric == logs.ValueCount:
		s.values += *value
	case m.metric == logs.Sum, m.metric == logs.Min, m.metric == logs.Max:
		s.addNumber(m.metric, logs.Weighted{Value: *value, Count: 1})
	case parts == nil:
		m.unparted[key] = value
	default:
		for _, number := range parts.Numbers {
			s.addNumber(m.metric, number)
		}
		for _, value := range parts.Distinct {
			s.addDistinct(value)
		}
	}
}

// settle lets a value without parts stand where it is the only one, and reports whether any had to go.
func (m *merger) settle() (lacking bool) {
	for key, value := range m.unparted {
		s := m.cells[key]
		if s.measure = nil; m.valued[key] == 1 {
			s.measure = &measure{given: value}
		}
		m.cells[key], lacking = s, lacking || s.measure == nil
	}
	return lacking
}
