package core

import (
	"bytes"
	"cmp"
	"reflect"
	"slices"

	"github.com/searchops-dev/searchops/core/investigate"
)

// suggester turns the steps of an investigation into operations with arguments.
type suggester struct {
	session *Session
	target  *target
	scope   Scope
}

func (s suggester) suggest(step investigate.Step) investigate.Suggestion {
	scope := s.scope
	if step.Kind == investigate.StepContext {
		scope = Scope{}
	}
	scope.Source, scope.Index = s.target.name, s.target.anyLevel.Index
	scope.SetRange(step.Range)
	scope.Level = string(step.Level)
	scope.Service, scope.Pattern = cmp.Or(step.Service, scope.Service), cmp.Or(step.Template, scope.Pattern)
	if step.Field != "" {
		scope.Where = append(slices.Clip(scope.Where), Condition{Field: step.Field, Op: "=", Value: step.Value}.String())
	}
	if step.Phrase != "" {
		scope.Query = withPhrase(scope.Query, step.Phrase)
	}
	switch step.Kind {
	case investigate.StepContext:
		return s.suggestion(step.Title, &Context.About, &ContextInput{Scope: scope, TraceID: step.TraceID})
	case investigate.StepAggregate:
		in := AggregateInput{Scope: scope, GroupBy: step.GroupBy}
		if step.Interval > 0 {
			in.Interval = FormatSpan(step.Interval)
		}
		return s.suggestion(step.Title, &Aggregate.About, &in)
	case investigate.StepInvestigate:
		scope.Level = cmp.Or(scope.Level, AllLevels)
		return s.suggestion(step.Title, &aboutInvestigate, &InvestigateInput{Scope: scope})
	default:
		in := LogsInput{Scope: scope}
		if step.OldestFirst {
			in.Order = OldestFirst
		}
		return s.suggestion(step.Title, &Logs.About, &in)
	}
}

// scoped is a pointer to an input that embeds Scope.
type scoped interface{ scope() *Scope }

func (scope *Scope) scope() *Scope { return scope }

func (s suggester) suggestion(title string, op *About, in scoped) investigate.Suggestion {
	command := s.session.command(op.Path, op.ReadsLogs, reflect.ValueOf(in).Elem())
	if s.target.adHoc {
		in.scope().Source = "" // an agent reaches it as the default source of its server
	}
	args, _ := Encode(in) // strings and numbers always encode
	return investigate.Suggestion{Title: title, Tool: op.Tool, Args: bytes.TrimSpace(args), Command: command}
}
