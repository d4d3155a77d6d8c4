package opensearch

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/searchops-dev/searchops/core/fault"
	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/opensearch/internal/compile"
	"github.com/searchops-dev/searchops/opensearch/internal/dsl"
	"github.com/searchops-dev/searchops/opensearch/internal/layout"
)

// metric gives the aggregation for the request's metric, or nil where there is nothing to measure.
func (a *aggregation) metric(ctx context.Context, l *layout.Layout, query dsl.Object) (dsl.Object, error) {
	field := l.Field(a.MetricField)
	counting := a.Metric == logs.ValueCount || a.Metric == logs.Cardinality
	switch {
	case a.Metric == "" || field.Kind == layout.Absent:
		return nil, nil
	case field.Group == "" || !counting && !field.Kind.Numeric() && field.Kind != layout.Date:
		problem := fault.New(fault.InvalidParameter, "in %s the field %q is mapped as %s, which has no %s", l.Name(), field.Path, field.Type, a.Metric).
			WithHint("Choose a field of a fitting type; `searchops mapping` shows them.")
		if slices.ContainsFunc(a.op.scopes, func(other *compile.Scope) bool { return other.Layout.Field(a.MetricField).Kind.Numeric() }) {
			a.op.call.LeftOut(fault.Warn("type_conflict", "The metric leaves some events out: %s.", problem.Message))
			return nil, nil
		}
		return nil, problem
	case a.listing:
		return dsl.Object{"terms": dsl.Object{"field": field.Group, "size": exactCardinality}}, nil
	case counting:
		return dsl.Object{string(a.Metric): dsl.Object{"field": field.Group}}, nil
	}
	return dsl.Object{"stats": dsl.Object{"field": field.Group}}, a.warnOfFractions(ctx, l, field, query)
}

// warnOfFractions notices a field that a first whole number got mapped as an integer.
func (a *aggregation) warnOfFractions(ctx context.Context, l *layout.Layout, field layout.Field, query dsl.Object) error {
	if field.Kind != layout.Integer {
		return nil
	}
	batch, err := l.Page(ctx, a.op.call, layout.Read{Query: dsl.All(query, field.Exists()), Size: fractionSample, Extra: field}, nil, false)
	if err != nil {
		return err
	}
	for _, doc := range batch.Docs {
		if slices.ContainsFunc(doc.Values, func(value string) bool {
			_, fraction, _ := strings.Cut(value, ".")
			return strings.Trim(fraction, "0") != ""
		}) {
			a.op.call.Warn(fault.Warn("fractions_dropped", "The field %s holds fractions but is mapped as %s, so the cluster computes with their whole parts.", field.Path, field.Type))
		}
	}
	return nil
}

// statistics is the reply to stats, or in Value to value_count and cardinality.
type statistics struct {
	Count int64   `json:"count"`
	Min   float64 `json:"min"`
	Max   float64 `json:"max"`
	Sum   float64 `json:"sum"`
	Value int64   `json:"value"`
	// Listed and Unlisted answer terms.
	Listed   []bucket `json:"buckets"`
	Unlisted int64    `json:"sum_other_doc_count"`
}

// measure adds up events and their statistics.
type measure struct {
	events int64
	statistics
	// distinct is the largest Value, and sources the number of replies that had one.
	distinct, sources int64
	values            map[layout.Key]bool
}

func (m *measure) add(events int64, s statistics) {
	if s.Count > 0 && m.Count == 0 {
		m.Min, m.Max = s.Min, s.Max
	} else if s.Count > 0 {
		m.Min, m.Max = min(m.Min, s.Min), max(m.Max, s.Max)
	}
	m.events, m.Count, m.Sum, m.Value = m.events+events, m.Count+s.Count, m.Sum+s.Sum, m.Value+s.Value
	m.distinct, m.sources = max(m.distinct, s.Value), m.sources+min(s.Value, 1)
	m.Unlisted += s.Unlisted
	for _, listed := range s.Listed {
		if m.values == nil {
			m.values = map[layout.Key]bool{}
		}
		m.values[listed.Key] = true
	}
}

// value is nil when no event has one.
func (m *measure) value(metric logs.Metric) *float64 {
	if m.Count == 0 && m.Value == 0 && len(m.values) == 0 {
		return nil
	}
	return new(map[logs.Metric]float64{
		logs.Avg: m.Sum / float64(m.Count), logs.Min: m.Min, logs.Max: m.Max, logs.Sum: m.Sum,
		logs.ValueCount: float64(m.Value), logs.Cardinality: float64(m.distinct + int64(len(m.values))),
	}[metric])
}

// plainFloat undoes the digits that a narrow float gains as a bucket's key: 0.1, not 0.10000000149.
func plainFloat(key, mapped string) string {
	value, err := strconv.ParseFloat(key, 64)
	if err != nil {
		return key
	}
	if mapped == "float" || mapped == "half_float" {
		return strconv.FormatFloat(value, 'f', -1, 32)
	}
	return strconv.FormatFloat(value, 'f', -1, 64)
}
