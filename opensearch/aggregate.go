package opensearch

import (
	"context"
	"slices"
	"time"

	"github.com/searchops-dev/searchops/core/count"
	"github.com/searchops-dev/searchops/core/fault"
	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/opensearch/internal/census"
	"github.com/searchops-dev/searchops/opensearch/internal/dsl"
	"github.com/searchops-dev/searchops/opensearch/internal/guard"
	"github.com/searchops-dev/searchops/opensearch/internal/read"
)

// Aggregate counts events by a field and over time. The server aggregates the events
// whose values it sees, core/count those that had to be read, and the answers are merged.
func (p *Provider) Aggregate(ctx context.Context, request logs.Aggregation) (*logs.Aggregated, error) {
	if request.Interval > 0 && !request.Range.Bounded() {
		return nil, unbounded("a histogram")
	}
	if request.Interval > 0 && (request.Interval < time.Millisecond || request.Range.Length()/request.Interval > maxHistogram) {
		return nil, fault.New(fault.InvalidParameter, "an interval of %s makes more than %d buckets", request.Interval, maxHistogram).WithHint("Widen the interval.")
	}
	checked, err := guard.Check(guard.Request{Clause: request.Clause})
	if err != nil {
		return nil, err
	}
	asked := ask{Query: request.Query, fields: names(request.GroupBy, request.ThenBy, request.MetricField), raw: checked.Fields}
	if slices.Contains(asked.fields, string(logs.RoleLevel)) {
		asked.need = census.Levels
	}
	return run(ctx, p, asked, func(op *operation) (*logs.Aggregated, error) {
		a := &aggregation{Aggregation: request, op: op, checked: checked, fields: asked.fields, answers: make([][]*logs.Aggregated, len(op.scopes))}
		if err := refuseTelling(op, checked); err != nil {
			return nil, err
		}
		if err := each(ctx, op.scopes, a.add); err != nil {
			return nil, err
		}
		result := a.merge()
		coverage, err := op.coverage(ctx, result.Total == 0)
		result.Coverage = coverage
		return result, err
	})
}

// aggregation gathers the answers of the layouts.
type aggregation struct {
	logs.Aggregation
	op      *operation
	checked *guard.Checked
	fields  []string

	answers [][]*logs.Aggregated
}

func (a *aggregation) add(ctx context.Context, at int, scope *census.Scope) error {
	s, err := a.selection(ctx, scope)
	if err != nil {
		return err
	}
	clause, err := a.unseenClause(ctx, s)
	if err != nil {
		return err
	}
	hidden, err := readUnseen(ctx, s, clause, a.fields...)
	if err != nil {
		return err
	}
	undecided := &unseen{weight: 1}
	if s.UnreadTotal > 0 {
		if err := undecided.sample(ctx, s, s.Unread); err != nil {
			return err
		}
		undecided.docs = s.Decide(undecided.docs)
	}
	for _, part := range []*unseen{{docs: s.Docs, weight: 1}, hidden, undecided} {
		if err := a.addRead(ctx, at, part); err != nil {
			return err
		}
	}
	server := &serverAggregation{Aggregation: a.Aggregation, Selection: s, merged: a.WithParts || len(a.op.scopes) > 1 || len(a.answers[at]) > 0}
	answer, err := server.ask(ctx, dsl.Without(s.Counted, hidden.clause))
	if err == nil && answer.Total > 0 {
		a.answers[at] = append(a.answers[at], answer)
	}
	return err
}

// selection decides the filter. A raw clause can be applied only by the server, so it is told of the events that were read.
func (a *aggregation) selection(ctx context.Context, scope *census.Scope) (*census.Selection, error) {
	s, err := scope.Select(ctx)
	if err != nil || len(a.Clause) == 0 {
		return s, err
	}
	err = s.ReadOn(ctx, false)
	s.Counted, s.Docs = dsl.All(s.Query(), a.checked.Clause(s.Layout.Message().Path)), nil
	return s, err
}

// unseenClause matches the events that the server would aggregate wrongly.
func (a *aggregation) unseenClause(ctx context.Context, s *census.Selection) (dsl.Object, error) {
	var clauses []dsl.Object
	for _, name := range names(a.GroupBy, a.ThenBy) {
		if field := s.Layout.Field(name); name == string(logs.RoleLevel) {
			_, unknown := s.LevelClauses()
			clauses = append(clauses, unknown)
		} else if secret, err := secretPairs(ctx, s, field); err != nil {
			return nil, err
		} else {
			clauses = append(clauses, unseenBy(s, field, groupable(field)), secret)
		}
	}
	if a.Metric == "" {
		return dsl.Any(clauses...), nil
	}
	field := s.Layout.Field(a.MetricField)
	clauses = append(clauses, unseenBy(s, field, measurable(field, a.Metric)))
	_, isPercentile := percents[a.Metric]
	if isPercentile && measurable(field, a.Metric) { // the server's histogram takes no negative number
		clauses = append(clauses, dsl.Range(field.Group, dsl.Object{"lt": 0}))
	}
	if isPercentile || a.Metric == logs.Cardinality {
		if total, err := s.Aggregate(ctx, s.Counted, nil, nil); err != nil || total <= min(exactMetrics, s.Budget.Few) {
			return dsl.Everything(), err
		}
	}
	return dsl.Any(clauses...), nil
}

func (a *aggregation) addRead(ctx context.Context, at int, part *unseen) error {
	if len(part.docs) == 0 {
		return nil
	}
	request := a.Aggregation
	request.Query, request.WithParts, request.Limit = logs.Query{}, true, max(a.Limit, len(part.docs))
	answer, err := count.Engine{Stream: &read.Stream{Docs: part.docs}, Budget: count.DefaultBudget}.Aggregate(ctx, request)
	if err == nil {
		scale(answer, a.Metric, part.weight)
		a.answers[at] = append(a.answers[at], answer)
	}
	return err
}

func (a *aggregation) merge() *logs.Aggregated {
	result := count.MergeAggregated(a.Aggregation, slices.Concat(a.answers...)...)
	for _, warning := range result.Warnings {
		a.op.call.LeftOut(warning)
	}
	return result
}
