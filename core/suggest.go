package core

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/searchops-dev/searchops/core/investigate"
	"github.com/searchops-dev/searchops/core/op"
	"github.com/searchops-dev/searchops/core/query"
	"github.com/searchops-dev/searchops/core/session"
)

// suggester turns the steps of an investigation into operations with arguments.
type suggester struct {
	session *session.Session
	target  *target
	scope   query.Scope
}

func (s suggester) suggest(step investigate.Step) investigate.Suggestion {
	scope := s.scope
	if step.Kind == investigate.StepContext {
		scope = query.Scope{}
	}
	scope.Source, scope.Index = s.target.source.Name, s.target.anyLevel.Index
	scope.SetRange(step.Range)
	scope.Level = string(step.Level)
	scope.Pattern, scope.Where = cmp.Or(step.Template, scope.Pattern), slices.Concat(scope.Where, step.Where)
	if step.Service != "" {
		scope.Service = query.JoinNames(step.Service)
	}
	if step.Field != "" {
		scope.Where = append(scope.Where, query.Condition{Field: step.Field, Op: "=", Value: step.Value}.String())
	}
	about, input := operationOf(step, scope)
	command := op.CommandLine(s.session, about, input)
	if s.target.source.AdHoc {
		scope.Source = "" // an agent reaches it as the default source of its server
		_, input = operationOf(step, scope)
	}
	args, _ := op.Encode(input) // strings and numbers always encode
	return investigate.Suggestion{Title: step.Title, Tool: about.Tool, Args: bytes.TrimSpace(args), Command: command}
}

// operationOf gives the operation that takes a step in a scope, and its input.
func operationOf(step investigate.Step, scope query.Scope) (about *op.About, input any) {
	switch step.Kind {
	case investigate.StepContext:
		return &Context.About, ContextInput{Scope: scope, TraceID: step.TraceID}
	case investigate.StepAggregate:
		in := AggregateInput{Scope: scope, GroupBy: query.JoinNames(step.GroupBy)}
		if step.Interval > 0 {
			in.Interval = query.FormatDuration(step.Interval)
		}
		return &Aggregate.About, in
	case investigate.StepInvestigate:
		scope.Level = cmp.Or(scope.Level, query.AllLevels)
		return &aboutInvestigate, InvestigateInput{Scope: scope}
	default:
		in := LogsInput{Scope: scope}
		if step.OldestFirst {
			in.Order = OldestFirst
		}
		return &Logs.About, in
	}
}
