package core

import (
	"slices"
	"strings"
	"time"

	"github.com/searchops-dev/searchops/core/doc"
	"github.com/searchops-dev/searchops/core/doc/glyph"
	"github.com/searchops-dev/searchops/core/logs"
)

const (
	barCells    = 20
	seriesCells = 30
)

// chartRow is a group or a bucket, beside the same one of the baseline.
type chartRow struct {
	label string
	now   logs.Group
	// before has a negative count where the baseline has no such row.
	before logs.Group
}

// Document draws the groups and the histogram as bar charts of the metric, or else of the counts.
func (r *AggregateResult) Document() *doc.Doc {
	baseline := r.Baseline
	if baseline == nil {
		baseline = &AggregateBaseline{}
	}
	groups := groupRows("", r.Groups, baseline.Groups)
	groups = append(groups, remainderRow("(other values)", r.OtherEvents)...)
	groups = append(groups, remainderRow("(no value)", r.Missing)...)
	buckets := make([]chartRow, len(r.Histogram))
	for i, bucket := range r.Histogram {
		buckets[i] = chartRow{label: bucket.Time.Format(time.RFC3339Nano), now: logs.Group{Count: bucket.Count, Value: bucket.Value}}
		if i < len(baseline.Histogram) {
			buckets[i].before = logs.Group{Count: baseline.Histogram[i].Count, Value: baseline.Histogram[i].Value}
		} else {
			buckets[i].before.Count = -1
		}
	}
	return r.document(doc.Counted(r.Total, "event"), func(d *doc.Doc) {
		metric, before := r.MetricText(r.Value), ""
		if r.Baseline != nil {
			before = doc.Counted(baseline.Total, "event") + "  " + rangeWords(baseline.Range)
			if r.Value != nil && baseline.Value != nil {
				metric += ", in the baseline " + r.MetricText(baseline.Value)
			}
		}
		d.Facts([2]string{"Baseline", before}, [2]string{strings.TrimSpace(r.Metric + " " + r.MetricField), metric})
		r.chart(d, strings.TrimSuffix(r.GroupBy+" / "+r.ThenBy, " / "), groups)
		r.chart(d, "Every "+r.Interval, buckets)
	})
}

// groupRows puts each group's parts below it, indented.
func groupRows(indent string, groups, baseline []logs.Group) (rows []chartRow) {
	const step = "· "
	for i, group := range groups {
		row := chartRow{label: indent + group.Key, now: group}
		if i < len(baseline) {
			row.before = baseline[i]
		}
		rows = slices.Concat(rows, []chartRow{row}, groupRows(indent+step, group.Groups, row.before.Groups))
		if len(group.Groups) > 0 {
			rest := group.Count
			for _, part := range group.Groups {
				rest -= part.Count
			}
			rows = append(rows, remainderRow(indent+step+"(other or no value)", rest)...)
		}
	}
	return rows
}

func remainderRow(label string, count int64) []chartRow {
	if count <= 0 {
		return nil
	}
	return []chartRow{{label: label, now: logs.Group{Count: count}, before: logs.Group{Count: -1}}}
}

func (r *AggregateResult) chart(d *doc.Doc, name string, rows []chartRow) {
	var most float64
	for _, row := range rows {
		most = max(most, r.Plotted(row.now.Count, row.now.Value))
	}
	var picturesName string
	if len(rows) > 0 && len(rows[0].now.Histogram) > 0 {
		picturesName = "Over time"
	}
	cells := make([][]string, len(rows))
	for i, row := range rows {
		var before string
		if r.Baseline != nil && row.before.Count >= 0 {
			before = doc.Count(row.before.Count)
		}
		picture := glyph.Bar(r.Plotted(row.now.Count, row.now.Value), most, barCells)
		if picturesName != "" {
			picture = r.series(row.now.Histogram)
		}
		cells[i] = []string{row.label, doc.Count(row.now.Count), before, r.MetricText(row.now.Value), r.MetricText(row.before.Value), picture}
	}
	d.Table([]doc.Column{
		{Name: name}, {Name: "Events", Right: true}, {Name: "Baseline", Right: true},
		{Name: r.Metric, Right: true}, {Name: "Baseline " + r.Metric, Right: true}, {Name: picturesName},
	}, cells)
}

// Plotted is what a chart shows of a group or a bucket: the metric if one was asked for, and else the count.
func (r *AggregateResult) Plotted(count int64, value *float64) float64 {
	switch {
	case r.Metric == "":
		return float64(count)
	case value == nil:
		return 0
	}
	return *value
}

// series draws a group over time. Metrics share one scale, so that a slow group stands out; counts each have their own.
func (r *AggregateResult) series(buckets []logs.Bucket) string {
	heights := func(buckets []logs.Bucket) []float64 {
		values := make([]float64, len(buckets))
		for i, bucket := range buckets {
			values[i] = r.Plotted(bucket.Count, bucket.Value)
		}
		return glyph.Resample(values, min(len(values), seriesCells))
	}
	own := heights(buckets)
	most := slices.Max(append(own, 0))
	for _, group := range r.Groups {
		if r.Metric != "" {
			most = slices.Max(append(heights(group.Histogram), most))
		}
	}
	var line strings.Builder
	for _, height := range own {
		line.WriteString(glyph.Blocks[glyph.Scale(height, most, 7)])
	}
	return line.String()
}

// MetricText writes a value of the metric, and nil as "".
func (r *AggregateResult) MetricText(value *float64) string {
	counts := r.Metric == string(logs.ValueCount) || r.Metric == string(logs.Cardinality)
	switch {
	case value == nil:
		return ""
	case r.MetricField == string(logs.RoleDuration) && !counts:
		return doc.Millis(*value)
	}
	return doc.Number(*value)
}
