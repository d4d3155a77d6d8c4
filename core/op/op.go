// Package op is how an operation is declared and run. Each is defined once, as
// an input struct, a result struct and a function; the command line, the MCP
// server, the console and the reference page all come from that definition.
package op

import (
	"context"
	"encoding/json"
	"reflect"
	"strings"
	"time"

	"github.com/searchops-dev/searchops/core/doc"
	"github.com/searchops-dev/searchops/core/fault"
	"github.com/searchops-dev/searchops/core/redact"
	"github.com/searchops-dev/searchops/core/session"
)

// About describes an operation to people and agents.
type About struct {
	// Path is the words of the command, such as "world read".
	Path string
	// Tool is the name over MCP; empty for an operation that agents never get.
	Tool string
	// Summary is one line. Details follow it in help and in the tool's description.
	Summary, Details string
	// Examples are command lines.
	Examples []string
	// ReadsLogs is set when the operation works on a log source, which the
	// command line can then also name by files or a URL.
	ReadsLogs bool
	// Setup is set when the operation configures or checks searchops itself.
	Setup bool
	// Timeout bounds a call. Reading local files has no deadline.
	Timeout time.Duration
	// Stores is set when a call changes the user's local data.
	Stores bool
	// OpenWorld is set when a call reaches beyond the configured sources.
	OpenWorld bool
	// Offered says whether an agent gets the tool in this session; nil means always.
	Offered func(*session.Session) bool
}

// Description is the summary and the details as one text.
func (a *About) Description() string { return strings.TrimSpace(a.Summary + ". " + a.Details) }

// Result is what an operation answers: a pointer to a struct that encodes as JSON.
type Result interface {
	// Document lays the result out for reading.
	Document() *doc.Doc
}

// Operation is an Op as the generic front ends see it.
type Operation interface {
	Describe() *About
	Params() []Param
	ResultType() reflect.Type
	// Call is Run with the input as a JSON object.
	Call(ctx context.Context, s *session.Session, args json.RawMessage) (Result, error)
}

// Op is an operation with its input struct I, whose tags are described at Param.
type Op[I any, O Result] struct {
	About
	run func(context.Context, *session.Session, I) (O, error)
}

// New declares an operation. Run gets an input that has its defaults and is
// within its bounds, and what it returns is redacted afterwards.
func New[I any, O Result](about About, run func(context.Context, *session.Session, I) (O, error)) *Op[I, O] {
	return &Op[I, O]{About: about, run: run}
}

// Describe implements Operation.
func (op *Op[I, O]) Describe() *About { return &op.About }

// Params lists the fields of the input.
func (op *Op[I, O]) Params() []Param { return paramsOf(reflect.TypeFor[I]()) }

// ResultType is the type of the result.
func (op *Op[I, O]) ResultType() reflect.Type { return reflect.TypeFor[O]() }

// Decode reads an input from a JSON object, such as a suggestion's arguments.
func (op *Op[I, O]) Decode(args json.RawMessage) (I, error) {
	var input I
	err := decodeInput(args, reflect.ValueOf(&input).Elem())
	return input, err
}

// Call implements Operation.
func (op *Op[I, O]) Call(ctx context.Context, s *session.Session, args json.RawMessage) (Result, error) {
	input, err := op.Decode(args)
	if err != nil {
		return nil, Failure(err)
	}
	result, err := op.Run(ctx, s, input)
	if err != nil {
		return nil, err
	}
	return result, nil
}

// Run validates the input, does the work and redacts the answer. An error is
// always a *fault.Error, even after a panic.
func (op *Op[I, O]) Run(ctx context.Context, s *session.Session, input I) (result O, err error) {
	defer Contain(&err)
	if err := Settle(s, &input); err != nil {
		return result, err
	}
	fields := reflect.ValueOf(&input).Elem()
	if op.Timeout > 0 && (!op.ReadsLogs || s.Traits(sourceOf(fields)).Remote) {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, op.Timeout)
		defer cancel()
	}
	return withinBudget(s.Budget, fields, func() (O, error) {
		result, err := op.run(ctx, s, input)
		if err == nil {
			redact.Value(result)
		}
		return result, err
	})
}

// Command is the shell command that runs the operation on this input.
func (op *Op[I, O]) Command(s *session.Session, input I) string {
	return CommandLine(s, &op.About, input)
}

// Failure classifies and redacts an error, so that it is fit to show.
func Failure(err error) *fault.Error {
	failure := *fault.From(err)
	redact.Value(&failure)
	return &failure
}

// Contain turns a panic or an error into a Failure. It must be deferred.
func Contain(err *error) {
	if cause := recover(); cause != nil {
		*err = fault.FromPanic(cause)
	}
	if *err != nil {
		*err = Failure(*err)
	}
}
